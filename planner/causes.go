package planner

import (
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
)

// A cause is a pattern that some of a path's changes fit, and its segment is the rows in which it holds.

const (
	// maxCauses is how many one path can have.
	maxCauses = 3
	// A cause gets an expression only if it holds in minCover of its segment, since that changes the other rows too.
	minCover = 0.8
	// maxRanges keeps the statements small on a wide table.
	maxRanges = 8
)

// Turns numbers the guesses of one kind.
func (f *Findings) Turns() (turns []int) {
	for i := range maxCauses {
		turns = append(turns, i+1)
	}
	return turns
}

// SegmentColumn is a column that a segment can name.
type SegmentColumn struct {
	*Node
	// Reference is the column as a condition names it.
	Reference string
	// Holds is "number" or "time" if it has ranges.
	Holds string
}

// segmentColumns are the dimensions, and the first columns that have ranges.
func (f *Findings) segmentColumns() (columns []SegmentColumn) {
	if !f.ChecksKeys() || f.ForLater && f.templates.PlansGrow() {
		return nil
	}
	dimensions, ranges := f.Dimensions(), 0
	for _, n := range f.Row.Compared() {
		// A condition would not read a value that is spelled in a way of its own.
		if n.Masked || n.Shape() != Scalar || !isStandard(n.Left.Type) {
			continue
		}
		column := SegmentColumn{Node: n, Reference: f.templates.Name(n.Right.SQLName())}
		switch {
		case n.Left.Type.Kind == schema.Text && !n.Left.Type.IsUntyped():
		case n.holdsNumbers():
			column.Holds = "number"
		case n.family() == MethodInstant:
			column.Holds = "time"
		}
		if slices.Contains(dimensions, n) {
			columns = append(columns, column)
		} else if column.Holds != "" && ranges < maxRanges {
			columns, ranges = append(columns, column), ranges+1
		}
	}
	return columns
}

// DenseKey is the key if it is an integer with few gaps, so that a range of it leaves out no more rows than numbers.
func (f *Findings) DenseKey() *Node {
	if f.Dense == nil {
		return nil
	}
	return f.RangeBy
}

// SegmentValuesOf lists the values that a segment can name in a left row.
func (f *Findings) SegmentValuesOf(row SideRow, ifCommon bool) (values []Dimension) {
	for _, column := range f.SegmentColumns {
		values = append(values, Dimension{row.Value(column.Node), f.Plan, ifCommon})
	}
	return values
}

// UsualValuesOf lists those and the dimensions.
func (f *Findings) UsualValuesOf(row SideRow, ifCommon bool) []Dimension {
	values := f.DimensionsOf(row, ifCommon)
	for _, value := range f.SegmentValuesOf(row, ifCommon) {
		if !slices.ContainsFunc(values, func(d Dimension) bool { return d.Node == value.Node }) {
			values = append(values, value)
		}
	}
	return values
}

// SettableColumn is a column that an expression could multiply or shift.
type SettableColumn struct {
	Path, Reference string
	// Widened is the type to reckon in, if the left one could overflow.
	Widened *schema.Type
	// Type is what the result is cast to, so that it causes no type change. KeepsType says that whole numbers need no cast.
	Type      *schema.Type
	KeepsType bool
}

func (p *Plan) settableColumns() (columns []SettableColumn) {
	for _, n := range p.Compared() {
		left, right := n.Left.Type, n.Right.Type
		if n.Shape() != Scalar || n.Masked || !n.holdsNumbers() && !n.HoldsTimes() || left.Kind == schema.Text && !left.IsUntyped() {
			continue
		}
		column := SettableColumn{Path: n.Path.String(), Reference: p.templates.Name(n.Right.SQLName())}
		switch {
		case left.Kind == schema.Integer && right.Kind == schema.Integer && left.Bits < right.Bits:
			column.Widened = &right
		case left.String() != right.String():
		case left.Kind == schema.Integer, left.Kind == schema.Decimal, left.Kind == schema.Date, left.Kind == schema.Float && left.Bits == 32:
			column.Type, column.KeepsType = &right, left.Kind == schema.Integer
		}
		columns = append(columns, column)
	}
	return columns
}
