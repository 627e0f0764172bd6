package run

import (
	"context"

	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

// Host is a backend that can also compare many tables. It pins them all, and each is then compared in a session of its own.
type Host interface {
	Backend

	// Tables lists a set of tables.
	Tables(context.Context, operand.Source) (operand.Set, error)
	// Inspect is Resolve, except that it leaves it to Fetch to pin the tables that only a copy can pin.
	Inspect(ctx context.Context, left, right operand.Source, opts Options) (snapshot.Pair, error)
	// Fetch makes those copies, from one snapshot of each database. A job that fails gets its error, and the rest go on.
	// For a program that is to be run later, it returns the statements that would make them.
	Fetch(ctx context.Context, jobs []*Job, opts Options) (script string, err error)

	// Session starts another session, which must be closed before the host is. It can be called from any goroutine.
	Session(context.Context) (Session, error)
	// Width is how many sessions are worth running at once.
	Width() int
}

// Session is a backend for one comparison among many.
type Session interface {
	Backend

	// Release frees what only the run of a program needed, and leaves what its result is read from.
	Release(context.Context, *planner.Program) error
	// Shelve makes a result cheap to keep while other tables are compared. It can still be read.
	Shelve(context.Context, *planner.Program) error
}

// Job is one of many comparisons, with its sides inspected.
type Job struct {
	Sides snapshot.Pair
	Opts  Options
	Err   error
}
