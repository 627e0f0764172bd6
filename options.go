package lakediff

import (
	"fmt"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/planner"
)

// Options says what to compare, and how. The zero value compares every column exactly, with no key.
//
// Names and paths are spelled as on the command line: "amount", "address.city", "items[*].qty".
type Options struct {
	// Key lists the columns that identify a row. Without one, an Iceberg table's identifier fields are used,
	// and failing that, rows are compared as multisets.
	Key []string
	// InferKey looks for up to three columns that are unique on both sides, if there is no key otherwise.
	// [Plan] and [Explain] then read the columns that they try.
	InferKey bool
	// ByPosition pairs rows by their place in the files, in place of a key. The result's key is then a column that
	// numbers them from one. It is refused for a source whose rows have no order, such as a table.
	ByPosition bool
	// AllowDuplicates pairs up the rows that share a key, in place of failing with [ErrRepeatedKey].
	AllowDuplicates bool

	// Set replaces or adds columns, in order and before anything else. The key, Where and the comparison of the schemas
	// see the result.
	Set []Assignment

	// Columns limits the comparison to these columns or paths, and Exclude leaves some out. Others are not read.
	Columns, Exclude []string
	// Rename maps a left column to its name on the right.
	Rename map[string]string
	// MatchNames pairs the columns and fields whose names differ only in letter case, spaces, dashes and underscores.
	MatchNames bool
	// Where is a SQL condition that filters both sides first.
	Where string

	// Tolerances are of the form "[PATH=]N": "0.01" is absolute, "price=0.5%" relative, and "2s" is for times.
	Tolerances []string
	// IgnoreCase, Trim and EmptyAsNull loosen the comparison of text, except in the key.
	IgnoreCase, Trim, EmptyAsNull bool
	// Unordered lists, as "PATH" to compare one as a multiset, or "PATH=FIELD" to match its elements by a field.
	Unordered []string

	// Inputs are the sources that a [Query] reads, by the names that it calls them. Both sides see the same version.
	Inputs map[string]Source

	// Outputs are the paths that the caller will write, such as a report's. The comparison is refused if one of them is
	// a source's file under any name, or would become part of a source.
	Outputs []string

	// Mask hides the values at these paths in everything that the result gives. They are still compared.
	Mask []string

	// Accept lists the differences that pass, as "WHAT[=LIMIT]": "added", "changed=1%", "column:price=10" or
	// "schema:added". [Result.Verdict] says whether any others were found.
	Accept []string
	// SkipFindings leaves [Result.Findings] empty, and saves the work.
	SkipFindings bool
	// Totals fills [Result.Totals]. The sums are of all the rows, so no file is skipped.
	Totals bool

	// SchemaOnly compares the schemas and reads no rows. StructuralOnly does so too, and also ignores types.
	SchemaOnly, StructuralOnly bool

	// MergeBase compares the right side with the common ancestor of two refs of one Iceberg table.
	MergeBase bool
	// Reader says how Delta and Iceberg tables are attached.
	Reader Reader
	// FullScan takes no shortcut, and reads even the files and column chunks that both sides share.
	FullScan bool

	// Engine says where the comparison runs, and with what resources.
	Engine Engine

	// Dialect is that of the script that [Explain] returns. Empty means the engine's own.
	Dialect Dialect

	// Progress, if set, is called before each step of the work.
	Progress func(Progress)
}

// Assignment gives a column the value of an expression, as a part of [Options.Set].
type Assignment struct {
	// Column is a whole column's name, with no quotes. If there is none of that name, it is added.
	Column string
	// SQL is an expression in the engine's dialect, such as "lower(trim(email))".
	SQL string
	// Side limits the assignment to one side. Empty means both.
	Side Side
}

// Side is one of the two sources of a comparison.
type Side string

// The left side is the old one, and the right side the new.
const (
	LeftSide  Side = "left"
	RightSide Side = "right"
)

// Reader is a way to attach a Delta or Iceberg table.
type Reader string

// The readers. Both give the same rows.
const (
	// ReaderAuto takes the extension where it is installed and known to be right, unless the sides share files.
	// An empty Reader means the same.
	ReaderAuto Reader = "auto"
	// ReaderExtension takes DuckDB's delta or iceberg extension.
	ReaderExtension Reader = "extension"
	// ReaderFiles reads the table's Parquet files, and needs no extension.
	ReaderFiles Reader = "files"
)

func (o Options) check() error {
	switch o.Reader {
	case "", ReaderAuto, ReaderExtension, ReaderFiles:
	default:
		return fault.Errorf("there is no reader %q", o.Reader).Advise("choose auto, extension or files")
	}
	for _, a := range o.Set {
		if a.Side != "" && a.Side != LeftSide && a.Side != RightSide {
			return fault.Errorf("%s %s: there is no side %q", option.Set, a.Column, a.Side).Advise("choose left or right")
		}
	}
	if o.Engine.Threads < 0 {
		return fmt.Errorf("the number of threads cannot be %d", o.Engine.Threads)
	}
	return nil
}

func (o Options) forRun() run.Options {
	inner := run.Options{
		Options: planner.Options{
			Key: o.Key, AllowDuplicates: o.AllowDuplicates,
			Columns: o.Columns, Exclude: o.Exclude, Rename: o.Rename, Where: o.Where,
			Tolerances: o.Tolerances, IgnoreCase: o.IgnoreCase, Trim: o.Trim, EmptyAsNull: o.EmptyAsNull,
			Unordered: o.Unordered, Mask: o.Mask, SchemaOnly: o.SchemaOnly, StructuralOnly: o.StructuralOnly,
			SkipFindings: o.SkipFindings, Totals: o.Totals, MatchNames: o.MatchNames, ByPosition: o.ByPosition,
		},
		InferKey: o.InferKey, MergeBase: o.MergeBase, FullScan: o.FullScan || o.Totals, Reader: run.Reader(o.Reader),
		Inputs: map[string]operand.Source{}, Outputs: o.Outputs, Accept: o.Accept,
	}
	for _, a := range o.Set {
		inner.Set = append(inner.Set, planner.Assignment{Column: a.Column, SQL: a.SQL, Side: planner.Side(a.Side)})
	}
	for name, input := range o.Inputs {
		inner.Inputs[name] = input.source
	}
	if o.Progress != nil {
		inner.Progress = func(progress run.Progress) { o.Progress(Progress(progress)) }
	}
	return inner
}

func (o Options) forScript() run.Options {
	inner := o.forRun()
	inner.ForLater = true
	return inner
}

// Progress says how far the work has come.
type Progress struct {
	// Step describes what is starting.
	Step string
	// Done of Total steps are finished.
	Done, Total int
}
