package lakediff

import (
	"cmp"
	"context"
	"errors"

	"github.com/lakediff/lakediff/internal/gate"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
	"github.com/lakediff/lakediff/sql"
)

// plan resolves the operands, probes their files and compiles the program. ForLater is for one that is printed.
func plan(ctx context.Context, left, right Source, opts Options, forLater bool) (*Program, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if err := opts.checkDialect(forLater); err != nil {
		return nil, err
	}
	rules, err := gate.ParseAll(opts.Accept)
	if err != nil {
		return nil, err
	}
	s, err := openSession(ctx, opts.Engine)
	if err != nil {
		return nil, err
	}
	compiled, err := s.compile(ctx, left, right, opts, forLater)
	if err == nil {
		rules, err = resolveRules(rules, compiled.Comparison)
	} else if opts.InferKey && len(opts.Mask) > 0 { // The search for a key reads rows.
		err = withoutValues(err, "")
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return &Program{session: s, compiled: compiled, progress: opts.Progress, rules: rules}, nil
}

func (s *session) compile(ctx context.Context, left, right Source, opts Options, forLater bool) (*planner.Program, error) {
	l, r, err := s.resolvePair(ctx, left, right, opts)
	if err == nil && opts.Dialect == DialectSpark && s.server == nil {
		l, r, err = s.servePair(ctx, l, r)
	}
	if err != nil {
		return nil, err
	}
	return s.compilePinned(ctx, l, r, opts, forLater)
}

func (s *session) compilePinned(ctx context.Context, l, r *snapshot.Snapshot, opts Options, forLater bool) (*planner.Program, error) {
	var compiled *planner.Program
	comparison, err := s.align(ctx, l, r, opts)
	if err == nil {
		compiled, err = s.compileAligned(ctx, comparison, opts, forLater)
	}
	// Planning reads the files too, so one that has changed since it was pinned explains a failure.
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(checkUnchanged(l, r), err)
	}
	return compiled, err
}

func (s *session) compileAligned(ctx context.Context, comparison *planner.Comparison, opts Options, forLater bool) (*planner.Program, error) {
	if s.server != nil || opts.Dialect == DialectSpark {
		return compileForSpark(comparison, forLater)
	}
	facts, err := s.probe(ctx, comparison, opts, forLater)
	if err != nil {
		return nil, err
	}
	return planner.Compile(comparison, facts, sql.DuckDB)
}
