// Package render writes the result of a comparison as a report.
//
// In every format, names and values from the data stay text: they cannot move a terminal's cursor, add markup,
// or mention a person.
package render

import (
	"cmp"
	"context"
	"fmt"
	"io"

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
	// HTML is one page that fetches nothing, and is cut to stay under 5 MB.
	HTML Format = "html"
)

// None, as [Options.Sample] or [Options.Top], leaves that part of the report out.
const None = -1

const (
	defaultSample = 20
	defaultTop    = 5
)

// Options says how to write a report. The zero value gives plain text.
type Options struct {
	Format Format
	// Sample is how many rows of each kind to show. Zero means 20, or for JSON all of them.
	Sample int
	// Top is how many of the most changed columns to rank. Zero means 5. JSON and HTML hold them all.
	Top int
	// Color adds terminal colours to Text and Table.
	Color bool
}

var formats = map[Format]func(*report) (string, error){
	Text:     textReport,
	Table:    tableReport,
	Markdown: markdownReport,
	HTML:     htmlReport,
}

// Write writes the report of a result to w.
func Write(ctx context.Context, w io.Writer, result *lakediff.Result, opts Options) error {
	if opts.Format == JSON {
		return writeJSON(ctx, w, result, opts)
	}
	format, ok := formats[cmp.Or(opts.Format, Text)]
	if !ok {
		return fmt.Errorf("there is no format %q; choose text, table, json, markdown or html", opts.Format)
	}
	r, err := gather(ctx, result, opts)
	if err != nil {
		return err
	}
	text, err := format(r)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}
