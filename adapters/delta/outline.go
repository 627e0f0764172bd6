package delta

import (
	"encoding/json"

	"github.com/lakediff/lakediff/internal/schema"
)

// MappedColumns reads a schemaString for an engine that reads the table itself, but does not tell its field ids.
// It returns nothing for a schema without column mapping.
func MappedColumns(schemaString string) []schema.Field {
	var root typeJSON
	if json.Unmarshal([]byte(schemaString), &root) != nil {
		return nil
	}
	columns, _ := (&layout{mapping: mappedByName}).fields(root.Fields) // It fails where there are no physical names.
	return columns
}
