package delta

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/schema"
)

// mapping is the column mapping mode: how a column is found in a data file.
type mapping string

const (
	unmapped     mapping = "none"
	mappedByName mapping = "name"
	mappedByID   mapping = "id"
)

// layout is what a version's metadata says about its columns.
type layout struct {
	mapping    mapping
	columns    []schema.Field
	partitions []schema.Field
}

// typeJSON is a type in a schemaString. A primitive is only a name.
type typeJSON struct {
	Name        string      `json:"type"`
	Fields      []fieldJSON `json:"fields"`
	ElementType *typeJSON   `json:"elementType"`
	KeyType     *typeJSON   `json:"keyType"`
	ValueType   *typeJSON   `json:"valueType"`
	SQLType     *typeJSON   `json:"sqlType"`
}

type fieldJSON struct {
	Name     string   `json:"name"`
	Type     typeJSON `json:"type"`
	Metadata struct {
		ID           json.Number `json:"delta.columnMapping.id"`
		PhysicalName string      `json:"delta.columnMapping.physicalName"`
		TypeChanges  []struct {
			From typeJSON `json:"fromType"`
			To   typeJSON `json:"toType"`
		} `json:"delta.typeChanges"`
	} `json:"metadata"`
}

func (t *typeJSON) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.Name)
	}
	type plain typeJSON
	return json.Unmarshal(text, (*plain)(t))
}

func newLayout(meta *metadata, proto *protocol) (*layout, error) {
	var root typeJSON
	if err := json.Unmarshal([]byte(meta.SchemaString), &root); err != nil {
		return nil, fmt.Errorf("the table's schema is corrupt: %w", err)
	}
	if len(root.Fields) == 0 {
		return nil, errors.New("the table has no columns")
	}
	l := &layout{mapping: mapping(strings.ToLower(meta.Configuration["delta.columnMapping.mode"]))}
	// Some writers store the property without acting on it.
	if l.mapping == "" || !proto.supportsColumnMapping() && root.Fields[0].Metadata.PhysicalName == "" {
		l.mapping = unmapped
	}
	if !slices.Contains([]mapping{unmapped, mappedByName, mappedByID}, l.mapping) {
		return nil, fmt.Errorf("the table uses the column mapping mode %q, which lakediff does not support", l.mapping)
	}
	// Files could then hold either name, and under the wrong one every value would read as NULL.
	if l.mapping != unmapped && !proto.supportsColumnMapping() {
		return nil, errors.New("the table has column mapping, but its protocol lacks the feature \"columnMapping\"")
	}
	var err error
	if l.columns, err = l.fields(root.Fields); err != nil {
		return nil, err
	}
	for _, name := range meta.PartitionColumns {
		i := slices.IndexFunc(l.columns, func(f schema.Field) bool { return strings.EqualFold(f.Name, name) })
		if i < 0 {
			return nil, fmt.Errorf("the table's schema is corrupt: it lacks the partition column %q", name)
		}
		l.partitions = append(l.partitions, l.columns[i])
	}
	return l, nil
}

func (l *layout) fields(declared []fieldJSON) ([]schema.Field, error) {
	fields := make([]schema.Field, len(declared))
	for i, f := range declared {
		var err error
		if fields[i], err = l.field(f); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return fields, nil
}

func (l *layout) field(f fieldJSON) (schema.Field, error) {
	for _, change := range f.Metadata.TypeChanges {
		if !widens(primitive(change.From.Name), primitive(change.To.Name)) {
			return schema.Field{}, fmt.Errorf("its type was changed from %s to %s, which is not a widening that lakediff supports",
				change.From.Name, change.To.Name)
		}
	}
	t, err := l.convert(&f.Type)
	if err != nil {
		return schema.Field{}, err
	}
	field := schema.Field{Name: f.Name, Type: t, StoredAs: []string{f.Name}}
	if l.mapping == unmapped {
		return field, nil
	}
	// A physical name is the better identity: replacing a table can give its numbers to other columns.
	field.ID, field.StoredAs[0] = f.Metadata.PhysicalName, f.Metadata.PhysicalName
	if l.mapping == mappedByID {
		field.ID = f.Metadata.ID.String()
	}
	if field.ID == "" || f.Metadata.PhysicalName == "" {
		return field, errors.New("column mapping is on, but it has no id or physical name")
	}
	return field, nil
}

func (l *layout) convert(t *typeJSON) (schema.Type, error) {
	if t == nil {
		return schema.Type{}, errors.New("its type is incomplete")
	}
	switch t.Name {
	case "struct":
		fields, err := l.fields(t.Fields)
		return schema.StructOf(fields...), err
	case "array":
		elem, err := l.convert(t.ElementType)
		return schema.ListOf(elem), err
	case "map":
		key, err := l.convert(t.KeyType)
		if err != nil {
			return key, err
		}
		value, err := l.convert(t.ValueType)
		return schema.MapOf(key, value), err
	case "udt": // A Spark user-defined type is stored as its SQL type, whose fields are never mapped.
		return (&layout{mapping: unmapped}).convert(t.SQLType)
	default:
		return primitive(t.Name), nil
	}
}

// physicalName is the name that partition values and statistics know a column by.
func physicalName(column schema.Field) string { return column.StoredAs[0] }
