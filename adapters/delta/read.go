package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
)

// commitsPerRead is how many commits are fetched side by side.
const commitsPerRead = 64

// readActions returns the actions of some files of the log, in order. It reads each file only once.
func (t *Table) readActions(ctx context.Context, paths ...string) ([][]action, error) {
	var unread []string
	for _, path := range paths {
		if _, ok := t.actions[path]; ok {
			continue
		}
		if strings.HasSuffix(path, ".json") {
			unread = append(unread, path)
			continue
		}
		actions, err := t.readParquet(ctx, path)
		if err != nil {
			return nil, err
		}
		t.actions[path] = actions
	}
	for batch := range slices.Chunk(unread, commitsPerRead) {
		if err := cmp.Or(context.Cause(ctx), t.readJSON(ctx, batch)); err != nil {
			return nil, err
		}
	}
	files := make([][]action, len(paths))
	for i, path := range paths {
		files[i] = t.actions[path]
	}
	return files, nil
}

func (t *Table) readJSON(ctx context.Context, paths []string) error {
	texts, err := t.store.ReadAll(ctx, paths)
	if err != nil {
		return fmt.Errorf("reading the log: %w", err)
	}
	for i, path := range paths {
		actions, err := parseActions(texts[i])
		if err == nil && strings.HasSuffix(path, ".compacted.json") {
			err = checkReconciled(actions)
		}
		if err != nil {
			return fmt.Errorf("%s is corrupt: %w", path, err)
		}
		t.actions[path] = actions
	}
	return nil
}

func (t *Table) readParquet(ctx context.Context, path string) ([]action, error) {
	if err := t.store.Prepare(ctx, path); err != nil { // A sidecar can lie anywhere.
		return nil, err
	}
	rows, err := t.store.Probe(ctx, "delta_checkpoint", path)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint file %s is missing or corrupt: %w", path, err)
	}
	actions := make([]action, len(rows))
	for i, row := range rows {
		if actions[i], err = parseAction([]byte(row.Text(0))); err != nil {
			return nil, fmt.Errorf("the checkpoint file %s is corrupt: %w", path, err)
		}
		if add := actions[i].Add; add != nil {
			add.Stats = row.Text(1)
			add.rows = recordCount(add.Stats)
		}
	}
	return actions, nil
}

// readCheckpoint returns the state that a checkpoint and its sidecars hold.
func (t *Table) readCheckpoint(ctx context.Context, c checkpoint) (*state, error) {
	parts, err := t.readActions(ctx, c.parts...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, part := range parts {
		for _, a := range part {
			if a.Sidecar != nil {
				paths = append(paths, locate(storage.Join(t.root, logFolder, "_sidecars"), decodePath(a.Sidecar.Path)))
			}
		}
	}
	sidecars, err := t.readActions(ctx, paths...)
	if err != nil {
		return nil, err
	}
	s := newState(c.version)
	for _, actions := range slices.Concat(parts, sidecars) {
		s.apply(actions)
	}
	if s.metadata == nil || s.protocol == nil {
		return nil, fmt.Errorf("the checkpoint file %s is corrupt: it lacks the table's metadata or protocol", c.parts[0])
	}
	return s, nil
}

// checkAgainstChecksum catches a commit that was cut off at the end of a line, where the writer left a checksum file.
func (t *Table) checkAgainstChecksum(ctx context.Context, s *state) error {
	entry, ok := t.log.checksums[s.version]
	if !ok {
		return nil
	}
	var checksum struct {
		NumFiles *int `json:"numFiles"`
	}
	// The file is optional, so one that cannot be read proves nothing.
	text, err := t.store.Read(ctx, entry.Path)
	if err != nil || json.Unmarshal(text, &checksum) != nil || checksum.NumFiles == nil {
		return context.Cause(ctx)
	}
	if *checksum.NumFiles != len(s.files) {
		return fmt.Errorf("the log is corrupt: it lists %d data files, but %s counts %d",
			len(s.files), entry.Path, *checksum.NumFiles)
	}
	return nil
}
