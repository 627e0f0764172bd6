package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/parquet"
	"github.com/lakediff/lakediff/internal/schema"
)

// checkNestedPartitions refuses a file that leaves a struct's field to its partition value. Only whole columns are
// filled in from there, so the field would be read as NULL.
func (t *Table) checkNestedPartitions(ctx context.Context, data []*entry, s *tableSchema) error {
	var paths []string
	var wanted [][]schema.Field
	for _, e := range data {
		for _, id := range e.partition.identities() {
			if _, isColumn := s.byID[id]; isColumn {
				continue
			}
			// Statistics nearly always show that the file has the field, which spares its footer.
			_, counted := e.ValueCounts()[id]
			_, sized := e.ColumnSizes()[id]
			if counted || sized {
				continue
			}
			if way, found := cutTo(s.columns, []int{id}); found > 0 {
				paths, wanted = append(paths, t.place.locate(e.path)), append(wanted, way)
			}
		}
	}
	footers, err := parquet.ReadFooters(ctx, t.access.store, paths)
	if err != nil {
		return err
	}
	for i, path := range paths {
		written := footers[path].Written
		if name, found := findNested(wanted[i][0], written.Columns, written.HasIDs()); !found {
			return fmt.Errorf("%s lacks %s, and a field inside a struct cannot be filled in from a partition value", path, name)
		}
	}
	return nil
}

// findNested follows a struct that is cut down to one field, and returns the path of that field.
func findNested(wanted schema.Field, stored []schema.Field, byID bool) (path string, found bool) {
	i := indexOfStored(wanted, stored, byID)
	if len(wanted.Type.Fields) == 0 {
		return wanted.Name, i >= 0
	}
	var within []schema.Field
	if i >= 0 {
		within = stored[i].Type.Fields
	}
	path, found = findNested(wanted.Type.Fields[0], within, byID)
	return wanted.Name + "." + path, found
}

// indexOfStored finds a field of the table among those of a file, by its id or else by the name mapping.
func indexOfStored(wanted schema.Field, stored []schema.Field, byID bool) int {
	return slices.IndexFunc(stored, func(f schema.Field) bool {
		if byID {
			return f.ID == wanted.ID
		}
		return slices.ContainsFunc(wanted.StoredAs, func(name string) bool { return strings.EqualFold(name, f.Name) })
	})
}
