package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// MySQL is the dialect of MySQL and MariaDB. The extension reads MYSQL_PWD and the other MYSQL_* variables.
var MySQL = &Dialect{
	format: snapshot.MySQL, Extension: "mysql_scanner", streamsApart: true, passwordAdvice: "in MYSQL_PWD",
	connection: func(at address) string {
		settings := map[string]string{"database": at.database}
		for name, value := range at.settings {
			settings[strings.NewReplacer("-", "_", "sslmode", "ssl_mode").Replace(name)] = value
		}
		return spellSettings(settings, `"`)
	},
	column: mysqlColumn, inspect: findMistakenBytes, bounds: keyBounds, isBent: mysqlIsBent,
	safeReading: "cast dates and long decimals to CHAR in mysql_query, set mysql_session_time_zone to '+00:00', and turn off " +
		"mysql_tinyint1_as_boolean, mysql_experimental_filter_pushdown, mysql_aggregate_pushdown_enabled and mysql_order_pushdown_enabled",
}

// mysqlTypes has the types that are not plain text. What is Sent is the "value" as it is, the value as a "signed" or an
// "unsigned" integer, a cast to "text", the text of a "number", the "bytes" of a text, or bytes in "hex".
var mysqlTypes = map[string]snapshot.ServerColumn{
	"tinyint":   {Type: schema.Int(8), Sent: "signed", Comparable: true},
	"smallint":  {Type: schema.Int(16), Sent: "value", Comparable: true},
	"mediumint": {Type: schema.Int(32), Sent: "value", Comparable: true},
	"int":       {Type: schema.Int(32), Sent: "value", Comparable: true},
	"bigint":    {Type: schema.Int(64), Sent: "value", Comparable: true},
	"year":      {Type: schema.Int(32), Sent: "signed"},
	"bit":       {Type: schema.Type{Kind: schema.Integer, Bits: 64, Unsigned: true}, Sent: "unsigned"},
	"float":     {Type: schema.Real(32), Sent: "value"},
	"double":    {Type: schema.Real(64), Sent: "value"},
	"vector":    {Type: schema.Of(schema.Blob), Sent: "hex"},
	"json":      {Type: schema.Of(schema.JSON), Sent: "value"},
	"char":      {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"varchar":   {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"text":      {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"enum":      {Type: schema.Of(schema.Text), Sent: "value", Comparable: true},
	"date":      {Type: schema.Of(schema.Date), Sent: "text", Misfits: snapshot.Unparsed, Comparable: true},
	"time":      {Type: schema.Of(schema.Time), Sent: "text", Misfits: snapshot.Unparsed},
	"datetime":  {Type: schema.Of(schema.Timestamp), Sent: "text", Misfits: snapshot.Unparsed, Comparable: true},
	"timestamp": {Type: schema.Type{Kind: schema.Timestamp, Zoned: true}, Sent: "text", Misfits: snapshot.Unparsed, Comparable: true},
}

// mysqlBoolean is what BOOLEAN stands for. It holds any tinyint.
const mysqlBoolean = "tinyint(1)"

const mysqlBytes = `blob$|binary$|^geom|point$|linestring$|polygon$`

func mysqlColumn(row engine.Row) snapshot.ServerColumn {
	base, declared, precision, scale := row.Text(2), row.Text(3), int(row.Int(4)), int(row.Int(5))
	column, known := mysqlTypes[base]
	switch {
	case base == "decimal":
		column = decimalColumn(precision, scale, fmt.Sprintf("DECIMAL(%d,%d)", precision, scale))
	case declared == "bit(1)":
		column.Type = schema.Of(schema.Boolean)
	case known && column.Type.Kind == schema.Integer && strings.Contains(declared, "unsigned"):
		column.Type.Unsigned, column.Sent = true, "unsigned"
	case matches(mysqlBytes, base):
		column = snapshot.ServerColumn{Type: schema.Of(schema.Blob), Sent: "value"}
	case !known:
		column = snapshot.ServerColumn{Type: schema.Of(schema.Text), Sent: "value"}
	}
	limit(&column.Type, mysqlLimits(base, declared))
	column.Generated, column.Restamped = matches(`(?i)(virtual|stored) generated`, row.Text(6)), matches(`(?i)on update`, row.Text(6))
	if column.Base = base; strings.HasPrefix(declared, mysqlBoolean) {
		column.Base = mysqlBoolean
	}
	return column
}

// keyBounds reads the ends of a primary key that starts with an integer. A failure is left to the copy.
func keyBounds(ctx context.Context, database *Database, _ Relation, pinned *snapshot.Snapshot) *snapshot.Extent {
	rows := pinned.Traits().Server
	startsKey := func(c snapshot.ServerColumn) bool {
		return len(pinned.Key) > 0 && c.Name == pinned.Key[0] && matches(`^(tiny|small|medium|big)?int$`, c.Base)
	}
	if !slices.ContainsFunc(rows.Columns, startsKey) {
		return nil
	}
	ends, err := database.ask(ctx, "key_ends", pinned)
	if err != nil {
		return nil
	}
	low, lowErr := strconv.ParseFloat(ends[0].Text(0), 64)
	high, highErr := strconv.ParseFloat(ends[0].Text(1), 64)
	if lowErr != nil || highErr != nil {
		return nil
	}
	return &snapshot.Extent{Column: pinned.Key[0], Low: low, High: high}
}

// findMistakenBytes asks the extension which texts it takes for blobs, as it does under a binary collation, and
// the reverse. To cast every text on the server would not do, since that empties a value which is longer than max_allowed_packet.
func findMistakenBytes(ctx context.Context, database *Database, _ Relation, pinned *snapshot.Snapshot) error {
	rows := pinned.Traits().Server
	described, err := database.conn.Probe(ctx, "mysql_arrivals", rows)
	if err != nil {
		return fmt.Errorf("the database %s: %w", database.name, Explain(err))
	}
	for i, row := range described {
		switch column, asBlob := &rows.Columns[i], row.Text(1) == "BLOB"; {
		case column.Sent != "value":
		case asBlob && column.Type.Kind != schema.Blob:
			column.Sent = "bytes"
		case !asBlob && column.Type.Kind == schema.Blob:
			column.Sent = "hex"
		}
	}
	return nil
}
