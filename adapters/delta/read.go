package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lakediff/lakediff/adapters/storage"
)

const parallelReads = 8

// readActions returns the actions of some files of the log, in order. It reads each file only once.
func (t *Table) readActions(ctx context.Context, paths ...string) ([][]action, error) {
	files := make([][]action, len(paths))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, path := range paths {
		if known, ok := t.actions[path]; ok {
			files[i] = known
			continue
		}
		group.Go(func() (err error) {
			if groupCtx.Err() != nil {
				return context.Cause(groupCtx)
			}
			if strings.HasSuffix(path, ".json") {
				files[i], err = t.readJSON(ctx, path)
			} else {
				files[i], err = t.readParquet(ctx, path)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, path := range paths {
		t.actions[path] = files[i]
	}
	return files, nil
}

func (t *Table) readJSON(ctx context.Context, path string) ([]action, error) {
	text, err := t.store.Read(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	actions, err := parseActions(text)
	if err != nil {
		return nil, fmt.Errorf("%s is corrupt: %w", path, err)
	}
	return actions, nil
}

func (t *Table) readParquet(ctx context.Context, path string) ([]action, error) {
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
