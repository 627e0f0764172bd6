package planner

import (
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Computation is an assignment on one side, with its names and its type resolved.
type Computation struct {
	Assignment
	snapshot.Expression
	// Target is the column that it makes, and Replaces says that the side had one of that name before.
	Target   schema.Field
	Replaces bool
	Operands []Operand
	// IsPosition says that there is no assignment: the column numbers the rows, from one.
	IsPosition bool
}

// Operand is a column as an expression sees it: perhaps under the other side's name, and with a type if it has none.
type Operand struct {
	InputColumn
	// As is its name in the expression.
	As string
}

// IsPlain reports whether the expression sees the column as it is.
func (o Operand) IsPlain() bool {
	return o.InputColumn.IsPlain() && strings.EqualFold(o.As, o.SQLName())
}

func asSeen(operands []Operand) (fields []schema.Field) {
	for _, o := range operands {
		fields = append(fields, schema.Field{Name: o.As, Type: o.Type})
	}
	return fields
}

// describe binds the expression over untyped columns as the values that they hold, or failing that, as their text.
func (c *Computation) describe(binder Binder, all []InputColumn) (err error) {
	asText := slices.Clone(c.Operands)
	for i, o := range c.Operands {
		if unreadable, ok := findType(o.From, func(t schema.Type) bool { return t.Kind == schema.Unreadable }); ok {
			return fault.Errorf("column %s is %s: %s", o.Name, unreadable, unreadable.Caveat)
		}
		asText[i].Type = o.From
	}
	c.Expression, err = binder.Describe(c.SQL, asSeen(c.Operands))
	if (err != nil || c.FailsOnNull) && slices.ContainsFunc(c.Operands, Operand.isRetyped) {
		if overText, textErr := binder.Describe(c.SQL, asSeen(asText)); textErr == nil && (err != nil || !overText.FailsOnNull) {
			c.Expression, c.Operands = overText, asText
			return nil
		}
	}
	if err == nil || fault.HasAdvice(err) {
		return err
	}
	return c.explain(err, binder, all)
}

func (o Operand) isRetyped() bool { return !o.InputColumn.IsPlain() }

// explain makes the most of the engine's refusal of an expression.
func (c *Computation) explain(err error, binder Binder, all []InputColumn) error {
	// With all the columns in view, the engine can offer the nearest to a name that is wrong.
	inView := asSeen(c.Operands)
	for _, column := range all {
		if !slices.ContainsFunc(c.Operands, func(o Operand) bool { return strings.EqualFold(o.As, column.SQLName()) }) {
			inView = append(inView, schema.Field{Name: column.SQLName(), Type: schema.Of(schema.Text)})
		}
	}
	if _, wider := binder.Describe(c.SQL, inView); wider != nil {
		err = wider
	}
	for _, o := range c.Operands {
		if o.From.IsUntyped() && o.Type.Kind == schema.Text && strings.Contains(err.Error(), "VARCHAR") {
			cause := fault.Edit(err, func(words string) string { return strings.TrimSuffix(words, ".") })
			return fault.Wrap(cause).Advise("%s is text here, so cast it if another type is meant", o.Name)
		}
	}
	return err
}

func findType(in schema.Type, test func(schema.Type) bool) (found schema.Type, ok bool) {
	ok = in.Contains(func(t schema.Type) bool { found = t; return test(t) })
	return found, ok
}

// resultType is the expression's type, which is no more declared and no more precise than what it is computed from.
func (c *Computation) resultType(replaced schema.Type) schema.Type {
	untyped, inferred, caveat := replaced.IsUntyped() || replaced.FromUntyped, false, ""
	for _, o := range c.Operands {
		untyped = untyped || o.From.IsUntyped() || o.From.FromUntyped
		inferred = inferred || o.From.Contains(func(t schema.Type) bool { return t.Inferred })
		if cut, ok := findType(o.From, func(t schema.Type) bool { return t.Caveat != "" }); ok {
			caveat = cut.Caveat
		}
	}
	if untyped && c.Type.Kind == schema.Text {
		return schema.Type{Kind: schema.Text, Spelling: c.resultSpelling(replaced), Caveat: caveat}
	}
	return c.Type.Map(func(t schema.Type) schema.Type {
		t.FromUntyped, t.Inferred = untyped, t.Kind == schema.Null || inferred && t.Kind != schema.JSON
		if t.Caveat == "" {
			t.Caveat = caveat
		}
		if t.Caveat == "" && t.Kind == schema.Timestamp && !t.Nanos && c.readsNanos() {
			t.Caveat = "the expression reads nanoseconds and gives microseconds, so only those are compared"
		}
		return t
	})
}

func (c *Computation) readsNanos() bool {
	return slices.ContainsFunc(c.Operands, func(o Operand) bool {
		return o.Type.Contains(func(t schema.Type) bool { return t.Kind == schema.Timestamp && t.Nanos })
	})
}

// resultSpelling is how to read text that is made from untyped text. What it holds is no longer known, but it is
// still written in its file's way, unless the expression was given values, which the engine spells in the standard one.
func (c *Computation) resultSpelling(replaced schema.Type) *schema.Spelling {
	var result schema.Spelling
	if replaced.IsUntyped() && replaced.Spelling.Empty == schema.EmptyIsText {
		result.Empty = schema.EmptyIsText
	}
	givenValues := slices.ContainsFunc(c.Operands, Operand.isRetyped)
	for _, o := range c.Operands {
		from := o.From.Spelling
		if from != nil && from.Empty == schema.EmptyIsText {
			result.Empty = schema.EmptyIsText
		}
		if from != nil && !givenValues && result.DecimalMark == "" && result.DateLayouts == nil {
			result.Reading, result.Ambiguity, result.MarkMatters = from.Reading, from.Ambiguity, from.MarkMatters
			result.Padded, result.Booleans, result.HexBytes = from.Padded, from.Booleans, from.HexBytes
		}
	}
	return &result
}
