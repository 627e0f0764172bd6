// Package local is the backend that runs on the embedded DuckDB, and reads files and tables from this machine.
package local

import (
	"context"
	"errors"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/adapters/ducklake"
	"github.com/lakediff/lakediff/adapters/query"
	"github.com/lakediff/lakediff/adapters/server"
	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/internal/sqltext"
	"github.com/lakediff/lakediff/planner"
	"github.com/lakediff/lakediff/sql"
)

// Backend implements run.Backend.
type Backend struct {
	*duckdb.Conn
	*operand.Resolver
	store   *storage.Store
	network duckdb.Network
	// session is nil if no SQL of the user's has run.
	session *usersSession
	engine  run.Engine
	sifter  sifter
	// shelf is shared by a host and its sessions.
	shelf *shelf
}

var _ run.Backend = (*Backend)(nil)

// Connect opens a database file, or with no name one in memory, and runs nothing in it.
func Connect(ctx context.Context, engine run.Engine, database string, readOnly bool) (*duckdb.Conn, error) {
	return duckdb.Open(ctx, duckdb.Config{
		Database: database, ReadOnly: readOnly, MemoryLimit: engine.MemoryLimit, Threads: engine.Threads, TempDir: engine.TempDir,
	})
}

// Open starts an engine, and runs the user's own set-up in it.
func Open(ctx context.Context, engine run.Engine) (*Backend, error) {
	conn, err := Connect(ctx, engine, "", false)
	if err != nil {
		return nil, err
	}
	network := duckdb.Network{Offline: engine.Offline, Notify: engine.Notify}
	if network.IsOffline() {
		if _, err := conn.Probe(ctx, "go_offline", nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	b := over(conn, network)
	b.engine = engine
	if strings.TrimSpace(engine.Init) != "" {
		b.session = &usersSession{}
		if err = conn.Init(ctx, engine.Init); err == nil {
			b.session.undone, err = conn.MakeExact(ctx)
		}
		if err != nil {
			return nil, errors.Join(fault.Errorf("%s: %w", option.Init, err), conn.Close())
		}
	}
	return b, nil
}

func over(conn *duckdb.Conn, network duckdb.Network) *Backend {
	store := storage.New(conn, network)
	finder := &operand.Local{Conn: conn, Store: store, Databases: server.NewDatabases(conn, network)}
	finder.Files = &query.Databases{Conn: conn}
	finder.Lakes = &ducklake.Lakes{Conn: conn, Network: network, Store: store, Databases: finder.Databases}
	return &Backend{Conn: conn, Resolver: operand.NewResolver(finder), store: store, network: network, sifter: newSifter(), shelf: &shelf{}}
}

// Resolve implements run.Backend.
func (b *Backend) Resolve(ctx context.Context, left, right operand.Source, opts run.Options) (snapshot.Pair, error) {
	sides, err := run.Resolve(ctx, b.Resolver, left, right, opts)
	if err != nil {
		return sides, err
	}
	return sides, b.pinByCopying(ctx, sides, opts)
}

// Binder implements run.Backend.
func (b *Backend) Binder(ctx context.Context) planner.Binder {
	return planner.Binder{Syntax: sqltext.DuckDB, Templates: sql.DuckDB, Describe: func(text string, columns []schema.Field) (snapshot.Expression, error) {
		return query.DescribeExpression(ctx, b.Conn, text, columns)
	}}
}

// Compile implements run.Backend.
func (b *Backend) Compile(ctx context.Context, comparison *planner.Comparison, opts run.Options) (*planner.Program, error) {
	if err := b.checkUsersSQL(ctx, comparison); err != nil {
		return nil, err
	}
	facts, err := b.probe(ctx, comparison, opts)
	if err != nil {
		return nil, err
	}
	facts.Shortcuts, facts.Bulk = !opts.FullScan, b.probeBulk(ctx, comparison, facts.Scan)
	return planner.Compile(comparison, facts, sql.DuckDB)
}

// RunStep implements run.Backend.
func (b *Backend) RunStep(ctx context.Context, step planner.Step) error { return b.Run(ctx, step.SQL) }

// ExpectFewRows implements run.Backend. DuckDB needs no such hint.
func (*Backend) ExpectFewRows(context.Context, bool) {}

// InstallExtensions downloads those of the named extensions that are missing.
func (b *Backend) InstallExtensions(ctx context.Context, names ...string) error {
	return b.Install(ctx, b.network, names...)
}
