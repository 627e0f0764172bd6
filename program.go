package lakediff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/adapters/parquet"
	"github.com/lakediff/lakediff/internal/gate"
	"github.com/lakediff/lakediff/planner"
)

// Program is a comparison of pinned sources that is ready to run.
type Program struct {
	// session is nil once the program is closed, or has handed it to a result.
	session  *session
	compiled *planner.Program
	progress func(Progress)
	rules    []gate.Rule
}

// SQL is the program as a script. For one that is meant to be run later, use [Explain].
// Where it could spell out masked values, it is only a comment that says so.
func (p *Program) SQL() string { return p.compiled.MaskedScript() }

// Close frees a program that was not run. It does nothing after Run.
func (p *Program) Close() error {
	s := p.session
	if p.session = nil; s == nil {
		return nil
	}
	return s.close()
}

// Run compares the sources, once. The result takes over the engine, so close that.
func (p *Program) Run(ctx context.Context) (*Result, error) {
	if p.session == nil {
		return nil, errors.New("the program has been run or closed; plan it again")
	}
	err := p.runSteps(ctx)
	// A file that changed meanwhile explains any failure, and spoils any answer.
	if ctx.Err() == nil {
		err = cmp.Or(checkUnchanged(p.compiled.Snapshot(planner.Left), p.compiled.Snapshot(planner.Right)), err)
	}
	var result *Result
	if err == nil {
		result, err = readResult(ctx, p.session, p.compiled)
	}
	if err == nil {
		err = errors.Join(result.explain(ctx, p.progress), result.judge(ctx, p.rules))
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.session = nil
	return result, nil
}

func (p *Program) runSteps(ctx context.Context) error {
	for i, step := range p.compiled.Steps {
		if step.Role == planner.RoleAccess {
			continue
		}
		if p.progress != nil {
			p.progress(Progress{Step: step.Title, Done: i, Total: len(p.compiled.Steps)})
		}
		if err := p.session.runner.Exec(ctx, step.SQL); err != nil {
			if err = p.explainFailure(ctx, step, err); len(p.compiled.Options.Mask) > 0 {
				return withoutValues(err, p.compiled.Script())
			}
			return err
		}
	}
	return nil
}

// explainFailure turns the engine's message into one that names the side, and the file or option at fault.
func (p *Program) explainFailure(ctx context.Context, step planner.Step, err error) error {
	var failure *duckdb.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case p.session.server != nil:
		return p.explainSparkFailure(step, err)
	case step.Role == planner.RoleKeyCheck:
		return fmt.Errorf("%w; %w", err, ErrRepeatedKey)
	case errors.As(err, &failure) && failure.Advice != "":
		return fmt.Errorf("while %s: %w", step.Title, err)
	case step.Role == planner.RoleSource && p.compiled.Options.Where != "" && !parquet.IsMissing(err):
		return fmt.Errorf("%s side: --where: %w", step.Side, err)
	}
	scan := p.compiled.Scan
	for i, pieces := range [][]planner.Piece{scan.Left, slices.Concat(scan.Right, scan.Consulted)} {
		if step.Role == planner.RoleSource && step.Side != sides[i] {
			continue
		}
		// An extension opens the files and their deletes itself. Opening them here gives the better message.
		if p.compiled.Extension[sides[i]] {
			if cause := p.session.probeSide(ctx, p.compiled.Comparison, sides[i], p.compiled.Facts); cause != nil {
				return fmt.Errorf("%s side: %w", sides[i], cause)
			}
		}
		if cause := parquet.Diagnose(ctx, p.session.store, pathsOf(pieces)); cause != nil {
			return fmt.Errorf("%s side: %w", sides[i], cause)
		}
	}
	if p.compiled.Options.Where != "" && strings.Contains(err.Error(), "convert") {
		return fmt.Errorf("--where: %w", err)
	}
	return fmt.Errorf("while %s: %w", step.Title, err)
}
