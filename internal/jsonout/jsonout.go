// Package jsonout writes the JSON of every report. It escapes the control characters that JSON allows as they are,
// but that a terminal obeys.
package jsonout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Version is the version of the JSON reports. Fields are added within a version, and never removed or changed.
const Version = 1

// Marshal returns a value on one line.
func Marshal(value any) ([]byte, error) { return encode(value, "") }

// Write writes a value as an indented document.
func Write(w io.Writer, value any) error {
	text, err := encode(value, "  ")
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

// WriteList writes a document that holds only its version and one named list.
func WriteList[T any](w io.Writer, name string, items []T) error {
	list, err := Marshal(append([]T{}, items...))
	if err != nil {
		return err
	}
	return Write(w, json.RawMessage(fmt.Appendf(nil, `{"version":%d,%q:%s}`, Version, name, list)))
}

func encode(value any, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return AppendRaw(nil, strings.TrimSpace(text.String())), err
}

// OrNull makes empty text null.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// isHighControl reports whether r is DEL or one of the C1 controls.
func isHighControl(r rune) bool { return r >= 0x7f && r <= 0x9f }

// AppendRaw appends text that is JSON already.
func AppendRaw(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, isHighControl) {
		return append(out, text...)
	}
	for _, r := range text {
		if isHighControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// AppendString is several times as fast as encoding/json, which counts over millions of cells.
func AppendString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ' || isHighControl(r):
			out = append(out, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
