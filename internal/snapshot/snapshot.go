// Package snapshot holds the facts that adapters find out about an operand, and that the planner works from.
package snapshot

import (
	"context"
	"path"
	"time"

	"github.com/lakediff/lakediff/internal/schema"
)

// Format is the kind of thing that an operand is.
type Format string

// The formats.
const (
	Parquet  Format = "parquet"
	Delta    Format = "delta"
	Iceberg  Format = "iceberg"
	CSV      Format = "csv"
	JSON     Format = "json"
	Query    Format = "sql"
	Database Format = "duckdb"
	Spark    Format = "spark"
)

// Snapshot is an operand, pinned: nothing that it names can change without that being noticed.
type Snapshot struct {
	Format Format
	// Operand is the operand as the user wrote it.
	Operand string
	// Location is the file, folder or pattern that the data is in.
	Location string
	// Pin says what the operand was pinned to, such as "version 3" or "snapshot 1042 (branch main)".
	Pin string
	// Notes are things that a reader of the report should know.
	Notes []string

	// Columns is the schema.
	Columns []schema.Field
	// Key lists the columns that the table itself declares as row identity.
	Key []string

	// Files are the Parquet files that hold the rows, in a stable order.
	Files []File
	// Unchanged, if set, fails when a file has been written to or replaced since it was pinned.
	Unchanged func() error
	// Listing is set when Files came from a folder or a pattern.
	Listing *Listing
	// Table is set for Delta and Iceberg.
	Table *Table
	// Served is set when a Spark server reads the operand. Files is then empty.
	Served *Served
	// Text is set for CSV and JSON.
	Text *TextFile
	// Computed is set for a Query and a Database.
	Computed *Computed
}

// Listing says how to list a folder or pattern again.
type Listing struct {
	// Glob matches every file of the operand, and for a folder the hidden ones too.
	Glob string
	// Folder is the prefix below which names that start with _ or . are hidden.
	Folder string
}

// Table holds what only Delta and Iceberg tables have.
type Table struct {
	// ID is the same for all versions of one table, and differs between tables.
	ID string
	// Version is the Delta version or the Iceberg snapshot id. It is empty for a table with no snapshot.
	Version string
	// MetadataFile is the Iceberg metadata file that was read.
	MetadataFile string
	// Moved is set when an Iceberg table lies elsewhere than its metadata records.
	Moved bool
	// FindByID says that data files with field ids are read by id, and not by Field.StoredAs.
	FindByID bool
	// PartitionsWin says that a partition value overrides a column of the same name in a file, as in Delta.
	PartitionsWin bool
	// ExtensionFault says why DuckDB's extension must not read this version. It is empty when it may.
	ExtensionFault string
	// ExtensionFileFault, if set, looks for such a reason in the footers of the data files.
	ExtensionFileFault func(context.Context) (string, error)
}

// MetadataName is the name of the metadata file within its folder.
func (t *Table) MetadataName() string { return path.Base(t.MetadataFile) }

// Commit is one line of a table's history.
type Commit struct {
	// Version and Parent are Delta versions or Iceberg snapshot ids. The first commit has no Parent.
	Version, Parent string
	Time            time.Time
	Operation       string
	// Refs are the branches and tags that point here.
	Refs []string
	// The row counts are nil where the metadata does not record them.
	AddedRows, RemovedRows, TotalRows *int64
}
