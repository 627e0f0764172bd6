package delta

import (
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
	versions := slices.Sorted(maps.Keys(t.log.commits))
	commits, err := t.readCommits(ctx, versions)
	if err != nil {
		return nil, err
	}
	history := make([]snapshot.Commit, len(versions))
	current, total := newState(-1), rowCount{}
	for i, version := range versions {
		commit := &history[len(versions)-1-i]
		commit.Version = strconv.FormatInt(version, 10)
		if version > 0 {
			commit.Parent = strconv.FormatInt(version-1, 10)
		}
		commit.Time, commit.Operation = t.commitTime(version, commits[i]), infoOf(commits[i]).Operation

		switch {
		case current.version == version-1:
			added, removed := advance(current, commits[i], &total)
			commit.AddedRows, commit.RemovedRows, commit.TotalRows = added.known(), removed.known(), total.known()
		case t.log.hasCheckpoint(version): // Earlier commits are gone, and counting starts again here.
			s, err := t.stateAt(ctx, version)
			if err != nil {
				return nil, err
			}
			current, total = s.clone(), rowCount{}
			for _, file := range current.files {
				total.add(file, +1)
			}
			commit.TotalRows = total.known()
		}
	}
	return history, nil
}

func (l *listing) hasCheckpoint(version int64) bool {
	return slices.ContainsFunc(l.checkpoints, func(c checkpoint) bool { return c.version == version })
}

// advance applies the next commit to a state and to its total, and counts the rows that came and went.
func advance(s *state, actions []action, total *rowCount) (added, removed rowCount) {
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
		total.add(old, -1)
		total.add(now, +1)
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
