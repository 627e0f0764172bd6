package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	iceberggo "github.com/apache/iceberg-go"
)

const (
	newestFormat        = 3
	mainBranch          = "main"
	nameMappingProperty = "schema.name-mapping.default"
)

// metadata is the part of a table's metadata file that a reader needs.
type metadata struct {
	UUID       string            `json:"table-uuid"`
	Location   string            `json:"location"`
	Properties map[string]string `json:"properties"`

	CurrentSchemaID int                       `json:"current-schema-id"`
	Schemas         []schemaJSON              `json:"schemas"`
	Specs           []iceberggo.PartitionSpec `json:"partition-specs"`
	// Format version 1 may have only these two, in place of the lists.
	Schema *schemaJSON                `json:"schema"`
	Spec   []iceberggo.PartitionField `json:"partition-spec"`

	CurrentSnapshotID *int64              `json:"current-snapshot-id"`
	Snapshots         []*commit           `json:"snapshots"`
	Refs              map[string]namedRef `json:"refs"`
	SnapshotLog       []logEntry          `json:"snapshot-log"`

	FormatVersion int    `json:"format-version"`
	ViewUUID      string `json:"view-uuid"`

	commits     map[int64]*commit
	nameMapping iceberggo.NameMapping
	parsed      cache[*tableSchema]
}

// commit is what Iceberg calls a snapshot.
type commit struct {
	ID           int64          `json:"snapshot-id"`
	ParentID     *int64         `json:"parent-snapshot-id"`
	Sequence     int64          `json:"sequence-number"`
	Millis       int64          `json:"timestamp-ms"`
	SchemaID     *int           `json:"schema-id"`
	Summary      map[string]any `json:"summary"`
	ManifestList string         `json:"manifest-list"`
	// Manifests can stand in for ManifestList in format version 1.
	Manifests     []string `json:"manifests"`
	EncryptionKey string   `json:"key-id"`
}

// namedRef is a branch or a tag.
type namedRef struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

// logEntry records when a snapshot became the current one.
type logEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

func readMetadata(ctx context.Context, access *access, path string) (*metadata, error) {
	data, err := access.read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the metadata file %s does not exist", path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the table's metadata: %w", err)
	}
	return parseMetadata(path, data)
}

func parseMetadata(path string, data []byte) (*metadata, error) {
	var m metadata
	data, err := gunzip(data)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil { // A newer format can fail to decode before its version is reached.
		_ = json.Unmarshal(data, &struct {
			Version *int `json:"format-version"`
		}{&m.FormatVersion})
	} else {
		err = m.complete()
	}
	if m.FormatVersion > newestFormat {
		return nil, fmt.Errorf("%s is in Iceberg format version %d, and only versions 1 to %d can be read",
			path, m.FormatVersion, newestFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not valid Iceberg metadata: %w", path, err)
	}
	return &m, nil
}

// gunzip goes by the content, because writers disagree on how to name compressed metadata.
func gunzip(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		return data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// complete fills in what older writers leave out, so that the rest of the package sees one form.
func (m *metadata) complete() error {
	if len(m.Schemas) == 0 && m.Schema != nil {
		m.Schemas, m.CurrentSchemaID = []schemaJSON{*m.Schema}, m.Schema.id
	}
	switch {
	case m.FormatVersion < 1:
		return errors.New("it has no format-version")
	case m.ViewUUID != "":
		return errors.New("it describes a view, not a table")
	case len(m.Schemas) == 0:
		return errors.New("it has no schema")
	case slices.Contains(m.Snapshots, nil):
		return errors.New("one of its snapshots is null")
	}
	if len(m.Specs) == 0 {
		for i := range m.Spec {
			if m.Spec[i].FieldID == 0 {
				m.Spec[i].FieldID = iceberggo.PartitionDataIDStart + i
			}
		}
		m.Specs = []iceberggo.PartitionSpec{iceberggo.NewPartitionSpec(m.Spec...)}
	}
	m.commits = make(map[int64]*commit, len(m.Snapshots))
	for _, c := range m.Snapshots {
		if c.ParentID != nil && *c.ParentID == noSnapshot {
			c.ParentID = nil
		}
		m.commits[c.ID] = c
	}
	if id := m.CurrentSnapshotID; id != nil && *id != noSnapshot {
		if m.Refs == nil {
			m.Refs = map[string]namedRef{}
		}
		if main, ok := m.Refs[mainBranch]; ok && main.SnapshotID != *id {
			return fmt.Errorf("its current snapshot is %d, but its main branch is at %d", *id, main.SnapshotID)
		}
		m.Refs[mainBranch] = namedRef{SnapshotID: *id, Type: "branch"}
	}
	if text, ok := m.Properties[nameMappingProperty]; ok {
		if err := json.Unmarshal([]byte(text), &m.nameMapping); err != nil {
			return fmt.Errorf("its property %s: %w", nameMappingProperty, err)
		}
	}
	return nil
}

// noSnapshot is what the Java library writes in place of a null id.
const noSnapshot = -1

// schemaOf returns the id of the schema that was current when c was made. Old writers did not record it.
func (m *metadata) schemaOf(c *commit) int {
	if c.SchemaID == nil {
		return m.CurrentSchemaID
	}
	return *c.SchemaID
}
