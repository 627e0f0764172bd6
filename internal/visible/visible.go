// Package visible spells out the characters that a reader could not see, or that a terminal would obey.
package visible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const blankBraille = '\u2800'

// Text escapes control characters, direction overrides, invisible characters, spaces other than the plain one,
// and bytes that are not UTF-8.
func Text(text string) string { return escape(text, hidden) }

// ASCII escapes all but printable ASCII, for text that would otherwise look like some other text.
func ASCII(text string) string {
	return escape(text, func(r rune) bool { return r < ' ' || r > '~' })
}

func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r > '~'
	}
	return !unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func escape(text string, needed func(rune) bool) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, needed) {
		return text
	}
	var out []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\x%02x`, text[0])
		case !needed(r):
			out = append(out, text[:size]...)
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r < utf8.RuneSelf:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
		text = text[size:]
	}
	return string(out)
}
