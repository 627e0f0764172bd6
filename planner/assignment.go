package planner

import (
	"errors"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/fieldpath"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/sqltext"
)

// Assignment gives a column the value of an expression. With no Side, it does so on both.
type Assignment struct {
	Column, SQL string
	Side        Side
}

// RowSQL yields the user's SQL that runs within the views of the two sides, and a way to name each piece in an error.
func (o Options) RowSQL(yield func(sql string, blame func(error) error) bool) {
	blameFilter := func(err error) error { return fault.Errorf("%s: %w", option.Where, err) }
	if o.Where != "" && !yield(o.Where, blameFilter) {
		return
	}
	for _, a := range o.Set {
		if !yield(a.SQL, a.Blame) {
			return
		}
	}
}

// Option is the option that the assignment was given in.
func (a Assignment) Option() option.Name {
	return map[Side]option.Name{"": option.Set, Left: option.SetLeft, Right: option.SetRight}[a.Side]
}

// Blame names the assignment in an error.
func (a Assignment) Blame(err error) error {
	return fault.Errorf("%s %s: %w", a.Option(), a.Column, err)
}

// Enclosed is the SQL in parentheses. A line end closes any comment that it ends in.
func (a Assignment) Enclosed() string {
	if strings.Contains(a.SQL, "--") {
		return "(" + a.SQL + "\n)"
	}
	return "(" + a.SQL + ")"
}

func (a Assignment) sides() []Side {
	if a.Side == "" {
		return bothSides
	}
	return []Side{a.Side}
}

// names checks that the SQL is one expression that names the columns which it reads, and lists in lower case the
// words that could be such names.
func (a Assignment) names(syntax sqltext.Syntax) (names []string, err error) {
	tokens, closed := syntax.Tokens(strings.ToLower(a.SQL))
	switch {
	case a.Column == "":
		return nil, errors.New("the column has no name")
	case !closed:
		return nil, errors.New("a quote or a comment is not closed")
	case len(tokens) == 0:
		return nil, errors.New("the expression is empty")
	}
	depth := 0
	for i, token := range tokens {
		before := strings.Join(tokens[max(i-2, 0):i], "")
		switch token {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		allColumns := token == "*" && before != "count(" && (i == 0 || slices.Contains([]string{"(", ",", "."}, tokens[i-1]))
		switch {
		case depth < 0 || depth > 0 && i == len(tokens)-1:
			return nil, errors.New("its brackets do not pair up")
		case token == ";" || token == "," && depth == 0:
			return nil, fault.Errorf("it must be one expression").Advise("set each column on its own")
		case allColumns || token == "#" || token == "(" && i > 0 && tokens[i-1] == "columns":
			return nil, fault.Errorf("it picks columns by a pattern or a position").Advise("name each one that it reads")
		}
		if name, ok := syntax.Name(token); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// setFlag names the flag that assigns on some sides.
func setFlag(sides []Side) string {
	if len(sides) == 1 {
		return "set-" + string(sides[0])
	}
	return "set"
}

// assignmentFlags spells the assignments in their order, without the values that a mask must hide.
func (c *Comparison) assignmentFlags() (flags []string) {
	for _, a := range c.Options.Set {
		column, text := a.Column, onOneLine(a.SQL)
		if strings.ContainsAny(column, `="`) || column != strings.TrimSpace(column) {
			column = fieldpath.QuoteName(column)
		}
		if c.tellsMasked(a) {
			text = "***"
		}
		flags = append(flags, flagWith(setFlag(a.sides()), column+"="+text)...)
	}
	return flags
}
