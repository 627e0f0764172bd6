package server

import (
	"context"
	"fmt"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Postgres is the dialect of PostgreSQL. Its client library reads the PG* variables, .pgpass and service files.
var Postgres = &Dialect{
	format: snapshot.Postgres, Extension: "postgres_scanner", passwordAdvice: "in PGPASSWORD or ~/.pgpass",
	connection: func(at address) string {
		at.settings["dbname"], at.settings["client_encoding"] = at.database, "UTF8"
		return spellSettings(at.settings, "'")
	},
	column: postgresColumn, inspect: noteRowSecurity, bounds: pageBounds, isBent: postgresIsBent,
	safeReading: "read such columns as ::text in postgres_query, with pg_experimental_filter_pushdown = false",
}

// postgresTypes has the built-in types with a rule of their own. What is Sent is the binary "value", a cast to "text",
// the text of a "number", or the "output" that psql shows.
var postgresTypes = map[string]snapshot.ServerColumn{
	"bool":        {Type: schema.Of(schema.Boolean), Sent: "value", Comparable: true},
	"int2":        {Type: schema.Int(16), Sent: "value", Comparable: true},
	"int4":        {Type: schema.Int(32), Sent: "value", Comparable: true},
	"int8":        {Type: schema.Int(64), Sent: "value", Comparable: true},
	"oid":         {Type: schema.Type{Kind: schema.Integer, Bits: 32, Unsigned: true}, Sent: "text"},
	"float4":      {Type: schema.Real(32), Sent: "value"},
	"float8":      {Type: schema.Real(64), Sent: "value"},
	"money":       {Type: schema.LongNumber("MONEY"), Sent: "number"},
	"text":        {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"varchar":     {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"bpchar":      {Type: schema.Of(schema.Text), Sent: "output", Comparable: true},
	"enum":        {Type: schema.Of(schema.Text), Sent: "text", Comparable: true},
	"bytea":       {Type: schema.Of(schema.Blob), Sent: "value"},
	"uuid":        {Type: schema.Of(schema.UUID), Sent: "value", Comparable: true},
	"json":        {Type: schema.Of(schema.JSON), Sent: "text"},
	"jsonb":       {Type: schema.Of(schema.JSON), Sent: "text"},
	"date":        {Type: schema.Of(schema.Date), Sent: "value", Comparable: true},
	"time":        {Type: schema.Of(schema.Time), Sent: "value"},
	"timetz":      {Type: schema.Type{Kind: schema.Time, Zoned: true}, Sent: "value"},
	"timestamp":   {Type: schema.Of(schema.Timestamp), Sent: "value", Misfits: snapshot.FarFuture, Comparable: true},
	"timestamptz": {Type: schema.Type{Kind: schema.Timestamp, Zoned: true}, Sent: "value", Misfits: snapshot.FarFuture, Comparable: true},
	"interval":    {Type: schema.Of(schema.Interval), Sent: "value", Misfits: snapshot.Endless},
	// The elements of its arrays are parted by semicolons, so their output cannot be read as an array of text.
	"box": {Type: schema.Of(schema.Text), Sent: "text"},
}

func postgresColumn(row engine.Row) snapshot.ServerColumn {
	base, modifier, isArray := row.Text(2), int(row.Int(3)), row.Bool(4)
	column, known := postgresTypes[base]
	if base == "numeric" {
		column = numericColumn(modifier)
	} else if !known {
		column = snapshot.ServerColumn{Type: schema.Of(schema.Text), Sent: "output"}
	}
	column.Generated = row.Bool(5)
	limit(&column.Type, postgresLimits(base, modifier))
	if column.Base = base; isArray {
		column.Type, column.Comparable = schema.ListOf(column.Type), false
	}
	return column
}

// numericColumn unpacks the modifier of a numeric. Its scale can be negative, or above its precision.
func numericColumn(modifier int) snapshot.ServerColumn {
	const header = 4
	if modifier < header {
		return decimalColumn(0, 0, "NUMERIC")
	}
	precision, scale := (modifier-header)>>16, numericScale(modifier)
	column := decimalColumn(max(precision-scale, 0)+max(scale, 0), max(scale, 0), fmt.Sprintf("NUMERIC(%d,%d)", precision, scale))
	if column.Type.Kind == schema.Decimal {
		column.Misfits = snapshot.Unparsed // It can be NaN.
	}
	return column
}

func numericScale(modifier int) int {
	const header, scaleBits, signBit = 4, 0x7ff, 0x400
	return ((modifier-header)&scaleBits ^ signBit) - signBit
}

func pageBounds(_ context.Context, _ *Database, relation Relation, _ *snapshot.Snapshot) *snapshot.Extent {
	const pageBytes = 8192 // The catalog's query counts with the same.
	return &snapshot.Extent{High: float64(relation.Bytes / pageBytes)}
}

func noteRowSecurity(ctx context.Context, database *Database, relation Relation, pinned *snapshot.Snapshot) error {
	rows, err := database.ask(ctx, "row_security", relation)
	if len(rows) > 0 {
		pinned.Notes = append(pinned.Notes, fmt.Sprintf(
			"row-level security applies to %s in the database %s, so only the rows that this user may see are compared", relation, database.name))
	}
	return err
}
