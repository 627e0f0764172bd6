package delta

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
)

// readCheckpoint returns the state that a checkpoint and its sidecars hold.
func (t *Table) readCheckpoint(ctx context.Context, c checkpoint) (*state, error) {
	s := newState(c.version)
	var sidecars []string
	var declaredFiles string
	for _, path := range c.parts {
		actions, err := t.readCheckpointFile(ctx, path)
		if err != nil {
			return nil, err
		}
		s.apply(actions)
		for _, a := range actions {
			if a.Sidecar != nil {
				sidecars = append(sidecars, locate(storage.Join(t.root, logFolder, "_sidecars"), decodePath(a.Sidecar.Path)))
			}
			if a.Checkpoint != nil {
				declaredFiles = a.Checkpoint.Tags.NumOfAddFiles
			}
		}
	}
	for _, path := range sidecars {
		actions, err := t.readCheckpointFile(ctx, path)
		if err != nil {
			return nil, err
		}
		s.apply(actions)
	}
	if s.metadata == nil || s.protocol == nil {
		return nil, fmt.Errorf("the checkpoint file %s is corrupt: it lacks the table's metadata or protocol", c.parts[0])
	}
	// Unlike Parquet, JSON can lose its last lines and still be read.
	if count, err := strconv.Atoi(declaredFiles); err == nil && count != len(s.files) {
		return nil, fmt.Errorf("the checkpoint file %s is corrupt: it lists %d data files, but counts %d",
			c.parts[0], len(s.files), count)
	}
	return s, nil
}

func (t *Table) readCheckpointFile(ctx context.Context, path string) ([]action, error) {
	if strings.HasSuffix(path, ".json") {
		files, err := t.readJSON(ctx, []string{path})
		if err != nil {
			return nil, err
		}
		return files[0], nil
	}
	if actions, ok := t.actions[path]; ok {
		return actions, nil
	}
	actions, err := t.readParquet(ctx, path)
	if err == nil {
		t.actions[path] = actions
	}
	return actions, err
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
