package planner

import "github.com/lakediff/lakediff/internal/schema"

const (
	// An exact sum takes numbers of totalDigits digits, of which floats and text have half after the point.
	totalDigits = 56
	// The engine's own sum has room for ten billion values of maxSummedDigits digits.
	maxSummedDigits = 28
)

// Totals is what the template of the totals sees.
type Totals struct {
	Columns  []TotalColumn
	Parts    []TotalsPart
	Measures []string
}

// TotalColumn is a column that is added up with Scale digits after the point, of which Places are shown even if they are zeros.
type TotalColumn struct {
	Node                 *Node
	Place, Scale, Places int
}

// TotalsPart is some columns of a side, or of its rows with one Change.
type TotalsPart struct {
	Name, From, Change string
	Terms              []TotalTerm
	// Summed says that the engine's own sum of these columns is exact.
	Summed bool
}

// OnlyWhereChanged reports whether a row counts only for the columns in which it differs.
func (p TotalsPart) OnlyWhereChanged() bool { return p.Change == "changed" }

// TotalTerm is a column's value in a part.
type TotalTerm struct {
	Value
	Place, Scale int
}

// SummedColumns lists the columns that have totals, if they are asked for.
func (c *Comparison) SummedColumns() (columns []TotalColumn) {
	if !c.Options.Totals {
		return nil
	}
	for _, n := range c.Compared() {
		if n.Shape() != Scalar || n.Masked || !n.holdsNumbers() {
			continue
		}
		column := TotalColumn{Node: n, Place: len(columns), Scale: n.Scale(), Places: n.Scale()}
		if n.HasText() || n.HasFloat() {
			column.Scale = max(column.Scale, totalDigits/2)
		}
		columns = append(columns, column)
	}
	return columns
}

func (p *Program) addTotals() {
	totals := Totals{Columns: p.SummedColumns(), Measures: []string{"left", "right", "difference", "added", "removed", "changed", "tolerated"}}
	if len(totals.Columns) == 0 {
		return
	}
	add := func(part TotalsPart, row SideRow) {
		for _, part.Summed = range []bool{true, false} {
			part.Terms = nil
			for _, column := range totals.Columns {
				if value := row.Value(column.Node); sumsExactly(value.Type()) == part.Summed {
					part.Terms = append(part.Terms, TotalTerm{value, column.Place, column.Scale})
				}
			}
			if len(part.Terms) > 0 {
				totals.Parts = append(totals.Parts, part)
			}
		}
	}
	differing := p.Differing()
	for _, side := range bothSides {
		add(TotalsPart{Name: string(side), From: string(side) + "_rows"}, p.SideAs(side, ""))
		add(TotalsPart{Name: side.RemovedOrAdded(), From: differing, Change: side.RemovedOrAdded()}, p.DifferingAs(side, ""))
		if len(p.Key) > 0 {
			add(TotalsPart{Name: side.OldOrNew(), From: differing, Change: "changed"}, p.DifferingAs(side, ""))
		}
	}
	p.Steps = append(p.Steps, p.store(Step{Title: "adding up the columns"}, Table{Name: "totals", Small: true}, "totals", totals))
}

func sumsExactly(t schema.Type) bool {
	return t.Kind == schema.Integer && t.Bits <= 64 || t.Kind == schema.Decimal && t.Precision <= maxSummedDigits
}
