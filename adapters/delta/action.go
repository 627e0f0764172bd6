package delta

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/lakediff/lakediff/adapters/storage"
)

// action is one line of a commit or one row of a checkpoint, cut down to what a reader needs.
type action struct {
	Add        *fileAction         `json:"add"`
	Remove     *fileAction         `json:"remove"`
	Metadata   *metadata           `json:"metaData"`
	Protocol   *protocol           `json:"protocol"`
	Sidecar    *sidecar            `json:"sidecar"`
	Checkpoint *checkpointMetadata `json:"checkpointMetadata"`
	CommitInfo commitInfo          `json:"commitInfo"`
}

type fileAction struct {
	// Path is decoded once the action is parsed. It can be relative to the table.
	Path            string             `json:"path"`
	PartitionValues map[string]*string `json:"partitionValues"`
	Size            int64              `json:"size"`
	Stats           string             `json:"stats"`
	DeletionVector  *vector            `json:"deletionVector"`

	// rows is the count in Stats, or snapshot.Unknown.
	rows int64
}

type metadata struct {
	ID     string `json:"id"`
	Format struct {
		Provider string `json:"provider"`
	} `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

type protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	ReaderFeatures   []string `json:"readerFeatures"`
	WriterFeatures   []string `json:"writerFeatures"`
}

type sidecar struct {
	Path string `json:"path"`
}

// checkpointMetadata heads a V2 checkpoint.
type checkpointMetadata struct {
	Tags struct {
		NumOfAddFiles string `json:"numOfAddFiles"`
	} `json:"tags"`
}

// parseActions reads a file of JSON actions.
func parseActions(text []byte) ([]action, error) {
	var actions []action
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		a, err := parseAction(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		actions = append(actions, a)
	}
	if len(actions) == 0 {
		return nil, errors.New("it is empty")
	}
	return actions, nil
}

func parseAction(text []byte) (action, error) {
	var a action
	if err := json.Unmarshal(text, &a); err != nil {
		var mismatch *json.UnmarshalTypeError
		if errors.As(err, &mismatch) {
			return a, fmt.Errorf("unexpected %s for %q", mismatch.Value, mismatch.Field)
		}
		return a, err
	}
	for _, file := range []*fileAction{a.Add, a.Remove} {
		if file == nil {
			continue
		}
		if file.Path == "" {
			return a, errors.New("a file action has no path")
		}
		file.Path = decodePath(file.Path)
	}
	if a.Add != nil {
		a.Add.rows = recordCount(a.Add.Stats)
	}
	return a, nil
}

// checkReconciled refuses a compaction that says two things of one file: nothing in it tells which came last.
func checkReconciled(actions []action) error {
	added := map[string]*fileAction{}
	for _, a := range actions {
		if a.Add == nil {
			continue
		}
		if other := added[a.Add.Path]; other != nil && !other.is(a.Add) {
			return fmt.Errorf("it adds %s with two deletion vectors", a.Add.Path)
		}
		added[a.Add.Path] = a.Add
	}
	for _, a := range actions {
		if a.Remove != nil && added[a.Remove.Path].is(a.Remove) {
			return fmt.Errorf("it both adds and removes %s", a.Remove.Path)
		}
	}
	return nil
}

// is reports whether two actions on one path are about the same logical file. The first can be nil.
func (f *fileAction) is(other *fileAction) bool {
	return f != nil && f.DeletionVector.id() == other.DeletionVector.id()
}

// decodePath turns a URI of the log into a path, so that all spellings of one file are equal.
func decodePath(uri string) string {
	// Some early writers did not escape, and a stray % then stands for itself.
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	return storage.Normalize(uri)
}

var absolutePath = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*:)?/`)

// locate resolves a decoded path against a folder.
func locate(folder, path string) string {
	if absolutePath.MatchString(path) {
		return path
	}
	return storage.Join(folder, path)
}
