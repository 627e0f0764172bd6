package local

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/planner"
)

// parquetFile is a relation as it is written to a folder.
type parquetFile struct {
	Name string
	// Casts are the columns that are stored as another type.
	Casts []schema.Field
	// Fields goes in the footer, so that a reader can turn the texts of cells back into values.
	Fields string
}

func (e export) writeParquet(ctx context.Context, folder, target string) error {
	places := map[string]map[string]shownField{}
	for _, column := range e.program.Row.Fields {
		describe(column, places)
	}
	described, err := json.Marshal(places)
	if err != nil {
		return err
	}
	wide := e.showsWideIntegers()
	var files []parquetFile
	for _, relation := range e.relations() {
		file := parquetFile{Name: relation}
		if relation == "diff_cells" {
			file.Fields = string(described)
		}
		if wide {
			if file.Casts, err = e.asDecimals(ctx, relation); err != nil {
				return err
			}
		}
		files = append(files, file)
	}
	err = e.writeRelations(ctx, "export_parquet", files, folder, target)
	if err != nil && wide {
		return fault.Wrap(err).Advise("a 128-bit integer of over 38 digits needs a .duckdb file")
	}
	return err
}

func isWideInteger(t schema.Type) bool { return t.Kind == schema.Integer && t.Bits > 64 }

func (e export) showsWideIntegers() bool {
	return slices.ContainsFunc(side.Both[:], func(of side.Side) bool {
		return slices.ContainsFunc(e.program.Shown(of), func(column *planner.Node) bool {
			return column.On(of).Shown.Contains(isWideInteger)
		})
	})
}

// asDecimals gives exact types to the integers that the engine would write as doubles.
func (e export) asDecimals(ctx context.Context, relation string) (casts []schema.Field, err error) {
	columns, err := e.conn.Probe(ctx, "export_columns", relation)
	for _, column := range columns {
		if stored := schema.Parse(column.Text(1)); stored.Contains(isWideInteger) {
			casts = append(casts, schema.Field{Name: column.Text(0), Type: stored.WithLeaves(func(t schema.Type) schema.Type {
				if isWideInteger(t) {
					return schema.DecimalOf(38, 0)
				}
				return t
			})})
		}
	}
	return casts, err
}

// shownField is a column, or a part of one, as one side has it.
type shownField struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// describe adds a node and those below it, by path and then by side. The names within a masked value stay hidden.
func describe(node *planner.Node, places map[string]map[string]shownField) {
	sides := map[string]shownField{}
	for _, of := range side.Both {
		if part := node.On(of); part != nil {
			sides[string(of)] = shownField{part.Name, kindOf(part.Shown)}
		}
	}
	if places[node.Path.String()] = sides; node.Masked {
		return
	}
	for _, field := range node.Fields {
		describe(field, places)
	}
	if node.Elem != nil {
		describe(node.Elem, places)
	}
}

// kindOf names a type without its parameters, except those that the stored values do not show.
func kindOf(t schema.Type) string {
	if t.Unit != "" {
		return "duration(" + t.Unit + ")"
	}
	return string(t.Kind)
}
