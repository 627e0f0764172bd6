package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unclosed is the length of a quote or comment that runs to the end of the text.
const unclosed = -1

// token is a word, a string, a quoted name, or one other character.
type token struct {
	text         string
	offset, line int
}

func (t token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(t.text, word) })
}

func (t token) end() int { return t.offset + len(t.text) }

type tokens []token

// at returns an empty token beyond either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) has(words ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(words...) })
}

// lex returns the tokens of text, without its spaces and comments.
func lex(text string, dialect *Dialect) (tokens, error) {
	var all tokens
	for offset, line := 0, 1; offset < len(text); {
		rest := text[offset:]
		length, counts := nextLength(rest, dialect)
		if length == unclosed {
			if counts {
				return nil, fmt.Errorf("line %d: a quote is never closed", line)
			}
			return nil, fmt.Errorf("line %d: a comment is never closed", line)
		}
		if counts {
			all = append(all, token{rest[:length], offset, line})
		}
		offset += length
		line += strings.Count(rest[:length], "\n")
	}
	return all, nil
}

// nextLength measures what text starts with, and says whether that is a token.
func nextLength(text string, dialect *Dialect) (length int, counts bool) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case isSpace(first):
		return size, false
	case strings.HasPrefix(text, "--"):
		return len(dialect.lineComment.FindString(text)), false
	case strings.HasPrefix(text, "/*"):
		return blockComment(text), false
	}
	if length := dialect.quoted(text); length != 0 {
		return length, true
	}
	if !isWordStart(first) {
		return size, true
	}
	inWord := func(r rune) bool { return isWordStart(r) || r == '$' }
	if '0' <= first && first <= '9' {
		inWord = func(r rune) bool { return '0' <= r && r <= '9' }
	}
	return len(text) - len(strings.TrimLeftFunc(text, inWord)), true
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || string(r) == byteOrderMark }

func isWordStart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && !isSpace(r)
}

// blockComment measures a comment, which nests in both dialects.
func blockComment(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		}
	}
	return unclosed
}

var (
	dollarTag = regexp.MustCompile(`^\$([A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	// In DuckDB a string goes on in the next one if a line end comes between them, and keeps its kind of escapes.
	stringGoesOn = regexp.MustCompile(`^([ \t\f]|--[^\r\n]*)*[\r\n](\s|--[^\r\n]*[\r\n])*'`)
)

func duckdbQuoted(text string) int {
	switch {
	case text[0] == '\'' || text[0] == '"':
		return closeQuote(text, 0, false)
	case strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'"):
		end := closeQuote(text, 1, true)
		for end != unclosed {
			gap := stringGoesOn.FindString(text[end:])
			if gap == "" {
				break
			}
			end = closeQuote(text, end+len(gap)-1, true)
		}
		return end
	}
	return dollarQuoted(text)
}

func sparkQuoted(text string) int {
	switch {
	case text[0] == '\'' || text[0] == '"':
		return closeQuote(text, 0, true)
	case text[0] == '`':
		return closeQuote(text, 0, false)
	case len(text) > 1 && (text[0] == 'r' || text[0] == 'R') && (text[1] == '\'' || text[1] == '"'):
		return through(text, 2, text[1:2])
	}
	return dollarQuoted(text)
}

func dollarQuoted(text string) int {
	if text[0] != '$' {
		return 0
	}
	tag := dollarTag.FindString(text)
	if tag == "" {
		return 0
	}
	return through(text, len(tag), tag)
}

// through measures text up to the end of the first closer at or after from.
func through(text string, from int, closer string) int {
	i := strings.Index(text[from:], closer)
	if i < 0 {
		return unclosed
	}
	return from + i + len(closer)
}

// closeQuote measures text up to the end of the quote that opens at index open. A doubled quote stands for one.
func closeQuote(text string, open int, backslashes bool) int {
	quote := text[open]
	for i := open + 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\':
			i++
		case text[i] != quote:
		case i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			return i + 1
		}
	}
	return unclosed
}
