package parquet

import (
	"context"
	"slices"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Spans reads the statistics of a column, which the files know by one of the names.
// It returns none unless every row group that has values has them.
func Spans(ctx context.Context, store *storage.Store, paths, names []string, as schema.Type) ([]snapshot.Span, error) {
	rows, err := store.Probe(ctx, "parquet_spans", map[string]any{"Paths": paths, "Names": names, "Type": as})
	if err != nil {
		return nil, err
	}
	spans := make([]snapshot.Span, len(rows))
	for i, row := range rows {
		if row.IsNull(0) {
			return nil, nil
		}
		spans[i] = snapshot.Span{Min: row.Text(0), Max: row.Text(1), MinRank: row.Int(2), MaxRank: row.Int(3), Rows: row.Int(4)}
	}
	return spans, nil
}

// WithRequired returns the schema of some files with the structs marked that their statistics show never to be NULL:
// those with a field that never is. The engine skips a struct's other fields only if it need not test it for NULL.
func WithRequired(ctx context.Context, store *storage.Store, paths []string, written *snapshot.Written) *snapshot.Written {
	rows, err := store.Probe(ctx, "parquet_full_leaves", slices.Compact(slices.Sorted(slices.Values(paths))))
	if err != nil {
		return written // The engine cannot spell every statistic. A real failure is left to the scan.
	}
	full := map[string]bool{}
	for _, row := range rows {
		full[row.Text(0)] = true
	}
	columns, _ := markRequired(written.Columns, "", full)
	return &snapshot.Written{Columns: columns}
}

func markRequired(fields []schema.Field, prefix string, full map[string]bool) (marked []schema.Field, anyFull bool) {
	marked = slices.Clone(fields)
	for i := range marked {
		t, path := &marked[i].Type, prefix+marked[i].Name
		isFull := !t.IsNested() && full[path]
		if t.Kind == schema.Struct {
			t.Fields, isFull = markRequired(t.Fields, path+", ", full)
			t.Required = t.Required || isFull
		}
		anyFull = anyFull || isFull
	}
	return marked, anyFull
}
