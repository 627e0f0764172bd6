package delta

import (
	"encoding/json"

	"github.com/lakediff/lakediff/internal/schema"
)

// MappedColumns reads a schemaString for an engine that reads the table itself, but does not tell its field ids.
func MappedColumns(schemaString string) []schema.Field {
	var root typeJSON
	if json.Unmarshal([]byte(schemaString), &root) != nil {
		return nil
	}
	columns, err := (&layout{mapping: mappedByName}).fields(root.Fields)
	if err != nil { // There are no physical names, so this is a version from before column mapping.
		columns, _ = (&layout{mapping: unmapped}).fields(root.Fields)
	}
	return columns
}
