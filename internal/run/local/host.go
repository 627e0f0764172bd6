package local

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
	"github.com/lakediff/lakediff/sql"
)

var _ run.Host = (*Backend)(nil)

// maxWidth bounds the tables that share the memory. Each can use all the threads.
const maxWidth = 8

// Width implements run.Host.
func (b *Backend) Width() int { return min(cmp.Or(b.engine.Threads, runtime.GOMAXPROCS(0)), maxWidth) }

// Inspect implements run.Host.
func (b *Backend) Inspect(ctx context.Context, left, right operand.Source, opts run.Options) (snapshot.Pair, error) {
	return run.Resolve(ctx, b.Resolver, left, right, opts)
}

// Session implements run.Host. Files are still looked at through the host's store, which holds the credentials.
func (b *Backend) Session(ctx context.Context) (run.Session, error) {
	conn, err := b.Conn.Session(ctx)
	if err != nil {
		return nil, err
	}
	session := over(conn, b.network)
	session.store, session.session, session.shelf = b.store, b.session, b.shelf
	return session, nil
}

// Release implements run.Session.
func (b *Backend) Release(ctx context.Context, program *planner.Program) error {
	tables := program.WorkingTables()
	if len(tables) == 0 {
		return nil
	}
	_, err := b.Probe(ctx, "drop_tables", tables)
	return err
}

// Fetch implements run.Host.
func (b *Backend) Fetch(ctx context.Context, jobs []*run.Job, opts run.Options) (script string, err error) {
	owners := map[*planner.Copy]*run.Job{}
	var copies []*planner.Copy
	for i, job := range jobs {
		if !b.readyForCopying(ctx, job.Sides, job.Opts, i+1) {
			continue
		}
		var own []*planner.Copy
		own, job.Err = b.planCopies(ctx, job.Sides, job.Opts)
		for _, copied := range own {
			owners[copied], copies = job, append(copies, copied)
		}
	}
	if !opts.ForLater || slices.ContainsFunc(jobs, func(job *run.Job) bool { return job.Opts.InferKey }) {
		if copies, err = b.copyAll(ctx, copies, owners, opts); err != nil {
			return "", err
		}
	}
	if !opts.ForLater {
		return "", nil
	}
	return planner.CopyScript(copies, os.Getenv(duckdb.ExtensionDirVariable), sql.DuckDB)
}

// copyAll returns the copies that it has made. A failure ends the transaction, so the others are then made again, from a
// new snapshot. Those that would fail at once are found first, so that they do not each cost a new start.
func (b *Backend) copyAll(ctx context.Context, copies []*planner.Copy, owners map[*planner.Copy]*run.Job, opts run.Options) ([]*planner.Copy, error) {
	for tried := false; ; tried = true {
		copies = slices.DeleteFunc(copies, func(c *planner.Copy) bool { return owners[c].Err != nil })
		failed, err := b.runCopies(ctx, copies, opts)
		if failed == nil || ctx.Err() != nil {
			return copies, cmp.Or(context.Cause(ctx), b.blameCopy(nil, err, opts))
		}
		owners[failed].Err = b.blameCopy(failed, err, owners[failed].Opts)
		for _, c := range copies {
			if job := owners[c]; !tried && job.Err == nil {
				job.Err = b.blameCopy(c, b.tryCopy(ctx, c), job.Opts)
			}
		}
	}
}

// tryCopy takes only the first steps of a copy. They need their transaction: without one, the MySQL extension crashes.
func (b *Backend) tryCopy(ctx context.Context, c *planner.Copy) error {
	statement, err := sql.DuckDB.Render("try_copy", c)
	if err != nil {
		return err
	}
	defer rollBack(ctx, b.Conn)
	return b.Exec(ctx, statement)
}
