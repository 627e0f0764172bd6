// Package lakediff compares two datasets down to the cell: Parquet files, Delta versions, Iceberg snapshots, CSV,
// JSON and queries, nested values included. It also applies ordered SQL migrations.
//
// [Diff] compares two sources in one call. The [Result] has the counts, and iterators over the rows and cells,
// which are fetched a page at a time. [Explain] gives the same work as a SQL script, and [Plan] separates pinning the
// sources from running it. Package render turns a result into a report.
//
// [DiffTables] compares whole databases and dbt projects, [Changes] finds the commits of a table that changed some rows,
// and [Result.WriteRepair] writes the statements that would turn the left side into the right.
//
// Each comparison has an engine of its own, so any number can run at once.
//
// This package and render are the supported API. The module's other packages can change in any release.
package lakediff

import (
	"context"
	"errors"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/redact"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/run/repair"
	"github.com/lakediff/lakediff/sql"
)

const (
	// ProgramVersion is the version of the SQL program, which promises its relations and their meaning.
	ProgramVersion = sql.Version
	// DuckDBVersion is the release of the embedded DuckDB.
	DuckDBVersion = duckdb.Version
)

// ErrRepeatedKey is in the error of a comparison whose key names more than one row on a side.
var ErrRepeatedKey = run.ErrRepeatedKey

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
func Explain(ctx context.Context, left, right Source, opts Options) (_ string, err error) {
	defer hideCredentials(&err)
	program, err := plan(ctx, left, right, opts, opts.forScript())
	if err != nil {
		return "", err
	}
	if err := program.planned.Compiled.CheckMasksInScript(); err != nil {
		return "", errors.Join(err, program.Close())
	}
	return program.planned.Compiled.RequestedScript(), program.Close()
}

// Plan pins the sources and compiles the comparison. Run the program, or close it.
// Of Parquet files and tables it reads the metadata, and a text file it checks from end to end.
func Plan(ctx context.Context, left, right Source, opts Options) (_ *Program, err error) {
	defer hideCredentials(&err)
	return plan(ctx, left, right, opts, opts.forRun())
}

func plan(ctx context.Context, left, right Source, opts Options, inner run.Options) (*Program, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	backend, err := opts.openBackend(ctx, inner)
	if err != nil {
		return nil, err
	}
	planned, err := run.Plan(ctx, backend, left.source, right.source, inner)
	if err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return &Program{planned, session{backend}}, nil
}

// Program is a comparison of pinned sources that is ready to run.
type Program struct {
	planned *run.Program
	session session
}

// SQL is the program as a script. For one that is meant to be run later, use [Explain].
// Where it could spell out masked values, it is only a comment that says so.
func (p *Program) SQL() string { return p.planned.Compiled.MaskedScript() }

// CheckRepair finds out before the work whether [Result.WriteRepair] would refuse the options, such as for want of a key.
func (p *Program) CheckRepair(opts RepairOptions) (err error) {
	defer hideCredentials(&err)
	return repair.Check(p.planned.Compiled, opts.forRun())
}

// Close frees a program that was not run. It does nothing after Run.
func (p *Program) Close() error { return p.session.close() }

// Run compares the sources, once. The result takes over the engine, so close that.
func (p *Program) Run(ctx context.Context) (_ *Result, err error) {
	defer hideCredentials(&err)
	if p.session.isClosed() {
		return nil, errors.New("the program has been run or closed; plan it again")
	}
	outcome, err := p.planned.Run(ctx)
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	result := newResult(outcome, p.session)
	p.session = session{}
	return result, nil
}

// hideCredentials is deferred by every exported function whose error can come from an engine or a source.
func hideCredentials(err *error) { *err = redact.Error(*err) }
