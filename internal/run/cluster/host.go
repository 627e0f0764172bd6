package cluster

import (
	"context"

	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

var _ run.Host = (*Backend)(nil)

// Width implements run.Host. A few sessions hide the time that each waits for the server to plan.
func (*Backend) Width() int { return 4 }

// Inspect implements run.Host.
func (b *Backend) Inspect(ctx context.Context, left, right operand.Source, opts run.Options) (snapshot.Pair, error) {
	return b.Resolve(ctx, left, right, opts)
}

// Inspect implements run.Host.
func (p Printer) Inspect(ctx context.Context, left, right operand.Source, opts run.Options) (snapshot.Pair, error) {
	return p.Resolve(ctx, left, right, opts)
}

// Fetch implements run.Host. Spark reads no source that has to be copied.
func (*Backend) Fetch(context.Context, []*run.Job, run.Options) (string, error) { return "", nil }

// Session implements run.Host.
func (b *Backend) Session(ctx context.Context) (run.Session, error) {
	session, err := Open(ctx, b.config)
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Release implements run.Session. The server holds only the differences.
func (*Backend) Release(context.Context, *planner.Program) error { return nil }

// Shelve implements run.Session. The server spills what it holds.
func (*Backend) Shelve(context.Context, *planner.Program) error { return nil }
