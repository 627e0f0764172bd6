// Package server finds tables on PostgreSQL and MySQL servers, through DuckDB's extensions, and says how each column
// can be fetched without loss. It is not part of the supported API.
package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Dialect is all that differs from one kind of server to another, apart from the templates that start with its format.
type Dialect struct {
	format    snapshot.Format
	Extension string
	// streamsApart is described in snapshot.Attachment.
	streamsApart bool
	// passwordAdvice says where a password can be given.
	passwordAdvice string
	// connection spells an address for the client library.
	connection func(address) string
	// column reads a row of the probe DIALECT_columns, which starts with the name and the place in the primary key.
	column func(engine.Row) snapshot.ServerColumn
	// inspect finds out what else there is to know about a table, once its columns are known.
	inspect func(context.Context, *Database, Relation, *snapshot.Snapshot) error
	// bounds says where the rows of a large table lie, or nil if it cannot be cut into parts.
	bounds func(context.Context, *Database, Relation, *snapshot.Snapshot) *snapshot.Extent
	// isBent reports whether the extension's own scan can change a column's values, and safeReading how a user avoids that.
	isBent      func(snapshot.ServerColumn) bool
	safeReading string
}

// Connection spells a location with no secrets for the client library. It leaves out the table, and one setting that
// is the caller's own, and returns those too.
func (d *Dialect) Connection(location, setting string) (connection, table, value string, err error) {
	at, err := parseAddress(location)
	value = at.settings[setting]
	delete(at.settings, setting)
	return d.connection(at), at.table, value, err
}

// Databases are those that have been attached to one engine. The tables of one share a connection, and so a snapshot.
type Databases struct {
	conn     *duckdb.Conn
	network  duckdb.Network
	attached map[string]*Database
}

// NewDatabases attaches nothing yet.
func NewDatabases(conn *duckdb.Conn, network duckdb.Network) *Databases {
	return &Databases{conn, network, map[string]*Database{}}
}

// Database is one database on a server, attached read-only.
type Database struct {
	*snapshot.Attachment
	dialect *Dialect
	conn    *duckdb.Conn
	name    string
	// relations are read once, and byName has them by their exact names.
	relations []Relation
	byName    map[string]Relation
}

// OpenTable finds the table or view at a location that has no secrets in it. It reads none of its rows.
func (d *Databases) OpenTable(ctx context.Context, dialect *Dialect, location string, secrets *Secrets) (*snapshot.Snapshot, error) {
	at, err := parseAddress(location)
	if err != nil {
		return nil, fault.Wrap(err).Advise("write %s://USER@HOST/DATABASE/TABLE", dialect.format)
	}
	database, err := d.attach(ctx, dialect, at, secrets)
	if err != nil {
		return nil, err
	}
	if _, err := database.Relations(ctx); err != nil {
		return nil, err
	}
	found, err := database.find(at.table)
	if err != nil {
		return nil, fmt.Errorf("the database %s %w", at.database, err)
	}
	return database.Describe(ctx, found)
}

func (d *Databases) attach(ctx context.Context, dialect *Dialect, at address, secrets *Secrets) (*Database, error) {
	server := &snapshot.Attachment{
		Connection: dialect.connection(at), Extensions: []string{dialect.Extension}, Dialect: string(dialect.format), StreamsApart: dialect.streamsApart,
	}
	identity := fmt.Sprint(*server, secrets)
	if database := d.attached[identity]; database != nil {
		return database, nil
	}
	server.Catalog = fmt.Sprint("lakediff_server_", len(d.attached)+1)
	if err := d.Prepare(ctx, dialect, server.Catalog, secrets); err != nil {
		return nil, err
	}
	if _, err := d.conn.Probe(ctx, "server_attach", struct {
		*snapshot.Attachment
		HasSecret bool
	}{server, secrets != nil}); err != nil {
		return nil, fmt.Errorf("cannot connect to the database %s: %w", at.database, dialect.ExplainLogin(err))
	}
	d.attached[identity] = &Database{Attachment: server, dialect: dialect, conn: d.conn, name: at.database}
	return d.attached[identity], nil
}

// Prepare makes the engine ready to reach a server, and gives it any secrets under a name.
func (d *Databases) Prepare(ctx context.Context, dialect *Dialect, name string, secrets *Secrets) error {
	if d.network.IsOffline() {
		return fault.Errorf("the database is on a server, and %s or LAKEDIFF_OFFLINE forbids reaching it", option.Offline)
	}
	if err := d.conn.Require(ctx, d.network, dialect.Extension); err != nil || secrets == nil {
		return err
	}
	_, err := d.conn.Probe(ctx, "server_secret", struct {
		Name, Type string
		Settings   map[string]string
	}{name, string(dialect.format), secrets.Settings})
	return err
}

// ask runs one of the dialect's queries of the server's catalog.
func (d *Database) ask(ctx context.Context, query string, about any) ([]engine.Row, error) {
	rows, err := d.conn.Probe(ctx, "server_ask", struct {
		*snapshot.Attachment
		Query string
		About any
	}{d.Attachment, query, about})
	if err != nil {
		return nil, fmt.Errorf("the database %s: %w", d.name, Explain(err))
	}
	return rows, nil
}

// partBytes is about how much of a table is worth a statement of its own, and is little enough to hold in memory.
const partBytes = 32 << 20

// Describe reads the columns and the primary key of a relation from the server's catalog.
func (d *Database) Describe(ctx context.Context, relation Relation) (*snapshot.Snapshot, error) {
	columns, err := d.ask(ctx, "columns", relation)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s has no columns that this user may read", relation)
	}
	rows := &snapshot.ServerRows{Server: d.Attachment, Schema: relation.Schema, Table: relation.Name}
	pinned := &snapshot.Snapshot{Format: d.dialect.format, Location: strings.Join([]string{d.Dialect, d.name, relation.String()}, ":"), Rows: rows}
	pinned.Home = snapshot.Home{Dialect: d.Dialect, Name: []string{relation.Schema, relation.Name}}
	for _, row := range columns {
		column := d.dialect.column(row)
		column.Name = row.Text(0)
		rows.Columns, pinned.Columns = append(rows.Columns, column), append(pinned.Columns, schema.Field{Name: column.Name, Type: column.Type})
	}
	slices.SortFunc(columns, func(a, b engine.Row) int { return int(a.Int(1) - b.Int(1)) })
	for _, row := range columns {
		if !row.IsNull(1) {
			pinned.Key = append(pinned.Key, row.Text(0))
		}
	}
	if parts := int(relation.Bytes / partBytes); parts > 1 {
		if rows.Extent = d.dialect.bounds(ctx, d, relation, pinned); rows.Extent != nil {
			rows.Extent.Parts = parts
		}
	}
	return pinned, d.dialect.inspect(ctx, d, relation, pinned)
}

// decimalColumn is for decimals that are sent as text. Those too long for the engine's stay text, under the given name.
func decimalColumn(precision, scale int, name string) snapshot.ServerColumn {
	if precision == 0 || precision > schema.MaxDigits {
		return snapshot.ServerColumn{Type: schema.LongNumber(name), Sent: "number", Comparable: true}
	}
	return snapshot.ServerColumn{Type: schema.DecimalOf(precision, scale), Sent: "number", Comparable: true}
}
