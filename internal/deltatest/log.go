// Package deltatest writes Delta logs for tests: damaged, enormous or random ones, which no real writer would.
package deltatest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// T is the part of a test that this package needs. Property tests have it too.
type T interface {
	Helper()
	Fatal(args ...any)
}

// Object is a JSON object: an action, or a part of one.
type Object = map[string]any

// Commit writes one version of the table in a folder.
func Commit(t T, folder string, version int, actions ...Object) {
	t.Helper()
	WriteLog(t, folder, fmt.Sprintf("%020d.json", version), actions...)
}

// WriteLog writes actions to any file of the log.
func WriteLog(t T, folder, name string, actions ...Object) {
	t.Helper()
	var text bytes.Buffer
	for _, action := range actions {
		text.WriteString(JSON(action) + "\n")
	}
	if err := os.MkdirAll(filepath.Join(folder, "_delta_log"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "_delta_log", name), text.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

// JSON spells a value that is known to have a spelling.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Protocol asks readers for some features.
func Protocol(features ...string) Object {
	features = append([]string{}, features...)
	return Object{"protocol": Object{
		"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features,
	}}
}

// Field declares a column. Its type is a name or an Object.
func Field(name string, fieldType any, metadata Object) Object {
	if metadata == nil {
		metadata = Object{}
	}
	return Object{"name": name, "type": fieldType, "nullable": true, "metadata": metadata}
}

// Metadata declares a table. The column mapping mode is "none", "name" or "id".
func Metadata(mapping string, partitions []string, fields ...Object) Object {
	return Object{"metaData": Object{
		"id":               "00000000-0000-0000-0000-000000000001",
		"format":           Object{"provider": "parquet", "options": Object{}},
		"schemaString":     JSON(Object{"type": "struct", "fields": fields}),
		"partitionColumns": append([]string{}, partitions...),
		"configuration":    Object{"delta.columnMapping.mode": mapping},
	}}
}

// File is what the add and remove actions say about a data file.
type File struct {
	Path             string `json:"path"`
	PartitionValues  Object `json:"partitionValues"`
	Size             int64  `json:"size"`
	ModificationTime int64  `json:"modificationTime"`
	DataChange       bool   `json:"dataChange"`
	Stats            string `json:"stats,omitempty"`
	DeletionVector   Object `json:"deletionVector,omitempty"`
}

// Add returns the action that adds the file.
func (f File) Add() Object { return Object{"add": f} }

// Remove returns the action that removes the file.
func (f File) Remove() Object { return Object{"remove": f} }

// Bitmap encodes deleted positions.
func Bitmap(positions ...uint64) []byte {
	rows := roaring64.BitmapOf(positions...)
	rows.RunOptimize()
	data, err := rows.ToBytes()
	if err != nil {
		panic(err)
	}
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), data...)
}

// InlineVector describes a deletion vector that is stored in the log.
func InlineVector(positions ...uint64) Object {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	data := Bitmap(positions...)
	var text []byte
	for rest := append(data, 0, 0, 0); len(rest) >= 4; rest = rest[4:] {
		word := binary.BigEndian.Uint32(rest)
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text = append(text, digits[word/unit%85])
		}
	}
	return Object{
		"storageType": "i", "pathOrInlineDv": string(text), "sizeInBytes": len(data), "cardinality": len(positions),
	}
}
