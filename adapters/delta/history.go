package delta

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/lakediff/lakediff/internal/snapshot"
)

// History lists the commits in the log, newest first. Its row counts are those of the files that each commit
// added and removed, net of deletion vectors, so a rewritten row counts as both.
func (t *Table) History(ctx context.Context) ([]snapshot.Commit, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var history []snapshot.Commit
	counted := tally{state: newState(-1)}
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(t.log.commits)), commitsPerRead) {
		commits, err := t.readCommits(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, version := range batch {
			commit, err := t.describe(ctx, version, commits[i], &counted)
			if err != nil {
				return nil, err
			}
			history = append(history, commit)
		}
	}
	// A reader feature can change what the log means, or keep commits elsewhere.
	if counted.protocol != nil {
		if err := counted.protocol.check(); err != nil {
			return nil, err
		}
	}
	slices.Reverse(history)
	return history, nil
}

// tally is a state and its number of rows.
type tally struct {
	*state
	total rowCount
}

// describe returns a commit's line of the history, and brings the tally up to it where the log allows.
func (t *Table) describe(ctx context.Context, version int64, actions []action, counted *tally) (snapshot.Commit, error) {
	commit := snapshot.Commit{
		Version: strconv.FormatInt(version, 10), Time: t.commitTime(version, actions), Operation: infoOf(actions).Operation,
	}
	if version > 0 {
		commit.Parent = strconv.FormatInt(version-1, 10)
	}
	// Where earlier commits are gone, counting starts again at a checkpoint.
	for _, from := range []int64{version - 1, version} {
		if counted.version < version-1 && t.log.hasCheckpoint(from) {
			s, err := t.stateAt(ctx, from)
			if err != nil {
				return commit, err
			}
			*counted = tally{state: s.clone()}
			for _, file := range s.files {
				counted.total.add(file, +1)
			}
		}
	}
	if counted.version == version-1 {
		added, removed := counted.advance(actions)
		commit.AddedRows, commit.RemovedRows = added.known(), removed.known()
	}
	if counted.version == version {
		commit.TotalRows = counted.total.known()
	}
	return commit, nil
}

func (l *listing) hasCheckpoint(version int64) bool {
	_, found := slices.BinarySearchFunc(l.checkpoints, version, func(c checkpoint, v int64) int { return cmp.Compare(c.version, v) })
	return found
}

// advance applies the next commit, and counts the rows that came and went.
func (s *tally) advance(actions []action) (added, removed rowCount) {
	before := map[string]*fileAction{}
	for _, a := range actions {
		for _, file := range []*fileAction{a.Add, a.Remove} {
			if file != nil {
				before[file.Path] = s.files[file.Path]
			}
		}
	}
	s.apply(actions)
	s.version++
	for path, old := range before {
		now := s.files[path]
		s.total.add(old, -1)
		s.total.add(now, +1)
		if old != nil && now != nil {
			deleted := now.DeletionVector.count() - old.DeletionVector.count()
			removed.rows += max(deleted, 0)
			added.rows += max(-deleted, 0)
		} else {
			removed.add(old, +1)
			added.add(now, +1)
		}
	}
	return added, removed
}

// rowCount sums the live rows of files, some of which may have no statistics.
type rowCount struct {
	rows, uncountedFiles int64
}

func (c *rowCount) add(file *fileAction, sign int64) {
	switch {
	case file == nil:
	case file.rows == snapshot.Unknown:
		c.uncountedFiles += sign
	default:
		c.rows += sign * (file.rows - file.DeletionVector.count())
	}
}

func (c *rowCount) known() *int64 {
	if c.uncountedFiles != 0 {
		return nil
	}
	rows := c.rows
	return &rows
}
