package local

import (
	"context"
	"errors"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/lakediff/lakediff/adapters/parquet"
	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

// sampledRows is how many rows show whether a stretch lines up. Since some writers shuffle batches, they are spread over
// as much of it as is quick to decode.
const sampledRows, sampledSpan = 100, 150_000

// aligner finds the rows that lie in the same order on both sides. Whatever it cannot read, it leaves to the join.
type aligner struct {
	*planner.Comparison
	store   *storage.Store
	layouts map[*snapshot.File]*parquet.Layout
	stored  map[[2]*snapshot.File]planner.StoredColumns
}

// lineUp finds the stretches that seem to line up. An extension cannot read them, so it is then not used.
func (b *Backend) lineUp(ctx context.Context, c *planner.Comparison, facts *planner.Facts) error {
	a := aligner{c, b.store, map[*snapshot.File]*parquet.Layout{}, map[[2]*snapshot.File]planner.StoredColumns{}}
	left, right := c.Linable(facts.Scan)
	if left, right = slices.DeleteFunc(left, a.lacksLayout), slices.DeleteFunc(right, a.lacksLayout); len(left) == 0 {
		return nil
	}
	rows, err := b.Probe(ctx, "threads", nil)
	if err != nil {
		return err
	}
	facts.Threads = int(rows[0].Int(0))
	facts.Lined = a.stretches(ctx, left, right, facts.Threads)
	for _, of := range side.Both {
		if facts.Lined != nil && facts.Extension[of] {
			facts.Extension[of] = false
			if err := b.probeSide(ctx, c, of, *facts); err != nil {
				return of.Blame(err)
			}
		}
	}
	return nil
}

// stretches returns those that line up, with the columns that have the same bytes in each.
func (a aligner) stretches(ctx context.Context, left, right []*snapshot.File, threads int) []planner.Stretch {
	var lined []planner.Stretch
	for _, lineup := range planner.Lineups(left, right, func(f *snapshot.File) []int64 { return a.layouts[f].RowGroups }) {
		lined = append(lined, lineup[:a.countLined(ctx, lineup)]...)
	}
	var work errgroup.Group
	work.SetLimit(threads)
	for i := range lined {
		stored := a.storedIn(lined[i])
		work.Go(func() error { return a.markSame(ctx, &lined[i], stored) })
	}
	if work.Wait() != nil {
		return nil
	}
	return lined
}

// lacksLayout is true of a remote file, since a scan for each stretch would cost more requests than it saves time.
func (a aligner) lacksLayout(f *snapshot.File) bool {
	if storage.IsRemote(f.Path) {
		return true
	}
	layout, err := parquet.ReadLayout(f.Path)
	if err != nil || layout.Columns() != len(f.Written.Columns) {
		return true
	}
	// A wrong count would leave rows out of both the stretches and the rest.
	var rows int64
	for _, inGroup := range layout.RowGroups {
		rows += inGroup
	}
	a.layouts[f] = layout
	return rows != f.Rows
}

func (a aligner) storedIn(s planner.Stretch) planner.StoredColumns {
	files := [2]*snapshot.File{s.Left.File, s.Right.File}
	if _, known := a.stored[files]; !known {
		a.stored[files], _ = a.StoredIn(files[0], files[1]) // Compiling fails in the same way, and says why.
	}
	return a.stored[files]
}

// countLined finds how many of the first stretches line up. Mostly all of them do, or none.
func (a aligner) countLined(ctx context.Context, lineup []planner.Stretch) int {
	last := len(lineup) - 1
	switch {
	case last < 0 || !a.linesUp(ctx, lineup[0]):
		return 0
	case last == 0 || a.linesUp(ctx, lineup[last]):
		return len(lineup)
	}
	return 1 + sort.Search(last-1, func(i int) bool { return !a.linesUp(ctx, lineup[i+1]) })
}

func (a aligner) linesUp(ctx context.Context, s planner.Stretch) bool {
	rows := min(s.Rows, sampledRows)
	sample := func(of planner.Side) parquet.Sample {
		return parquet.Sample{Path: s.On(of).Path, First: s.On(of).First, Rows: rows, Step: min(s.Rows, sampledSpan) / rows}
	}
	left, right := sample(planner.Left), sample(planner.Right)
	columns := a.storedIn(s).PairedBy
	if len(columns) > 3 {
		columns = []planner.StoredColumn{columns[0], columns[len(columns)/2], columns[len(columns)-1]}
	}
	// The bytes are quicker to ask than a sample, which has to be decoded.
	if a.markSame(ctx, &s, planner.StoredColumns{ReadAlike: columns}) == nil && len(s.Same) == len(columns) {
		return len(columns) > 0
	}
	for _, column := range columns {
		left.Columns = append(left.Columns, s.Left.Written.Columns[column.Left].SQLName())
		right.Columns = append(right.Columns, s.Right.Written.Columns[column.Right].SQLName())
	}
	return parquet.MostlyAgree(ctx, a.store, left, right)
}

// markSame compares the bytes of each column, if the stretch is a whole row group on both sides.
func (a aligner) markSame(ctx context.Context, s *planner.Stretch, stored planner.StoredColumns) (err error) {
	if s.Left.Group == snapshot.Unknown || s.Right.Group == snapshot.Unknown {
		return nil
	}
	var groups [2]*parquet.RowGroup
	for i, place := range []planner.Place{s.Left, s.Right} {
		if groups[i], err = a.layouts[place.File].Open(place.Group); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, groups[i].Close()) }()
	}
	s.Same = map[*planner.Node]int64{}
	for _, n := range stored.Constant {
		s.Same[n] = 0
	}
	for _, column := range stored.ReadAlike {
		if size, same := groups[0].SameColumn(ctx, column.Left, groups[1], column.Right); same {
			s.Same[column.Node] = size
		}
	}
	return nil
}
