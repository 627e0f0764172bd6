package lakediff

import (
	"context"
	"errors"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/sql"
)

const (
	// ProgramVersion is the version of the SQL program, which promises its relations and their meaning.
	ProgramVersion = sql.Version
	// DuckDBVersion is the release of the embedded DuckDB.
	DuckDBVersion = duckdb.Version
)

// ErrRepeatedKey is in the error of a comparison whose key names more than one row on a side.
var ErrRepeatedKey = errors.New("a key must name one row: add columns to it, or pass --allow-duplicates")

// Diff compares two sources. The result holds an engine, so close it.
func Diff(ctx context.Context, left, right Source, opts Options) (*Result, error) {
	program, err := Plan(ctx, left, right, opts)
	if err != nil {
		return nil, err
	}
	return program.Run(ctx)
}

// Explain returns the comparison as a script in [Options.Dialect], and compares nothing.
// The script stays right if plain files are written again with the same schema, so it skips none of them.
func Explain(ctx context.Context, left, right Source, opts Options) (string, error) {
	program, err := plan(ctx, left, right, opts, true)
	if err != nil {
		return "", err
	}
	if err := program.compiled.CheckMasksInScript(); err != nil {
		return "", errors.Join(err, program.Close())
	}
	return program.SQL(), program.Close()
}

// Plan pins the sources and compiles the comparison. Run the program, or close it.
// Of Parquet files and tables it reads the metadata, and a text file it checks from end to end.
func Plan(ctx context.Context, left, right Source, opts Options) (*Program, error) {
	return plan(ctx, left, right, opts, false)
}
