package migrate

import (
	"fmt"

	"github.com/lakediff/lakediff/internal/sqltext"
)

// statement is one statement of a file, without its semicolon and the comments around it.
type statement struct {
	text string
	// number and line count from one.
	number, line int
	effect
}

// split divides text at the semicolons that end statements.
func split(text string, dialect *Dialect) ([]statement, error) {
	rest, err := lex(text, dialect)
	if err != nil {
		return nil, err
	}
	var statements []statement
	for len(rest) > 0 {
		length := statementLength(rest, dialect)
		if length == sqltext.Unclosed {
			return nil, fmt.Errorf("line %d: a BEGIN has no END", rest[0].line)
		}
		if own := rest[:length]; length > 0 {
			statements = append(statements, statement{
				text:   text[own[0].offset:own[length-1].end()],
				number: len(statements) + 1,
				line:   own[0].line,
				effect: dialect.classify(own),
			})
		}
		rest = rest[min(length+1, len(rest)):]
	}
	return statements, nil
}

// statementLength counts the tokens before the semicolon that ends the first statement.
func statementLength(ts tokens, dialect *Dialect) int {
	depth, clause := 0, 0
	for i, t := range ts {
		switch {
		case t.is(";") && depth == 0:
			return i
		case t.is(";"):
			clause = i + 1
		case !dialect.blocks:
		case t.is("BEGIN") && opensBlock(ts, clause, i, depth > 0):
			depth++
			clause = i + 1
		case t.is("END") && depth > 0 && closesBlock(ts, i):
			depth--
		}
	}
	if depth > 0 {
		return sqltext.Unclosed
	}
	return len(ts)
}

// opensBlock tells a compound statement's BEGIN from a column of that name, by whether a statement can start there.
// The innermost statement so far starts at index clause.
func opensBlock(ts tokens, clause, i int, nested bool) bool {
	before, after := ts.at(i-1), ts.at(i+1)
	switch {
	case after.is("", ";", "TRANSACTION", ",", ")", "FROM", "AS", "WHEN", "ELSE"):
		return false
	case i == clause, before.is(":") && (nested || i == 2):
		return true
	case nested:
		return before.is("THEN", "ELSE", "DO", "LOOP", "REPEAT", "ATOMIC") && !after.is("END") ||
			ts[clause:i].has("HANDLER")
	}
	return before.is("AS") && ts.at(0).is("CREATE") && ts[:min(i, 4)].has("PROCEDURE")
}

// closesBlock tells a compound statement's END from that of a CASE, a condition or a loop.
func closesBlock(ts tokens, i int) bool {
	empty := ts.at(i-1).is("BEGIN", "ATOMIC") && !ts.at(i-2).is("THEN", "ELSE")
	return (empty || ts.at(i-1).is(";")) && !ts.at(i+1).is("IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR")
}
