package run

import (
	"context"
	"slices"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/redact"
	"github.com/lakediff/lakediff/planner"
)

// Finding is a row of diff_findings.
type Finding struct {
	Kind, Path, Message, Detail string
	Count, Total                int64
	Estimate                    bool
	Flag, Segment               string
}

// findPatterns runs the steps that can find something. The comparison stands without them, so a failure is only a note.
func (r *Result) findPatterns(ctx context.Context) error {
	counts := planner.Counts{Added: r.Summary.Added, Removed: r.Summary.Removed, Columns: r.Compiled.ChangedCells}
	if len(r.Columns) > 0 {
		counts.InOneColumn = r.Columns[0].Count
	}
	steps := slices.DeleteFunc(slices.Clone(r.Compiled.Findings), func(step planner.FindingStep) bool { return !step.Needed(counts) })
	if done := len(r.steps()); len(steps) > 1 {
		r.opts.report(Progress{Step: "looking for patterns", Done: done, Total: done})
	}
	const failed = "there are no findings, because the search for them failed"
	switch err := r.readFindings(ctx, steps); {
	case err == nil:
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(r.opts.Mask) > 0: // The engine's message could quote a value.
		r.Notes = append(r.Notes, failed)
	default:
		r.Notes = append(r.Notes, failed+": "+redact.Text(fault.Cause(err)))
	}
	return nil
}

func (r *Result) readFindings(ctx context.Context, steps []planner.FindingStep) error {
	var filled []string
	for i, step := range steps {
		if step.From != nil && !slices.ContainsFunc(step.From, func(table string) bool { return slices.Contains(filled, table) }) {
			continue
		}
		r.expectOnlyDifferences(ctx, !step.ReadsSides)
		if err := r.backend.RunStep(ctx, step.Step); err != nil {
			return err
		}
		drawsOnIt := func(later planner.FindingStep) bool { return slices.Contains(later.From, step.Table.Name) }
		if step.Table == nil || !slices.ContainsFunc(steps[i+1:], drawsOnIt) {
			continue
		}
		if has, err := r.hasRows(ctx, step.Table.Name); err != nil {
			return err
		} else if has {
			filled = append(filled, step.Table.Name)
		}
	}
	r.expectOnlyDifferences(ctx, true)
	if len(steps) <= 1 {
		return nil
	}
	rows, err := r.query(ctx, "findings", NoLimit)
	for _, row := range rows {
		r.Findings = append(r.Findings, Finding{
			Kind: row.Text(0), Path: row.Text(1), Message: row.Text(2), Detail: row.Text(3),
			Count: row.Int(4), Total: row.Int(5), Estimate: row.Bool(6), Flag: row.Text(7), Segment: row.Text(8),
		})
	}
	return err
}

func (r *Result) hasRows(ctx context.Context, table string) (bool, error) {
	query, err := r.Compiled.HasRows(table)
	if err != nil {
		return false, err
	}
	rows, err := r.backend.Query(ctx, query)
	return len(rows) > 0, err
}
