package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// State is where a migration stands. The root package documents the values.
type State string

// The states.
const (
	Applied    State = "applied"
	Pending    State = "pending"
	OutOfOrder State = "out_of_order"
	Edited     State = "edited"
	Missing    State = "missing"
	Running    State = "running"
	Unfinished State = "unfinished"
)

// Entry is one version, as the files and the history together describe it.
type Entry struct {
	Version     int
	Description string
	// File is empty if the file has gone.
	File      string
	Checksum  string
	State     State
	AppliedAt time.Time
	// Statement is the one that a migration reached, or will resume at, out of Statements.
	Statement, Statements int
	// Failure is the engine's message, if that statement failed.
	Failure string

	file File
	// left is the row that the migration left in the state table, if any.
	left state
}

// label names the migration in a message.
func (e Entry) label() string { return cmp.Or(e.File, fmt.Sprintf("migration %03d", e.Version)) }

// Status lists every version that has a file, has been applied or has been started. It changes nothing.
func Status(ctx context.Context, target Target, files []File) (entries []Entry, err error) {
	s, err := target.open(ctx, reading)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close(ctx)) }()
	return s.survey(ctx, files)
}

func (s *store) survey(ctx context.Context, files []File) ([]Entry, error) {
	// In this order, a migration that finishes between the two reads is seen as applied.
	states, err := s.readState(ctx)
	if err != nil {
		return nil, err
	}
	records, err := s.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	entries := pendingEntries(files)
	entry := func(version int) *Entry {
		i, found := slices.BinarySearchFunc(entries, version, func(e Entry, v int) int { return cmp.Compare(e.Version, v) })
		if !found {
			entries = slices.Insert(entries, i, Entry{Version: version, State: Missing})
		}
		return &entries[i]
	}
	latest := -1
	for version, row := range records {
		latest = max(latest, version)
		if err := s.describeApplied(ctx, entry(version), row); err != nil {
			return nil, err
		}
	}
	for i, e := range entries {
		if e.State == Pending && e.Version < latest {
			entries[i].State = OutOfOrder
		}
	}
	for _, row := range states {
		if _, finished := records[row.Version]; row.Phase != "" && !finished {
			s.describeStarted(entry(row.Version), row)
		}
	}
	return entries, nil
}

func pendingEntries(files []File) []Entry {
	var entries []Entry
	for _, file := range files {
		entries = append(entries, Entry{
			Version: file.Version, Description: file.Description, File: file.Name, Checksum: file.checksum(),
			State: Pending, file: file,
		})
	}
	return entries
}

func (s *store) describeApplied(ctx context.Context, e *Entry, row record) error {
	e.Description, e.Checksum, e.AppliedAt = cmp.Or(e.Description, row.description), row.checksum, row.appliedAt
	if e.State == Missing {
		return nil
	}
	unedited, err := s.unedited(ctx, e.file, row.checksum)
	if e.State = Edited; unedited {
		e.State = Applied
	}
	return err
}

func (s *store) describeStarted(e *Entry, row state) {
	e.left, e.Statement, e.Statements = row, row.Statement, row.Statements
	switch {
	case row.Phase == started && row.held:
		e.State = Running
	case row.Phase == resumable && e.stillResumable(s.dialect):
		e.State = Pending
	case row.Phase == failed:
		e.State, e.Failure = Unfinished, row.Detail
	default:
		e.State = Unfinished
	}
}

// stillResumable reports whether the statements to be skipped are those that the user vouched for.
func (e Entry) stillResumable(dialect *Dialect) bool {
	parsed, err := e.file.script(dialect)
	if err != nil {
		return false
	}
	_, _, err = parsed.resume(e.Statement)
	return err == nil && digestStatements(parsed.statements[:e.Statement-1]) == e.left.Detail
}
