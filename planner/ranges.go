package planner

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

const (
	// rangeValues is about how many values of one side a range holds, which bounds the memory of its join.
	rangeValues = 15_000_000
	// smallRows is the size up to which the plainest SQL is as fast as any.
	smallRows = 250_000
	// maxRereading is how many times over ranges may read the rows before one whole join is cheaper.
	// With few ranges there is little memory to save, so that it must be less.
	maxRereading, maxRereadingOfFew, fewRanges = 2.0, 1.25, 4
)

// RangeColumn is the column whose statistics could split the work, or nil if there is none or the work is small.
func (c *Comparison) RangeColumn(scan *Scan) *Node {
	if rows := max(knownRows(scan), c.copiedRows()); rows <= smallRows || c.Options.SchemaOnly {
		return nil
	}
	var n *Node
	switch compared := c.Row.Compared(); {
	case len(c.Key) > 0 && len(c.Key[0].Chain) == 1:
		n = c.Key[0].Node
	case len(c.Key) == 0 && len(compared) > 0:
		n = compared[0]
	default:
		return nil
	}
	if n.IsComputed() || n.isIndexIn(scan) {
		return nil
	}
	left, right := n.Left.Type, n.Right.Type
	if left.Unit != "" || right.Unit != "" {
		return nil // The statistics may count another unit.
	}
	ordered := []schema.Kind{schema.Integer, schema.Decimal, schema.Text, schema.Date, schema.Timestamp}
	if n.Plain && slices.Contains(ordered, left.Kind) || left.Kind == schema.Integer && right.Kind == schema.Integer && n.Method == MethodCast {
		return n
	}
	return nil
}

// isIndexIn reports whether some file has the column only as a range in its footer, and so has no statistics for it.
func (n *Node) isIndexIn(scan *Scan) bool {
	return slices.ContainsFunc(bothSides, func(side Side) bool {
		return slices.ContainsFunc(scan.Of(side), func(p Piece) bool {
			return slices.ContainsFunc(p.Indexes, func(x snapshot.RangeIndex) bool { return x.Name == n.On(side).Name })
		})
	})
}

// knownRows is the size of the larger side, as far as metadata tells it.
func knownRows(scan *Scan) int64 {
	var most int64
	for _, side := range bothSides {
		var rows int64
		for _, p := range scan.Of(side) {
			rows += max(p.Rows, 0)
		}
		most = max(most, rows)
	}
	return most
}

// Range is the values from From up to but not including To. A nil end is open, and the last range has the NULLs.
type Range struct{ From, To *string }

func rowsPerRange(columns int) int64 {
	return int64(min(max(rangeValues/columns, smallRows), 2_000_000))
}

// splitRanges cuts the column's whole domain into ranges, if the rows are clustered enough for that to pay.
func splitRanges(spans []snapshot.Span, perRange int64) []Range {
	spans = slices.Clone(spans)
	slices.SortFunc(spans, func(a, b snapshot.Span) int { return cmp.Compare(a.MinRank, b.MinRank) })
	rowsOfBoth := 2 * perRange

	var cuts []int64
	ranges := []Range{{}}
	var rows int64
	for i := range spans {
		span := &spans[i]
		if rows >= rowsOfBoth && span.MinRank > spans[i-1].MinRank {
			cuts, rows = append(cuts, span.MinRank), 0
			ranges[len(ranges)-1].To = &span.Min
			ranges = append(ranges, Range{From: &span.Min})
		}
		rows += span.Rows
	}

	var total, read float64
	rangeOf := func(rank int64) int { i, _ := slices.BinarySearch(cuts, rank+1); return i }
	for _, span := range spans {
		total += float64(span.Rows)
		read += float64(span.Rows) * float64(1+rangeOf(span.MaxRank)-rangeOf(span.MinRank))
	}
	if len(cuts) == 0 || read > maxRereading*total || len(ranges) <= fewRanges && read > maxRereadingOfFew*total {
		return nil
	}
	return ranges
}

// Interval is the integers from Min to Max.
type Interval struct{ Min, Max int64 }

// Width is the distance between its ends.
func (i Interval) Width() int64 { return i.Max - i.Min }

// denseInterval encloses an integer key if a bit for each possible value takes less room than the keys themselves.
func denseInterval(spans []snapshot.Span) *Interval {
	const maxBits, bitsPerKey = 999_999_999, 32 // The first is the engine's limit.
	if len(spans) == 0 {
		return nil
	}
	least := slices.MinFunc(spans, func(a, b snapshot.Span) int { return cmp.Compare(a.MinRank, b.MinRank) })
	most := slices.MaxFunc(spans, func(a, b snapshot.Span) int { return cmp.Compare(a.MaxRank, b.MaxRank) })
	low, lowErr := strconv.ParseInt(least.Min, 10, 64)
	high, highErr := strconv.ParseInt(most.Max, 10, 64)
	var rows int64
	for _, span := range spans {
		rows += span.Rows
	}
	if width := high - low; lowErr != nil || highErr != nil || width < 0 || width >= min(maxBits, bitsPerKey*rows) {
		return nil
	}
	return &Interval{low, high}
}
