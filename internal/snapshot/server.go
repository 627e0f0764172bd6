package snapshot

import (
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
)

// The formats of database servers, and of a lake whose catalog is a database.
const (
	Postgres Format = "postgres"
	MySQL    Format = "mysql"
	DuckLake Format = "ducklake"
)

// Attachment is a database as the engine has it attached. It holds no credentials, so it may be printed.
type Attachment struct {
	// Catalog is the name that it is attached under, and Connection what reaches it.
	Catalog, Connection string
	Extensions          []string
	// Options are those of ATTACH, apart from the ones that every attachment has.
	Options map[string]string
	// Dialect is the TYPE in ATTACH. That of a server also starts the names of the templates that spell its SQL.
	Dialect string
	// StreamsApart says that the extension either holds a whole result in memory, or reads it outside the transaction.
	StreamsApart bool
}

// ServerRows are a table or view on a server. They are copied to the engine once, and compared there.
type ServerRows struct {
	Server        *Attachment
	Schema, Table string
	// Columns are in the order of the snapshot's.
	Columns []ServerColumn
	// Extent is set if the table is large, and can be read a part at a time.
	Extent *Extent
	// Filter is what is understood of the comparison's filter.
	Filter Condition
	// CopiedTo names the engine's table once that has the Count rows, and each column with a misfit has been widened.
	CopiedTo string
	Count    int64
	// Shared says that other sessions than the one which makes the copy may read it, so that it cannot be temporary.
	// That is so in a run, and not in a script.
	Shared bool
	// Job numbers the comparison from 1, if it is one of many whose copies are all made beforehand.
	Job int
}

// Extent is an estimate of where the rows of a server's table lie. It decides only where the table is cut into parts.
type Extent struct {
	// Column is the integer that the rows are stored by. With none, Low and High are pages.
	Column    string
	Low, High float64
	// Parts is how many the table is large enough for.
	Parts int
}

// Traits implements Rows.
func (r *ServerRows) Traits() Traits { return Traits{Reader: "server", Server: r, Attached: r.Server} }

// ServerColumn says how the values of a column come over from a server without loss.
type ServerColumn struct {
	Name string
	// Type is the engine's nearest to the server's.
	Type schema.Type
	// Sent is the word by which the dialect's templates choose what to ask for, and Base is the server's name for the
	// type, or for that of an array's elements.
	Sent, Base string
	// Misfits says which values of the column, or of its elements, the Type cannot hold.
	Misfits Misfits
	// Comparable says that the server compares the values with a constant as the engine does. For text that is so only
	// of equality, and the server may find more texts equal.
	Comparable bool
	// Generated says that the server computes the values, and Restamped that it sets them on any update that does not.
	Generated, Restamped bool
}

// Misfits are the values that a server's type has and the engine's lacks. They come over as text, beside the others.
type Misfits string

// The misfits. The values are the words that templates test for.
const (
	// Unparsed are those whose text the engine cannot cast, such as a decimal's NaN or a zero date.
	Unparsed Misfits = "unparsed"
	// FarFuture are the timestamps beyond the engine's last.
	FarFuture Misfits = "far_future"
	// Endless are the infinite intervals.
	Endless Misfits = "endless"
)

// IsArray reports whether the column is an array, which is a misfit too unless it has one dimension that starts at 1.
func (c ServerColumn) IsArray() bool { return c.Type.Kind == schema.List }

// CanMisfit reports whether the column can hold a value that its Type cannot.
func (c ServerColumn) CanMisfit() bool { return c.Misfits != "" || c.IsArray() }

// Widen has the chosen columns of a server's table compared in a type that holds their misfits too.
func (s *Snapshot) Widen(chosen func(ServerColumn) bool) {
	s.Columns = slices.Clone(s.Columns)
	for i, column := range s.Traits().Server.Columns {
		if column.CanMisfit() && chosen(column) {
			s.Columns[i].Type = schema.StandInFor(column.Type)
		}
	}
}

// Condition is a filter, as far as it is made of tests of columns against constants. The zero value is a part that is not.
type Condition struct {
	// Operator is AND or OR, between the Parts. Or it is one of = <> < <= > >= BETWEEN IN, IS NULL and IS NOT NULL, on the Column.
	Operator string
	Parts    []Condition

	Column string
	// AsDate says that the column is cast to a date first.
	AsDate    bool
	Constants []Constant
}

// Constant is a value as the engine spells it.
type Constant struct {
	Type schema.Type
	Text string
}
