package planner

import (
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
)

const (
	// Fewer changes at a path than minPattern have nothing in common worth saying, and fewer differences than
	// minConcentration could fall anywhere by chance.
	minPattern       = 3
	minConcentration = 10

	// These keep the statements small on a wide table.
	maxDimensions    = 16
	maxRenameColumns = 16
	maxIdentity      = 8

	// largeSide is the number of rows past which a side's first ones decide which of its columns are worth reading.
	largeSide = 100_000
)

// Findings is what the templates of the findings see.
type Findings struct {
	*Plan
	Kinds                        LeafKinds
	MinPattern, MinConcentration int
	MaxCauses, LargeSide         int
	MinCover                     float64
	SegmentColumns               []SegmentColumn
	Settable                     []SettableColumn
	KeyRemedies                  []KeyRemedy
	Remediable                   []RemediableColumn
}

func (p *Program) findings() *Findings {
	f := &Findings{
		Plan: p.Plan, Kinds: p.leafKinds(), MinPattern: minPattern, MinConcentration: minConcentration, MaxCauses: maxCauses,
		LargeSide: largeSide, MinCover: minCover,
		KeyRemedies: p.keyRemedies(), Remediable: p.remediableColumns(), Settable: p.settableColumns(),
	}
	f.SegmentColumns = f.segmentColumns()
	return f
}

// LooksAhead reports whether the first rows of the left side are read, in the hope of sparing a scan of all.
func (f *Findings) LooksAhead() bool {
	return len(f.SegmentColumns) > 0 && !f.hasAtMost(f.Sources[0], largeSide)
}

// leafPaths lists the paths of the compared scalars that pass the test.
func (f *Findings) leafPaths(test func(*Node) bool) []string {
	var paths []string
	f.Row.leaves(func(n *Node) {
		if !n.skipped && n.Shape() == Scalar && test(n) {
			paths = append(paths, n.Path.String())
		}
	})
	return paths
}

// AmountsInText lists the paths whose text is compared as a number or a time, and is spelled in the standard way.
func (f *Findings) AmountsInText() []string {
	return f.leafPaths(func(n *Node) bool {
		return n.HasText() && (n.holdsNumbers() || n.HoldsTimes()) && isStandard(n.Left.Type) && isStandard(n.Right.Type)
	})
}

func isStandard(t schema.Type) bool {
	return t.Spelling == nil || t.Spelling.DecimalMark == "" && t.Spelling.DateLayouts == nil
}

// WithoutAmounts lists the paths whose values can look like numbers or times, but take no tolerance, such as intervals.
func (f *Findings) WithoutAmounts() []string {
	return f.leafPaths(func(n *Node) bool { return n.Method == MethodPrinted })
}

// SinglePrecision lists the paths whose numbers are right to only about seven digits.
func (f *Findings) SinglePrecision() []string {
	single := func(t schema.Type) bool { return t.Kind == schema.Float && t.Bits == 32 }
	return f.leafPaths(func(n *Node) bool { return single(n.Left.Type) || single(n.Right.Type) })
}

// Dimensions lists the columns in whose values the changes could concentrate, the likeliest first.
func (f *Findings) Dimensions() []*Node {
	kinds := []schema.Kind{schema.Text, schema.Boolean, schema.Date, schema.Integer}
	columns := slices.DeleteFunc(f.Row.Compared(), func(n *Node) bool {
		return n.Masked || n.isKey && len(f.Key) == 1 || !slices.Contains(kinds, n.Left.Type.Kind)
	})
	rank := func(n *Node) int {
		if files := f.Snapshot(Left).Files; len(files) > 0 {
			if _, partitions := files[0].Partition[n.Left.Name]; partitions {
				return -1
			}
		}
		return slices.Index(kinds, n.Left.Type.Kind)
	}
	slices.SortStableFunc(columns, func(a, b *Node) int { return rank(a) - rank(b) })
	return columns[:min(len(columns), maxDimensions)]
}

// Dimension is the value of a column in which the changes could concentrate.
type Dimension struct {
	Value
	Plan *Plan
	// IfCommon says that it is read only if the sample of the differences has a common value in it.
	IfCommon bool
}

// DimensionsOf lists the dimensions in a row. On the right, equal values must have the same text as on the left.
func (f *Findings) DimensionsOf(row SideRow, ifCommon bool) (dimensions []Dimension) {
	for _, n := range f.Dimensions() {
		if row.Side == Left || n.Left.Type.Kind == n.Right.Type.Kind && (n.Method == MethodText || n.Method == MethodCast) {
			dimensions = append(dimensions, Dimension{row.Value(n), f.Plan, ifCommon})
		}
	}
	return dimensions
}

// CellsFrom is the changed cells that a FROM clause gives.
type CellsFrom struct {
	*Findings
	From string
}

// CellsFrom takes the changed cells from a FROM clause.
func (f *Findings) CellsFrom(from string) CellsFrom { return CellsFrom{f, from} }

// PartitionRows counts the rows of one partition value.
type PartitionRows struct {
	Column *Node
	Value  string
	IsNull bool
	Rows   int64
}

// SkippedPartitions gives, for the partition values that are read, the rows in files that are not.
// Without it, changes that fill one partition would look evenly spread over all that was read.
func (f *Findings) SkippedPartitions() []PartitionRows {
	if f.Options.Where != "" || !f.Scan.Shares() {
		return nil
	}
	var counts []PartitionRows
	for _, n := range f.Dimensions() {
		places := map[PartitionRows]int{}
		for i, piece := range slices.Concat(f.Scan.Left, f.Scan.Right, f.Scan.Consulted, f.Scan.Skipped) {
			value, ok := piece.Partition[n.Right.Name]
			if !ok || n.Left.Name != n.Right.Name || n.IsComputed() {
				continue
			}
			id := PartitionRows{Column: n, IsNull: value == nil}
			if value != nil {
				id.Value = *value
			}
			place, known := places[id]
			switch read := i < len(f.Scan.Left)+len(f.Scan.Right); {
			case read && !known:
				places[id], counts = len(counts), append(counts, id)
			case !read && known:
				counts[place].Rows += max(piece.Rows, 0)
			}
		}
	}
	return counts
}

// OneSided lists the columns that only this side has.
func (f *Findings) OneSided(side Side) []*Node {
	columns := slices.DeleteFunc(f.Shown(side), func(n *Node) bool { return n.IsPaired() || n.hidesAny() })
	return columns[:min(len(columns), maxRenameColumns)]
}

func (n *Node) hidesAny() (masked bool) {
	n.walk(func(at *Node) bool {
		masked = masked || at.Masked
		return !masked
	})
	return masked
}

// Identity is what finds a row again on the other side: the key, or without one the first columns.
func (f *Findings) Identity() []Key {
	if len(f.Key) > 0 {
		return f.Key
	}
	var identity []Key
	for _, n := range f.Compared()[:min(len(f.Compared()), maxIdentity)] {
		identity = append(identity, Key{Chain: []*Node{n}, Node: n})
	}
	return identity
}
