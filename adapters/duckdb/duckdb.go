// Package duckdb runs SQL on an embedded DuckDB. It is not part of the supported API.
package duckdb

import (
	"cmp"
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/scratch"
	"github.com/lakediff/lakediff/sql"
)

// pageValues is about how many values Stream holds at a time.
const pageValues = 200_000

// Config says how to open the engine. The zero value is an in-memory database with DuckDB's defaults.
type Config struct {
	// Database is a file to open for writing, in place of memory.
	Database string
	// ReadOnly opens Database only for reading.
	ReadOnly    bool
	MemoryLimit string
	Threads     int
	// TempDir is where the private folder for spilled data is made. Empty means the system's.
	TempDir string
}

// Conn is one session, in a database of its own unless it comes from [Conn.Session].
type Conn struct {
	db *dbsql.DB
	// Temporary relations and settings belong to a connection, so one is pinned, and used by one caller at a time.
	conn     *dbsql.Conn
	mu       sync.Mutex
	spillDir string
	streams  atomic.Int64
	// afterLoad holds what is to be done once an extension has been loaded, by the extension's name.
	afterLoad sync.Map

	// lifetime ends when Close calls stop, and with it the work in the background.
	lifetime          context.Context
	stop              context.CancelFunc
	background        sync.WaitGroup
	credentialChanges atomic.Int64

	// host is the session that opened the database, which may be this one.
	host *Conn
	// turns is nil while the database has one session. optimizersOff is then this one's own value of that setting.
	turns         *turns
	optimizersOff string
	// inherited makes a new session like this one. It is written once, under opening.
	inherited  *string
	opening    sync.Mutex
	ownObjects ownObjects
}

var _ engine.Conn = (*Conn)(nil)

// Open starts an engine that downloads nothing unasked, and spills only to a private folder.
func Open(ctx context.Context, config Config) (*Conn, error) {
	spillDir, err := scratch.NewFolder(config.TempDir)
	if err != nil {
		return nil, err
	}
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"temp_directory":               {filepath.Join(spillDir, "spill")},
	}
	addExtensionFolder(settings)
	if config.MemoryLimit != "" {
		settings.Set("memory_limit", config.MemoryLimit)
	}
	if config.ReadOnly {
		settings.Set("access_mode", "read_only")
	}
	if config.Threads > 0 {
		settings.Set("threads", strconv.Itoa(config.Threads))
	}
	c := &Conn{spillDir: spillDir}
	c.host = c
	c.lifetime, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	connector, err := driver.NewConnector(config.Database+"?"+settings.Encode(), nil)
	if err == nil {
		c.db = dbsql.OpenDB(connector)
		c.db.SetMaxIdleConns(0) // A connection that is used again would still have its temporary relations.
		c.conn, err = c.db.Conn(ctx)
	}
	if err == nil {
		err = c.useProxyVariables(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting DuckDB: %w", cmp.Or(explainTooNew(err.Error()), err)), c.Close())
	}
	return c, nil
}

// TempDir is a private folder that is removed when the connection closes.
func (c *Conn) TempDir() string { return c.spillDir }

// Exec runs one statement or several.
func (c *Conn) Exec(ctx context.Context, statement string) error {
	return c.attempt(ctx, statement, func() error {
		_, err := c.conn.ExecContext(ctx, statement)
		return err
	})
}

// Query returns the whole result of a query.
func (c *Conn) Query(ctx context.Context, query string) (result []engine.Row, err error) {
	err = c.attempt(ctx, query, func() error {
		rows, err := c.conn.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		result, err = scanAll(rows)
		return errors.Join(err, rows.Close())
	})
	return result, err
}

func scanAll(rows *dbsql.Rows) ([]engine.Row, error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var result []engine.Row
	targets := make([]any, len(columns))
	for rows.Next() {
		row := make(engine.Row, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		result = append(result, row)
	}
	// The driver reports some failures only here, after what looks like an empty result.
	return result, rows.Err()
}

// Probe runs a template of sql.Probe.
func (c *Conn) Probe(ctx context.Context, name string, data any) ([]engine.Row, error) {
	query, err := sql.Probe.Render(name, data)
	if err != nil {
		return nil, err
	}
	return c.Query(ctx, query)
}

// Stream stores the result in a temporary table, which can spill, and yields it from there in pages.
func (c *Conn) Stream(ctx context.Context, query string) iter.Seq2[engine.Row, error] {
	return func(yield func(engine.Row, error) bool) {
		page := struct {
			Table, Query string
			From, To     int
		}{Table: fmt.Sprint("lakediff_page_", c.streams.Add(1)), Query: query, To: 64}
		if _, err := c.Probe(ctx, "page_store", page); err != nil {
			yield(nil, err)
			return
		}
		// A table that cannot be dropped goes with the connection.
		defer func() { _, _ = c.Probe(context.WithoutCancel(ctx), "page_drop", page) }()
		for {
			rows, err := c.Probe(ctx, "page_fetch", page)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			if len(rows) < page.To-page.From {
				return
			}
			page.From, page.To = page.To, page.To+pageValues/len(rows[0])+1
		}
	}
}

// Close ends the session. That of the host also ends the database, and removes its temporary folder.
func (c *Conn) Close() error {
	c.stop()
	c.background.Wait()
	var errs []error
	if c.conn != nil {
		if err := c.conn.Close(); !errors.Is(err, dbsql.ErrConnDone) {
			errs = append(errs, err)
		}
	}
	if c.host != c {
		return errors.Join(errs...)
	}
	if c.db != nil {
		errs = append(errs, c.db.Close())
	}
	return errors.Join(append(errs, scratch.Remove(c.spillDir))...)
}
