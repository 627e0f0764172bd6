package many

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/gate"
	"github.com/lakediff/lakediff/internal/run"
)

func (b *batch) compareAndExport(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, b.discardExports()) }()
	if err := b.placeExports(); err != nil {
		return err
	}
	if err := b.compareAll(ctx); err != nil {
		return err
	}
	return b.publishExports()
}

// compareAll runs several tables at a time. One that ran out of memory among others is then tried alone.
func (b *batch) compareAll(ctx context.Context) error {
	pending := b.pending()
	if len(pending) == 0 {
		return nil
	}
	// What keeps one session from starting keeps them all.
	trial, err := b.host.Session(ctx)
	if err != nil {
		return err
	}
	pending[0].Session = trial

	waiting := make(chan *Table, len(pending))
	for _, t := range pending {
		waiting <- t
	}
	close(waiting)
	var workers sync.WaitGroup
	var counting sync.Mutex
	done := 0
	for range b.host.Width() {
		workers.Go(func() {
			for t := range waiting {
				counting.Lock()
				b.report(fmt.Sprintf("%d of %d tables, comparing %s", done, len(pending), t.Name), done, len(pending))
				counting.Unlock()
				b.attempt(ctx, t)
				counting.Lock()
				done++
				counting.Unlock()
			}
		})
	}
	workers.Wait()
	for _, t := range pending {
		if errors.Is(t.Err, engine.ErrOutOfMemory) && b.host.Width() > 1 && len(pending) > 1 {
			b.report("comparing "+t.Name+" again, with all the memory", done-1, len(pending))
			b.attempt(ctx, t)
		}
	}
	return context.Cause(ctx)
}

func (b *batch) attempt(ctx context.Context, t *Table) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Err = fmt.Errorf("internal error: %v; this is a bug in lakediff, so please report it", cause)
		}
		if t.Err != nil {
			t.Result, t.Err = nil, errors.Join(t.Err, t.endSession())
		}
	}()
	if t.Err = context.Cause(ctx); t.Err == nil {
		t.Err = b.compare(ctx, t)
	}
}

// compare keeps the table's session only if there are rows in it to be read.
func (b *batch) compare(ctx context.Context, t *Table) (err error) {
	if t.Session == nil {
		if t.Session, err = b.host.Session(ctx); err != nil {
			return err
		}
	}
	program, err := t.plan(ctx, t.Session)
	if err != nil {
		return err
	}
	if t.Result, err = program.Run(ctx); err != nil {
		return err
	}
	if b.opts.Export != "" {
		if err := b.export(ctx, t); err != nil {
			return err
		}
	}
	if err := t.Session.Release(ctx, program.Compiled); err != nil {
		return err
	}
	if s := t.Result.Summary; s.Added+s.Removed+s.Changed == 0 {
		return t.endSession()
	}
	return t.Session.Shelve(ctx, program.Compiled)
}

// plan falls back on no key if none can be inferred, since many tables have repeated rows.
func (t *Table) plan(ctx context.Context, backend run.Backend) (*run.Program, error) {
	opts, sides := t.job.Opts, t.job.Sides
	sides.Right.Notes, t.notes = slices.Concat(sides.Right.Notes, t.notes), nil
	program, err := run.PlanPinned(ctx, backend, sides, opts)
	if errors.Is(err, run.ErrNoKeyFound) {
		note := "no key was found, so whole rows are compared"
		if len(opts.Tolerances) > 0 {
			note += ", with no tolerance"
		}
		opts.InferKey, opts.Tolerances, sides.Right.Notes = false, nil, append(sides.Right.Notes, note)
		program, err = run.PlanPinned(ctx, backend, sides, opts)
	}
	if err != nil {
		return nil, err
	}
	return program, program.Accept(opts.Accept)
}

func (t *Table) endSession() error {
	session := t.Session
	if t.Session = nil; session == nil {
		return nil
	}
	return session.Close()
}

// judgeOneSided gives the tables that one side lacks their status. A limit counts the tables that its rule is given for.
func (b *batch) judgeOneSided() error {
	covered := map[string][]*Table{}
	var compared int64
	for _, t := range b.chosen {
		if isGiven(t.Left) {
			compared++
		}
		switch {
		case t.Err != nil || t.isPaired():
			continue
		case isGiven(t.Right):
			t.Status = Added
		default:
			t.Status = Removed
		}
		rules, err := gate.ParseAll(t.options().Accept)
		if err != nil {
			return err
		}
		for _, rule := range rules {
			if rule.Subject == gate.Table && rule.Name == string(t.Status) && !slices.Contains(covered[rule.Text], t) {
				covered[rule.Text], t.Passed = append(covered[rule.Text], t), true
			}
		}
	}
	for text, tables := range covered {
		rule, _ := gate.Parse(text)
		if limit := rule.Limit(compared); limit != nil && int64(len(tables)) > *limit {
			for _, t := range tables {
				t.Passed = false
			}
		}
	}
	return nil
}

func (t *Table) judge() {
	switch {
	case t.Err != nil:
		t.Status = Failed
	case t.Result == nil:
	case t.Result.Summary.IsZero():
		t.Status, t.Passed = Same, true
	case t.Result.Passed():
		t.Status, t.Passed = Accepted, true
	default:
		t.Status = Different
	}
}
