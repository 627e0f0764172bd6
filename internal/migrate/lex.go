package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/sqltext"
)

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
		length, counts := dialect.syntax.Next(rest)
		if length == sqltext.Unclosed {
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
