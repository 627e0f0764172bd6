package parquet

import (
	"context"
	"slices"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// TableColumn is a column of one of the engine's own tables, whose name is spelled as SQL.
type TableColumn struct{ Table, Column string }

// Spans reads the statistics of a column, which the files know by one of the names, and ranks those of some tables with them.
// It returns none unless every row group that has values has them, from a writer that is not known to get them wrong.
func Spans(ctx context.Context, store *storage.Store, paths, names []string, as schema.Type, tables ...TableColumn) ([]snapshot.Span, error) {
	rows, err := store.Probe(ctx, "parquet_spans", map[string]any{"Paths": paths, "Names": names, "Type": as, "Tables": tables})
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

// WithRequired returns the schema of some files with the structs marked that are never NULL: those with a field that
// never is. The engine skips a struct's other fields only if it need not test it for NULL. Statistics can be wrong, so
// they only choose the field to read.
func WithRequired(ctx context.Context, store *storage.Store, paths []string, written *snapshot.Written) *snapshot.Written {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	rows, err := store.Probe(ctx, "parquet_full_leaves", paths)
	if err != nil {
		return written // The engine cannot spell every statistic. A real failure is left to the scan.
	}
	finder := witnessFinder{sizes: map[string]int64{}}
	for _, row := range rows {
		finder.sizes[row.Text(0)] = row.Int(1)
	}
	columns, _ := finder.mark(written.Columns, "", nil)
	if len(finder.found) == 0 {
		return written
	}
	rows, err = store.Probe(ctx, "parquet_are_full", map[string]any{"Paths": paths, "Leaves": finder.found})
	if err != nil || !rows[0].Bool(0) {
		return written
	}
	return &snapshot.Written{Columns: columns, Indexes: written.Indexes}
}

// witness is a leaf that is said to have no NULL, by the engine's names for the fields that lead to it.
type witness struct {
	names []string
	size  int64
}

type witnessFinder struct {
	// sizes has the leaves that are said to have no NULL, by their paths in the statistics.
	sizes map[string]int64
	found [][]string
}

// mark marks the structs that have a witness, and returns the smallest among the fields.
func (w *witnessFinder) mark(fields []schema.Field, prefix string, within []string) (marked []schema.Field, smallest *witness) {
	marked = slices.Clone(fields)
	for i, f := range fields {
		t, names := &marked[i].Type, append(slices.Clip(within), f.SQLName())
		var candidate *witness
		if size, ok := w.sizes[prefix+f.Name]; ok && !t.IsNested() {
			candidate = &witness{names, size}
		} else if t.Kind == schema.Struct {
			if t.Fields, candidate = w.mark(t.Fields, prefix+f.Name+", ", names); candidate != nil && !t.Required {
				t.Required, w.found = true, append(w.found, candidate.names)
			}
		}
		if candidate != nil && (smallest == nil || candidate.size < smallest.size) {
			smallest = candidate
		}
	}
	return marked, smallest
}
