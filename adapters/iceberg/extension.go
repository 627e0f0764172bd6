package iceberg

import (
	"context"
	"regexp"
	"slices"
	"strings"

	iceberggo "github.com/apache/iceberg-go"

	"github.com/lakediff/lakediff/adapters/parquet"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// extensionFault says why DuckDB's iceberg extension must not read a version, or nothing if it may.
// docs/iceberg.md lists the same faults.
func (t *Table) extensionFault(pin pin, live contents) string {
	isEquality := func(e *entry) bool { return e.ContentType() == iceberggo.EntryContentEqDeletes }
	switch {
	case pin.commit == nil:
		return "it cannot be pinned to a table that has no snapshot"
	case t.metadataFile == "":
		return "it needs a metadata file, and the catalog names none"
	case pin.schemaID != t.meta.schemaOf(pin.commit):
		return "it reads a pinned snapshot with the schema of that time, and the schema has changed since"
	case slices.ContainsFunc(live.deletes, isEquality):
		return "it applies equality deletes to rows that they do not cover"
	case pin.commit.ManifestList == "":
		return "it cannot read a snapshot that has no manifest list"
	case t.meta.FormatVersion > 1 && pin.commit.Sequence == 0:
		return "it cannot read a snapshot from before the table was upgraded from format version 1"
	case slices.ContainsFunc(t.meta.Schemas, hasNewType):
		return "it cannot open a table that has ever had a column of type timestamptz_ns, unknown or geography"
	case t.place.moved():
		return t.movedFault(live)
	}
	return ""
}

var newType = regexp.MustCompile(`"(type|element|key|value)"\s*:\s*"(timestamptz_ns|unknown|geography)`)

func hasNewType(s schemaJSON) bool { return newType.Match(s.text) }

// unmappedFault looks for files whose columns nothing can find. The extension would make any two of them alike.
func (t *Table) unmappedFault(ctx context.Context, s *snapshot.Snapshot) (string, error) {
	if slices.ContainsFunc(s.Columns, func(f schema.Field) bool { return len(f.StoredAs) > 0 }) {
		return "", nil
	}
	paths := make([]string, len(s.Files))
	for i, file := range s.Files {
		paths[i] = file.Path
	}
	footers, err := parquet.ReadFooters(ctx, t.access.store, paths)
	for _, footer := range footers {
		if !footer.Written.HasIDs() {
			return "it reads files with no field ids as all NULL, when the table has no name mapping", nil
		}
	}
	return "", err
}

// movedFault knows that the extension ignores the recorded location, and guesses from "data/" in each path.
func (t *Table) movedFault(live contents) string {
	for _, e := range slices.Concat(live.data, live.deletes) {
		if e.isVector() {
			return "it cannot find the deletion vectors of a table that has been moved"
		}
		rest, inData := strings.CutPrefix(tidy(e.path), t.place.recorded+"/data")
		if !inData || !strings.HasPrefix(rest, "/") || strings.Contains(rest, "/data/") || strings.HasPrefix(e.path, "data/") ||
			strings.Contains("/"+e.path, "/"+metadataFolder+"/") {
			return "it cannot find the files of this table, which has been moved"
		}
	}
	return ""
}
