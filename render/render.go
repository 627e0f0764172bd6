// Package render writes the result of a comparison as a report.
//
// In every format, names and values from the data stay text: they cannot move a terminal's cursor, add markup,
// act as a formula, or mention a person.
package render

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/lakediff/lakediff"
)

// Format is a kind of report.
type Format string

// The formats.
const (
	// Text reads like a unified diff. An empty Format means the same.
	Text Format = "text"
	// Table shows what Text does, in boxes.
	Table Format = "table"
	// JSON is what [lakediff.Result.WriteJSON] writes.
	JSON Format = "json"
	// Markdown is for a pull request comment, and is cut to fit in one.
	Markdown Format = "markdown"
	// HTML is one page that fetches nothing, and is cut to stay under 5 MB unless it is to hold [All] rows.
	HTML Format = "html"
	// CSV has a line for each changed cell and each added or removed row, and nothing else.
	CSV Format = "csv"
	// XLSX is a workbook with a summary, and a sheet for each kind of row.
	XLSX Format = "xlsx"
	// JUnit is the XML of a test run, with one test for each table.
	JUnit Format = "junit"
)

// None, as [Options.Sample] or [Options.Top], leaves that part of the report out.
const None = -1

// All, as [Options.Sample], asks for every row. Markdown is still cut to fit in a comment.
const All = math.MaxInt

const (
	defaultSample = 20
	defaultTop    = 5
)

// Options says how to write a report. The zero value gives plain text.
type Options struct {
	Format Format
	// Sample is how many rows of each kind to show. Zero means 20, or for JSON, CSV and XLSX all of them.
	Sample int
	// Top is how many of the most changed columns to rank. Zero means 5. JSON, HTML and XLSX hold them all.
	Top int
	// Color adds terminal colours to Text and Table.
	Color bool
	// TempDir is where the sheets of a large workbook wait until it is complete. Empty means the system's temporary folder.
	TempDir string
}

// writer writes one format.
type writer struct {
	write       func(context.Context, io.Writer, *report) error
	writeTables func(context.Context, io.Writer, *overview) error
	// sample is the default of [Options.Sample].
	sample int
}

var writers = map[Format]writer{
	Text:     {fromSample(textReport, All), tablesForTerminal(plainGrid, textReport), defaultSample},
	Table:    {fromSample(tableReport, All), tablesForTerminal(grid, tableReport), defaultSample},
	Markdown: {fromSample(markdownReport, markdownRowLimit), writeTablesMarkdown, defaultSample},
	JSON:     {writeJSON, writeTablesJSON, All},
	HTML:     {writeHTML, writeTablesHTML, defaultSample},
	CSV:      {writeCSV, writeTablesCSV, All},
	XLSX:     {writeXLSX, writeTablesXLSX, All},
	JUnit:    {writeJUnit, writeTablesJUnit, defaultSample},
}

// Write writes the report of a result to w.
func Write(ctx context.Context, w io.Writer, result *lakediff.Result, opts Options) error {
	format, opts, err := writerFor(opts)
	if err != nil {
		return err
	}
	return format.write(ctx, w, newReport(result, opts))
}

// writerFor also gives the options that format's sample.
func writerFor(opts Options) (writer, Options, error) {
	format, ok := writers[cmp.Or(opts.Format, Text)]
	if !ok {
		return format, opts, fmt.Errorf("there is no format %q; choose text, table, json, markdown, html, csv, xlsx or junit", opts.Format)
	}
	opts.Sample = cmp.Or(opts.Sample, format.sample)
	return format, opts, nil
}

// fromSample is for a format that is built in memory, and has room for so many rows of each kind.
func fromSample(build func(*report) (string, error), room int) func(context.Context, io.Writer, *report) error {
	return func(ctx context.Context, w io.Writer, r *report) error {
		if err := r.fetchSample(ctx, min(r.size, room)); err != nil {
			return err
		}
		text, err := build(r)
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, text)
		return err
	}
}
