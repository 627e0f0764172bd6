package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/planner"
)

// countInterval is how often the rows that have been fetched are counted, for a progress display.
const countInterval = 200 * time.Millisecond

// patience is how long a further connection may take to join a snapshot. A pooler that has none to spare does not refuse
// it, but keeps it waiting until the first one is done.
const patience = 3 * time.Second

// fetcher runs a transaction in a session that does nothing else meanwhile.
type fetcher struct {
	*duckdb.Conn
	planner.Transaction
}

// fetched is the outcome of one of a fetcher's reads.
type fetched struct {
	by  *fetcher
	err error
}

// fetch takes all the snapshots, and then reads in all the transactions at once. The first runs in the given session.
// With an error it returns the copy at fault, if there is one.
func fetch(ctx context.Context, conn *duckdb.Conn, transactions []planner.Transaction, report func(run.Progress)) (_ *planner.Copy, err error) {
	var leaving sync.WaitGroup
	defer leaving.Wait() // Last, since those who leave may be waiting for the transactions to end.
	fetchers := []*fetcher{{conn, transactions[0]}}
	defer func() {
		for _, f := range fetchers {
			if err != nil {
				rollBack(ctx, f.Conn)
			}
			if f.Conn != conn {
				err = errors.Join(err, f.Close())
			}
		}
		_, restored := conn.Probe(context.WithoutCancel(ctx), "workers_too", nil)
		err = errors.Join(err, restored)
	}()
	for _, t := range transactions[1:] {
		session, err := conn.Beside(ctx)
		if err != nil {
			return nil, err
		}
		fetchers = append(fetchers, &fetcher{session, t})
	}
	if _, err := conn.Probe(ctx, "callers_only", nil); err != nil {
		return nil, err
	}
	meter := &meter{conn: conn, report: report, total: 1}
	if err := meter.start(ctx, transactions[0].Hold[0].Title); err != nil {
		return nil, err
	}
	for _, f := range fetchers {
		if failed, err := f.hold(ctx); err != nil {
			return failed, err
		}
	}
	for _, leader := range slices.Clone(fetchers) {
		followers, err := leader.recruit(ctx, &leaving)
		if fetchers = append(fetchers, followers...); err != nil {
			return leader.Read[0].Copy, err
		}
	}
	if failed, err := readAll(ctx, fetchers, meter); err != nil {
		return failed, err
	}
	meter.tell(ctx, transactions[0].End.Title)
	for _, f := range fetchers {
		if err := f.Exec(ctx, f.End.SQL); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (f *fetcher) hold(ctx context.Context) (*planner.Copy, error) {
	for _, step := range f.Hold {
		if err := f.Exec(ctx, step.SQL); err != nil {
			return step.Copy, err
		}
	}
	return nil, nil
}

// recruit starts the transaction's followers, until one is refused or kept waiting. That one leaves as soon as it can,
// and this fetcher takes over the reads that remain.
func (f *fetcher) recruit(ctx context.Context, leaving *sync.WaitGroup) (followers []*fetcher, err error) {
	if len(f.Followers) == 0 {
		return nil, nil
	}
	exported, err := f.Probe(ctx, "server_export_snapshot", f.Read[0].Copy.Server)
	if err != nil {
		return nil, err
	}
	for _, t := range f.Followers {
		session, err := f.Beside(ctx)
		if err != nil {
			return followers, err
		}
		follower := &fetcher{session, t}
		if !follower.joinsInTime(ctx, exported[0].Text(0), leaving) {
			break
		}
		followers = append(followers, follower)
	}
	for _, t := range f.Followers[len(followers):] {
		f.Read = append(f.Read, t.Read...)
	}
	return followers, nil
}

// joinsInTime begins the transaction with another's snapshot. Failing that, it has the session closed.
func (f *fetcher) joinsInTime(ctx context.Context, snapshot string, leaving *sync.WaitGroup) bool {
	joined := make(chan error, 1)
	go func() {
		defer close(joined)
		_, err := f.Probe(ctx, "server_import_snapshot", map[string]any{"Server": f.Read[0].Copy.Server, "Snapshot": snapshot, "Read": f.Read})
		if err == nil {
			_, err = f.hold(ctx)
		}
		joined <- err
	}()
	select {
	case err := <-joined:
		if err == nil {
			return true
		}
	case <-time.After(patience):
	}
	leaving.Go(func() {
		<-joined
		rollBack(ctx, f.Conn)
		_ = f.Close() // It has read nothing.
	})
	return false
}

// readAll takes each fetcher through its reads. The first failure stops the others.
func readAll(ctx context.Context, fetchers []*fetcher, meter *meter) (*planner.Copy, error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	ended := make(chan fetched, len(fetchers))
	start := func(f *fetcher) {
		step := f.Read[0]
		meter.tell(ctx, step.Title)
		running.Go(func() { ended <- fetched{f, f.Exec(ctx, step.SQL)} })
	}
	for _, f := range fetchers {
		meter.total += len(f.Read)
	}
	for _, f := range fetchers {
		start(f)
	}
	for busy := slices.Clone(fetchers); len(busy) > 0; {
		select {
		case <-time.After(countInterval):
			meter.tell(ctx, busy[0].Read[0].Title)
		case read := <-ended:
			f := read.by
			if read.err != nil {
				return f.Read[0].Copy, read.err
			}
			if meter.done, f.Read = meter.done+1, f.Read[1:]; len(f.Read) > 0 {
				start(f)
			} else {
				busy = slices.DeleteFunc(busy, func(other *fetcher) bool { return other == f })
			}
		}
	}
	return nil, nil
}

// rollBack is not left to the closing of the engine, which would end the process if the connection is lost.
func rollBack(ctx context.Context, conn *duckdb.Conn) {
	_, _ = conn.Probe(context.WithoutCancel(ctx), "server_rollback", nil)
}

// meter tells how many reads are done, and how many rows have come from servers so far.
type meter struct {
	conn        *duckdb.Conn
	report      func(run.Progress)
	done, total int
}

func (m *meter) start(ctx context.Context, step string) error {
	if m.report == nil {
		return nil
	}
	_, err := m.conn.Probe(ctx, "fetched_counter", nil)
	m.tell(ctx, step)
	return err
}

func (m *meter) tell(ctx context.Context, step string) {
	if m.report == nil {
		return
	}
	if rows := m.conn.Peek(ctx, "fetched_count"); rows > 0 {
		step += fmt.Sprintf(", %d rows fetched", rows)
	}
	m.report(run.Progress{Step: step, Done: m.done, Total: m.total})
}
