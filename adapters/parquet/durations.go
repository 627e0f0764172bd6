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
// count, and keep its unit in an Arrow schema in the footer. Where the first file with a schema has no durations,
// the others with that schema are taken to have none.
func addDurationUnits(ctx context.Context, store *storage.Store, paths []string, footers map[string]Footer) error {
	type variant struct {
		plain *snapshot.Written
		units string
	}
	variants := map[variant]*snapshot.Written{}
	hasNone := map[*snapshot.Written]bool{}
	isCount := func(t schema.Type) bool { return t.Kind == schema.Integer && t.Bits == 64 }
	for _, path := range paths {
		footer := footers[path]
		row := schema.StructOf(footer.Written.Columns...)
		none, seen := hasNone[footer.Written]
		if none || !row.Contains(isCount) {
			continue
		}
		written, err := readArrowSchema(ctx, store, path)
		if err != nil {
			return err
		}
		row = withUnits(row, written)
		var units []string
		row.Contains(func(t schema.Type) bool { units = append(units, t.Unit); return false })
		if !seen {
			hasNone[footer.Written] = slices.Max(units) == ""
		}
		if hasNone[footer.Written] {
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

// readArrowSchema returns a struct with no fields if the footer has no schema that can be read, as it need not.
func readArrowSchema(ctx context.Context, store *storage.Store, path string) (*arrow.StructType, error) {
	rows, err := store.Probe(ctx, "parquet_arrow_schema", path)
	if err != nil || len(rows) == 0 {
		return arrow.StructOf(), err
	}
	reader, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(rows[0].Text(0))))
	if err != nil {
		return arrow.StructOf(), nil
	}
	defer reader.Release()
	return arrow.StructOf(reader.Schema().Fields()...), nil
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
