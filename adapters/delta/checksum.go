package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// checksum is what a writer recorded of a version in its .crc file. What it left out is nil.
type checksum struct {
	Files       *int64    `json:"numFiles"`
	Bytes       *int64    `json:"tableSizeBytes"`
	DeletedRows *int64    `json:"numDeletedRecordsOpt"`
	Metadata    *metadata `json:"metadata"`
}

// checkAgainstChecksum catches a log that has lost whole lines, where the writer left a checksum file.
func (t *Table) checkAgainstChecksum(ctx context.Context, s *state) error {
	entry, ok := t.log.checksums[s.version]
	if !ok {
		return nil
	}
	// The file is optional, so one that cannot be read proves nothing.
	var recorded checksum
	if text, err := t.store.Read(ctx, entry.Path); err != nil || json.Unmarshal(text, &recorded) != nil {
		return context.Cause(ctx)
	}
	var bytes, deletedRows int64
	for _, file := range s.files {
		bytes += file.Size
		deletedRows += file.DeletionVector.count()
	}
	for _, count := range []struct {
		of       string
		found    int64
		recorded *int64
	}{
		{"data files", int64(len(s.files)), recorded.Files},
		{"bytes of data", bytes, recorded.Bytes},
		{"deleted rows", deletedRows, recorded.DeletedRows},
	} {
		if count.recorded != nil && *count.recorded != count.found {
			return fmt.Errorf("the log is corrupt: it lists %d %s, but %s counts %d",
				count.found, count.of, entry.Path, *count.recorded)
		}
	}
	if recorded.Metadata != nil && schemasDiffer(recorded.Metadata.SchemaString, s.metadata.SchemaString) {
		return fmt.Errorf("the log is corrupt: its schema is not the one that %s records", entry.Path)
	}
	return nil
}

// schemasDiffer reports whether two schemas can both be read, and differ in more than their spelling.
func schemasDiffer(a, b string) bool {
	var first, second typeJSON
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil &&
		!reflect.DeepEqual(first, second)
}
