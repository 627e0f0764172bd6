// Package query reads the SQL file of a sql: operand. It is not part of the supported API.
package query

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Statement returns the one statement in a script, without the semicolons and comments that follow it.
// It is safe to put in parentheses, on lines of its own, where the engine accepts nothing but a query.
func Statement(script string) (string, error) {
	start, end, depth := 0, 0, 0
	ended := false
	for at := 0; at < len(script); {
		rest := script[at:]
		n, isCode := token(rest)
		fault := func(cause string) (string, error) {
			return "", fmt.Errorf("line %d: %s", strings.Count(script[:at], "\n")+1, cause)
		}
		switch {
		case n < 0:
			return fault("a quote or a comment is opened and never closed")
		case !isCode:
		case rest[0] == ';' && end == 0:
			start = at + 1
		case rest[0] == ';':
			ended = true
		case ended:
			return fault("a second statement starts; keep one SELECT here, and put any set-up in a file for --init")
		case strings.HasPrefix(rest, "{{") && !strings.Contains(strings.SplitN(rest, "}}", 2)[0], ":"), strings.HasPrefix(rest, "{%"):
			return fault("this is a template; render it first, as dbt compile does")
		case rest[0] == ')' && depth == 0:
			return fault("a parenthesis is closed that was never opened")
		default:
			depth += map[byte]int{'(': 1, ')': -1}[rest[0]]
			end = at + n
		}
		at += n
	}
	if end == 0 {
		return "", errors.New("the file has no SQL in it")
	}
	return strings.TrimSpace(script[start:end]), nil
}

var dollarQuote = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

// token measures what text starts with, or returns -1 if that has no end. White space and comments are not code.
func token(text string) (length int, isCode bool) {
	switch c := text[0]; {
	case c <= ' ':
		return 1, false
	case strings.HasPrefix(text, "--"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end, false
		}
		return len(text), false
	case strings.HasPrefix(text, "/*"):
		return blockComment(text), false
	case c == '\'' || c == '"':
		return quoted(text, 0, false), true
	case c|0x20 == 'e' && strings.HasPrefix(text[1:], "'"):
		return quoted(text, 1, true), true
	case c == '$' && dollarQuote.MatchString(text):
		tag := dollarQuote.FindString(text)
		if body := strings.Index(text[len(tag):], tag); body >= 0 {
			return body + 2*len(tag), true
		}
		return -1, true
	}
	for length = 1; isWordPart(text[0]) && length < len(text) && (isWordPart(text[length]) || text[length] == '$'); {
		length++
	}
	return length, true
}

func isWordPart(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80
}

// blockComment measures a comment, which can have others inside it.
func blockComment(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		if step := map[string]int{"/*": 1, "*/": -1}[text[i:i+2]]; step != 0 {
			if i, depth = i+1, depth+step; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func quoted(text string, open int, backslashes bool) int {
	for i := open + 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\', text[i] == text[open] && i+1 < len(text) && text[i+1] == text[open]:
			i++
		case text[i] == text[open]:
			return i + 1
		}
	}
	return -1
}
