package lakediff

import (
	"context"
	"fmt"
	"iter"

	"github.com/lakediff/lakediff/internal/engine"
)

// Sample returns up to n differences of each kind. It has more cells only if that many would miss a changed column.
func (r *Result) Sample(ctx context.Context, n int) (sample Sample, err error) {
	if n < 0 {
		return sample, fmt.Errorf("a sample cannot have %d rows", n)
	}
	if sample.Added, err = collect(r.added(ctx, n)); err != nil {
		return sample, err
	}
	if sample.Removed, err = collect(r.removed(ctx, n)); err != nil {
		return sample, err
	}
	sample.Cells, err = collect(r.sampledCells(ctx, n))
	return sample, err
}

func (r *Result) sampledCells(ctx context.Context, n int) iter.Seq2[Cell, error] {
	return fetch(ctx, r, "sampled_cells", r.Summary.ChangedCells, n, r.cellReader())
}

// SampleRows returns the changed rows that the cells of a sample of n are in, in key order.
func (r *Result) SampleRows(ctx context.Context, n int) ([]SampledRow, error) {
	if n < 0 {
		return nil, fmt.Errorf("a sample cannot have %d rows", n)
	}
	// Each query starts with a column that tells the rows of one key apart.
	places := map[string]int{}
	identity := func(row engine.Row, key Row) string { return string(key.appendJSON([]byte(row.Text(0)))) }
	readRow, readCell := r.changedRowReader(), r.cellReader()

	var rows []SampledRow
	for row, err := range fetch(ctx, r, "sampled_rows", r.Summary.Changed, n, unread) {
		if err != nil {
			return nil, err
		}
		changed := readRow(row[1:])
		places[identity(row, changed.Key)], rows = len(rows), append(rows, SampledRow{ChangedRow: changed})
	}
	for row, err := range fetch(ctx, r, "sampled_row_cells", r.Summary.ChangedCells, n, unread) {
		if err != nil {
			return nil, err
		}
		cell := readCell(row[1:])
		if i, ok := places[identity(row, cell.Key)]; ok {
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return rows, nil
}

func unread(row engine.Row) engine.Row { return row }

func collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
