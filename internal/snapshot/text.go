package snapshot

import "github.com/lakediff/lakediff/internal/schema"

// TextFile says how the engine reads a CSV or JSON file with no detection of its own.
type TextFile struct {
	// Path is the file itself, or a temporary copy of it.
	Path string
	// CopiedBecause is set for a copy. It completes "DuckDB cannot read ...".
	CopiedBecause string
	Gzip          bool

	// Rows counts the rows of data. It is Unknown if the file was not read to its end.
	Rows int64
	// LongestRow is in bytes.
	LongestRow int

	// One of these is set.
	CSV  *CSVLayout
	JSON *JSONLayout
}

// CSVLayout is the dialect of a CSV file.
type CSVLayout struct {
	// Encoding is utf-8, utf-16 or latin-1.
	Encoding string
	// Quote and Escape are empty in a file that has no quoting.
	Separator, Quote, Escape string
	// Skip counts the lines above the header, or above the data if there is no Header.
	Skip   int
	Header bool
	// Fields names each field of a row. One that is not a column of the snapshot has no name and no values in the file.
	Fields []string
	// Types has the type that a user's SQL sees each column of the snapshot as.
	Types []schema.Type
	// EmptyRows says that the engine returns rows with no values, which are not data.
	EmptyRows bool
}

// JSONLayout is the arrangement of a JSON file.
type JSONLayout struct {
	// Format is array, newline_delimited or unstructured.
	Format string
	// Stored has the key and the type under which the file holds each column of the snapshot. They differ from the
	// column's only in a copy, where text stands for the values that the engine's parser would round.
	Stored []schema.Field
}
