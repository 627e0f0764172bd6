package iceberg

import (
	"slices"

	iceberggo "github.com/apache/iceberg-go"
)

// extensionFault says why DuckDB's iceberg extension must not read a version, or nothing if it may.
func (t *Table) extensionFault(pin pin, live contents) string {
	switch {
	case pin.commit == nil:
		return "it cannot be pinned to a table that has no snapshot"
	case t.metadataFile == "":
		return "it needs a metadata file, and the catalog names none"
	case pin.schemaID != t.meta.schemaOf(pin.commit):
		return "it reads a pinned snapshot with the schema of that time, and the schema has changed since"
	case slices.ContainsFunc(live.deletes, func(e *entry) bool { return e.ContentType() == iceberggo.EntryContentEqDeletes }):
		return "it applies equality deletes to rows that they do not cover"
	}
	return ""
}
