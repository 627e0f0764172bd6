package parquet

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// addDurationUnits marks the integers that are durations. Parquet has no such type, so pandas and Polars store a bare
// count, and keep its unit in an Arrow schema in the footer.
func addDurationUnits(ctx context.Context, store *storage.Store, paths []string, footers map[string]Footer) error {
	isCount := func(t schema.Type) bool { return t.Kind == schema.Integer && t.Bits == 64 }
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !schema.StructOf(footers[path].Written.Columns...).Contains(isCount)
	})
	declared, err := readArrowSchemas(ctx, store, paths)
	if err != nil {
		return err
	}
	// Files that agree on their units must go on sharing one schema, since one call then reads them all.
	type variant struct {
		plain *snapshot.Written
		units string
	}
	variants := map[variant]*snapshot.Written{}
	for _, path := range paths {
		footer, written := footers[path], declared[tidy(path)]
		if written == nil {
			continue
		}
		row := withUnits(schema.StructOf(footer.Written.Columns...), written)
		var units []string
		row.Contains(func(t schema.Type) bool { units = append(units, t.Unit); return false })
		if slices.Max(units) == "" {
			continue
		}
		v := variant{footer.Written, strings.Join(units, ",")}
		if variants[v] == nil {
			variants[v] = &snapshot.Written{Columns: row.Fields}
		}
		footers[path] = Footer{Rows: footer.Rows, Written: variants[v]}
	}
	return nil
}

// readArrowSchemas goes by tidy paths. It leaves out a file whose footer has no schema that can be read, as it need not.
func readArrowSchemas(ctx context.Context, store *storage.Store, paths []string) (map[string]*arrow.StructType, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	rows, err := store.Probe(ctx, "parquet_arrow_schemas", paths)
	schemas := map[string]*arrow.StructType{}
	var current *arrow.StructType
	for _, row := range rows {
		if !row.IsNull(1) {
			current = decodeArrowSchema(row.Text(1))
		}
		schemas[tidy(row.Text(0))] = current
	}
	return schemas, err
}

func decodeArrowSchema(encoded string) *arrow.StructType {
	reader, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil
	}
	defer reader.Release()
	return arrow.StructOf(reader.Schema().Fields()...)
}

func withUnits(t schema.Type, written arrow.DataType) schema.Type {
	switch written := written.(type) {
	case *arrow.DurationType:
		if t.Kind == schema.Integer {
			t.Unit = written.Unit.String()
		}
	case *arrow.DictionaryType:
		return withUnits(t, written.ValueType)
	case *arrow.StructType:
		if len(t.Fields) == written.NumFields() {
			t.Fields = slices.Clone(t.Fields)
			for i := range t.Fields {
				t.Fields[i].Type = withUnits(t.Fields[i].Type, written.Field(i).Type)
			}
		}
	case *arrow.MapType:
		if t.Kind == schema.Map {
			return schema.MapOf(withUnits(*t.Key, written.KeyType()), withUnits(*t.Elem, written.ItemType()))
		}
	case arrow.ListLikeType:
		if t.Kind == schema.List {
			return schema.ListOf(withUnits(*t.Elem, written.Elem()))
		}
	}
	return t
}
