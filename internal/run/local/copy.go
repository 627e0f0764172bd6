package local

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/server"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
	"github.com/lakediff/lakediff/sql"
)

// pinByCopying fetches what the comparison reads from servers, whose tables have no versions to be pinned to.
func (b *Backend) pinByCopying(ctx context.Context, sides snapshot.Pair, opts run.Options) error {
	if !b.readyForCopying(ctx, sides, opts, 0) || opts.ForLater && !opts.InferKey {
		return nil
	}
	copies, err := b.planCopies(ctx, sides, opts)
	if err != nil {
		return err
	}
	failed, err := b.runCopies(ctx, copies, opts)
	return b.blameCopy(failed, err, opts)
}

// readyForCopying reports whether anything is read from a server, and prepares those tables if so.
func (b *Backend) readyForCopying(ctx context.Context, sides snapshot.Pair, opts run.Options, job int) (some bool) {
	for _, input := range snapshot.InputsOf(sides.Left, sides.Right) {
		if rows := input.Traits().Server; rows != nil {
			some, rows.Shared, rows.Job = true, !opts.ForLater, job
		}
	}
	tables := slices.DeleteFunc([]*snapshot.Snapshot{sides.Left, sides.Right}, func(s *snapshot.Snapshot) bool { return s.Traits().Server == nil })
	if len(tables) == 0 {
		return some
	}
	filter := server.ParseFilter(ctx, b.Conn, opts.Where)
	for _, table := range tables {
		rows := table.Traits().Server
		rows.Filter, rows.Shared, rows.Job = filter, !opts.ForLater, job
		if opts.ForLater {
			// A script cannot look at the values first. It is ready for the misfits that real tables have, and stops at others.
			table.Widen(func(c snapshot.ServerColumn) bool {
				return opts.FullScan || c.Misfits == snapshot.Unparsed && !c.IsArray()
			})
		}
	}
	return true
}

func (b *Backend) planCopies(ctx context.Context, sides snapshot.Pair, opts run.Options) ([]*planner.Copy, error) {
	if opts.InferKey {
		// The key is looked for in the copies, and a tolerance is refused until there is one.
		opts.InferKey, opts.Tolerances = false, nil
	}
	comparison, err := run.Align(ctx, b, sides, opts)
	if err != nil {
		return nil, err
	}
	if err := b.checkFilterNames(ctx, comparison); err != nil {
		return nil, err
	}
	return planner.CopiesOf(comparison, sql.DuckDB)
}

// checkFilterNames finds a mistyped filter now, since the server would otherwise send its whole table first.
// Any other failure may be due to the types in this trial, and is left to the program.
func (b *Backend) checkFilterNames(ctx context.Context, c *planner.Comparison) error {
	// A syntax error could quote a masked value.
	if c.Options.Where == "" || len(c.Options.Mask) > 0 {
		return nil
	}
	_, err := b.Probe(ctx, "filter_names", c)
	if err != nil && (strings.Contains(err.Error(), "Referenced column") || strings.Contains(err.Error(), "syntax error")) {
		return fault.Errorf("%s: %w", option.Where, err)
	}
	return nil
}

// runCopies makes the copies, and chooses the types to compare them in. With an error it returns the copy at fault, if there is one.
func (b *Backend) runCopies(ctx context.Context, copies []*planner.Copy, opts run.Options) (*planner.Copy, error) {
	transactions, err := planner.Transactions(copies, b.Width(), opts.Progress != nil, sql.DuckDB)
	if err != nil || len(copies) == 0 {
		return nil, err
	}
	if failed, err := fetch(ctx, b.Conn, transactions, opts.Progress); err != nil {
		return failed, err
	}
	for _, copied := range copies {
		if err := b.widenForMisfits(ctx, copied); err != nil {
			return copied, err
		}
	}
	return nil, nil
}

func (b *Backend) widenForMisfits(ctx context.Context, copied *planner.Copy) error {
	if copied.Side == "" {
		return nil // A query has been bound to the types of its inputs.
	}
	query, err := sql.DuckDB.Render("query_misfits", copied)
	if err != nil {
		return err
	}
	counts, err := b.Query(ctx, query)
	if err != nil {
		return err
	}
	copied.CopiedTo, copied.Count = copied.Relation(), counts[0].Int(0)
	copied.Of.Widen(func(column snapshot.ServerColumn) bool {
		at := slices.IndexFunc(copied.Columns, func(c planner.CopiedColumn) bool { return c.Name == column.Name })
		return at >= 0 && counts[0].Int(1+at) > 0
	})
	return nil
}

func (b *Backend) blameCopy(copied *planner.Copy, err error, opts run.Options) error {
	if err == nil {
		return nil
	}
	err = server.Explain(err)
	if words, _ := b.Quoted(err); words != "" && len(opts.Mask) > 0 {
		err = fault.Errorf("the rows could not be read").Advise("the server's message could quote a value, so leave out %s to see it", option.Mask)
	}
	if copied == nil {
		return err
	}
	if err = fmt.Errorf("%s: %w", copied.Operand, err); copied.Side != "" {
		return copied.Side.Blame(err)
	}
	return err
}
