// Package query reads the SQL file of a sql: operand. It is not part of the supported API.
package query

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lakediff/lakediff/internal/sqltext"
)

// Statement returns the one statement in a script, without the semicolons and comments that follow it.
// It is safe to put in parentheses, on lines of its own, where the engine accepts nothing but a query.
func Statement(script string) (string, error) {
	start, end, depth := 0, 0, 0
	ended := false
	for at := 0; at < len(script); {
		rest := script[at:]
		n, isCode := sqltext.DuckDB.Next(rest)
		fault := func(cause string) (string, error) {
			return "", fmt.Errorf("line %d: %s", strings.Count(script[:at], "\n")+1, cause)
		}
		switch {
		case n == sqltext.Unclosed:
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
