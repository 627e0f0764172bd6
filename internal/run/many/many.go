// Package many compares two sets of tables: it pairs them, fits the options to each pair, and runs several at once in
// the sessions of one engine.
package many

import (
	"context"
	"errors"

	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/run"
)

// Options say which tables to compare, and how.
type Options struct {
	// Options are those for every table.
	run.Options

	Tables []string
	Pairs  []Pair
	// Discover, if set, gives more pairs once both sides are listed, and notes about them. No others pair up by name.
	Discover func(left, right operand.Set) (pairs []Pair, notes []string, err error)
	// Overrides are the names or patterns of the tables that have options of their own.
	Overrides []string
	// groups has the names of the pairs for each pattern that Group has made.
	groups map[string][]string
	// Configure applies some of the overrides, given by their places, and returns the options as they are after each.
	Configure func(overrides []int, left, right *operand.Source) ([]run.Options, error)
	// Export is a folder, which is on this machine if ExportsHere is set.
	Export      string
	ExportsHere bool
}

// Pair starts with the fields of the public type, where they are documented. The rest come from a dbt project.
type Pair struct {
	Name                string
	LeftName, RightName string
	Left, Right         operand.Source

	// Key is taken if the options give none that both sides have. It comes before a key that the tables declare.
	Key []string
	// Upstream names the pairs that this one is built from, and Edited says that its own definition has changed.
	Upstream []string
	Edited   bool
	// Skip leaves the pair out, unless Options.Tables chooses it. The lineage still passes through it.
	Skip bool
	// Problem is the error that the pair has if it is chosen.
	Problem error
}

// Status is the outcome for one table.
type Status string

// The statuses.
const (
	Same      Status = "same"
	Accepted  Status = "accepted"
	Different Status = "different"
	Added     Status = "added"
	Removed   Status = "removed"
	Failed    Status = "error"
)

// Table is one line of the outcome.
type Table struct {
	Pair
	Status Status
	Passed bool
	Err    error
	Origin Origin
	// Result is nil unless the table was compared. Session is nil unless it has rows that differ.
	Result  *run.Result
	Session run.Session

	work
}

// Outcome is that of a whole run.
type Outcome struct {
	Tables  []*Table
	LeftOut int
	Notes   []string
}

// Close ends the sessions that hold the differences.
func (o *Outcome) Close() (err error) {
	for _, t := range o.Tables {
		err = errors.Join(err, t.endSession())
	}
	return err
}

// Diff compares the tables. The host stays the caller's to close, after the outcome.
func Diff(ctx context.Context, host run.Host, left, right operand.Source, opts Options) (*Outcome, error) {
	if err := checkExport(opts.Export); err != nil {
		return nil, err
	}
	b, err := prepare(ctx, host, left, right, opts)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Tables: b.chosen, LeftOut: len(b.tables) - len(b.chosen), Notes: b.notes}
	if err := b.compareAndExport(ctx); err != nil {
		return nil, errors.Join(err, outcome.Close())
	}
	for _, t := range b.chosen {
		t.judge()
	}
	markOrigins(b.tables)
	return outcome, nil
}
