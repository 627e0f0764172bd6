package delta

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// commitsPerRead is how many commits are fetched side by side.
const commitsPerRead = 64

// keptLogBytes is how much JSON a table keeps the actions of. A log can be far larger than any version of its table.
const keptLogBytes = 16 << 20

// replay applies commits and compactions to a state, a few at a time.
func (t *Table) replay(ctx context.Context, s *state, paths []string) error {
	for batch := range slices.Chunk(paths, commitsPerRead) {
		files, err := t.readJSON(ctx, batch)
		if err != nil {
			return err
		}
		for _, actions := range files {
			s.apply(actions)
		}
	}
	return nil
}

// readCommits returns the actions of a few commits.
func (t *Table) readCommits(ctx context.Context, versions []int64) ([][]action, error) {
	paths := make([]string, len(versions))
	for i, version := range versions {
		paths[i] = t.log.commits[version].Path
	}
	return t.readJSON(ctx, paths)
}

// readJSON returns the actions of some files of the log, in order.
func (t *Table) readJSON(ctx context.Context, paths []string) ([][]action, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	unread := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return t.actions[path] != nil })
	texts, err := t.store.ReadAll(ctx, unread)
	if err != nil {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	files := make([][]action, len(paths))
	for i, path := range paths {
		if files[i] = t.actions[path]; files[i] != nil {
			continue
		}
		text := texts[slices.Index(unread, path)]
		if files[i], err = parseActions(text); err == nil {
			err = t.checkActions(path, files[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s is corrupt: %w", path, err)
		}
		if t.bytesRead += len(text); t.bytesRead <= keptLogBytes {
			t.actions[path] = files[i]
		}
	}
	return files, nil
}

func (t *Table) checkActions(file string, actions []action) error {
	if strings.HasSuffix(file, ".compacted.json") {
		return checkReconciled(actions)
	}
	// A checksum is the better witness: the protocol binds it, and leaves commitInfo to each writer.
	version, _, _ := cutVersion(path.Base(file))
	if _, ok := t.log.checksums[version]; ok {
		return nil
	}
	return checkAgainstInfo(actions)
}
