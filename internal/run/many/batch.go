package many

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/internal/tablename"
)

var errNoTables = errors.New("neither side has a table")

// batch is the tables of one run.
type batch struct {
	host run.Host
	opts Options
	// tables are all that were found, and chosen those that are not left out.
	tables, chosen []*Table
	notes          []string
	// fetching is the part of a script that copies the tables of servers.
	fetching string
	// draft holds the exports until all are written. It is nil unless they are for this machine.
	draft *output.Draft
}

// work is what a run keeps about a table.
type work struct {
	// names are those that it has in the two sets.
	names []tablename.Name
	// layers are its options: those for all tables, and then as they are after each of its overrides.
	layers []layer
	// job is nil until it has been inspected.
	job   *run.Job
	notes []string
	// folder is the name of its export.
	folder string
	// belowEdit says that it is built from an edited table that was left out.
	belowEdit bool
}

// prepare does all that comes before the comparisons. Its errors are those of the whole run.
func prepare(ctx context.Context, host run.Host, left, right operand.Source, opts Options) (*batch, error) {
	b := &batch{host: host, opts: opts}
	if err := b.find(ctx, left, right); err != nil {
		return nil, err
	}
	if err := b.configure(); err != nil {
		return nil, err
	}
	if err := b.inspect(ctx); err != nil {
		return nil, err
	}
	if err := b.fit(ctx); err != nil {
		return nil, err
	}
	if err := b.judgeOneSided(); err != nil {
		return nil, err
	}
	return b, b.fetch(ctx)
}

func (b *batch) find(ctx context.Context, left, right operand.Source) error {
	lefts, err := list(ctx, b.host, side.Left, left)
	if err != nil {
		return err
	}
	rights, err := list(ctx, b.host, side.Right, right)
	if err != nil {
		return err
	}
	if b.opts.Discover != nil {
		var pairs []Pair
		if pairs, b.notes, err = b.opts.Discover(lefts.set, rights.set); err != nil {
			return err
		}
		b.opts.Pairs = slices.Concat(b.opts.Pairs, pairs)
	}
	if b.tables, err = pairUp(lefts, rights, b.opts); err != nil {
		return err
	}
	if len(b.tables) == 0 {
		return errNoTables
	}
	if err := choose(b.tables, b.opts.Tables); err != nil {
		return err
	}
	b.chosen = slices.DeleteFunc(slices.Clone(b.tables), func(t *Table) bool { return t.Skip })
	for _, t := range b.chosen {
		b.notes = append(b.notes, lefts.noteMissing(t, t.LeftName, t.Left)...)
		b.notes = append(b.notes, rights.noteMissing(t, t.RightName, t.Right)...)
	}

	// Tables that are not compared are inputs too.
	inputs := []string{left.Home(), right.Home()}
	for _, t := range b.tables {
		inputs = append(inputs, t.Left.Home(), t.Right.Home())
	}
	for _, target := range b.outputs() {
		if err := output.Guard(target, slices.Compact(slices.Sorted(slices.Values(inputs)))...); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) outputs() []string {
	if b.opts.Export == "" {
		return b.opts.Outputs
	}
	return append(slices.Clip(b.opts.Outputs), b.opts.Export)
}

func (t *Table) isPaired() bool { return isGiven(t.Left) && isGiven(t.Right) }

// pending lists the tables that are still to be compared.
func (b *batch) pending() []*Table {
	return slices.DeleteFunc(slices.Clone(b.chosen), func(t *Table) bool { return t.Err != nil || !t.isPaired() })
}

func (b *batch) report(step string, done, total int) {
	if b.opts.Progress != nil {
		b.opts.Progress(run.Progress{Step: step, Done: done, Total: total})
	}
}

// inspect pins every table before any rows are compared.
func (b *batch) inspect(ctx context.Context) error {
	pending := b.pending()
	for i, t := range pending {
		b.report(fmt.Sprintf("opening table %d of %d, %s", i+1, len(pending), t.Name), 0, len(pending))
		if t.Err = b.open(ctx, t); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, target := range b.outputs() {
			if t.Err != nil {
				break
			}
			if err := run.GuardOutput(t.job.Sides, target); err != nil {
				return err
			}
		}
	}
	return nil
}

// open takes a table that one side lacks for both, which shows its columns.
func (b *batch) open(ctx context.Context, t *Table) error {
	left, right := t.Left, t.Right
	if !isGiven(left) {
		left = right
	} else if !isGiven(right) {
		right = left
	}
	opts := t.options()
	opts.Outputs, opts.Progress = nil, nil
	if len(opts.Key) == 0 {
		opts.Key = t.Key
	}
	sides, err := b.host.Inspect(ctx, left, right, opts)
	if err == nil {
		t.job = &run.Job{Sides: sides, Opts: opts}
	}
	return err
}

func (b *batch) fetch(ctx context.Context) (err error) {
	pending := b.pending()
	jobs := make([]*run.Job, len(pending))
	for i, t := range pending {
		jobs[i] = t.job
	}
	b.fetching, err = b.host.Fetch(ctx, jobs, b.opts.Options)
	for _, t := range pending {
		t.Err = t.job.Err
	}
	return err
}
