package lakediff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/adapters/text"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

// CSV is a file of separated values, plain or gzipped. The location "-" is standard input.
func CSV(location string) Source { return Source{format: snapshot.CSV, location: location} }

// JSON is a file of JSON Lines, or of one array of objects, plain or gzipped. The location "-" is standard input.
func JSON(location string) Source { return Source{format: snapshot.JSON, location: location} }

// TextOptions settle what a text file can leave ambiguous. What is left empty is detected.
type TextOptions struct {
	// Encoding is a name such as "utf-16le" or "windows-1250". The other options are only for CSV.
	Encoding string
	// Separator is one ASCII character.
	Separator string
	// Quote is one ASCII character, or "none".
	Quote string
	// HeaderLine is the line that the header is on, counted from 1, or [NoHeader].
	HeaderLine int
	// DecimalMark is "." or ",".
	DecimalMark string
	// DateOrder is "dmy", "mdy" or "ymd".
	DateOrder string
}

// NoHeader as a HeaderLine says that the first row is data. The columns are named column1, column2 and so on.
const NoHeader = text.NoHeader

// WithText says how the source is written, if it is a CSV or JSON file. Other sources ignore it.
func (s Source) WithText(options TextOptions) Source {
	s.text = options
	return s
}

// anyText is the format of a file whose first characters must show whether it is CSV or JSON.
const anyText snapshot.Format = "text"

var textExtensions = map[string]snapshot.Format{
	".csv": snapshot.CSV, ".tsv": snapshot.CSV, ".psv": snapshot.CSV, ".tab": snapshot.CSV, ".txt": anyText,
	".json": snapshot.JSON, ".jsonl": snapshot.JSON, ".ndjson": snapshot.JSON,
}

// textFormat is empty for a source that is not a text file.
func (s Source) textFormat() snapshot.Format {
	s = s.withRefSplit()
	if s.format == snapshot.CSV || s.format == snapshot.JSON {
		return s.format
	}
	name := strings.TrimSuffix(strings.ToLower(s.location), ".gz")
	info, err := os.Stat(storage.Normalize(s.location))
	switch format := textExtensions[path.Ext(name)]; {
	case s.format != "" || strings.HasSuffix(name, ".metadata.json") || err == nil && info.IsDir() && name != text.Stdin:
		return ""
	case format == "" && (name == text.Stdin || name == "/dev/stdin" || err == nil && !info.Mode().IsRegular()):
		return anyText
	default:
		return format
	}
}

// opened is a source that has been read. A JSON file has no snapshot until it is known what it is compared with.
type opened struct {
	pinned    *snapshot.Snapshot
	json      *text.JSON
	csv       *text.Input
	source    Source
	unchanged func() error
	err       error
}

// resolveSides reads text files at the same time, since that takes a pass over each.
func (s *session) resolveSides(ctx context.Context, left, right Source, opts Options) (l, r *snapshot.Snapshot, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var both [2]opened
	var reading sync.WaitGroup
	for i, source := range []Source{left, right} {
		open := func() {
			if both[i] = s.open(ctx, source, opts.SchemaOnly || opts.StructuralOnly); both[i].err != nil && i == 0 {
				cancel()
			}
		}
		if source.textFormat() != "" && s.server == nil {
			reading.Go(open)
		} else if ctx.Err() == nil || i == 0 {
			open()
		}
	}
	reading.Wait()
	for i, side := range both {
		if side.err != nil {
			return nil, nil, fmt.Errorf("%s side: %w", sides[i], side.err)
		}
	}
	var against [2][]schema.Field
	for i, side := range both {
		if s.csvFiles[i] = side.csv; side.pinned != nil {
			against[1-i] = side.pinned.Columns
		}
	}
	if notes := text.TitleNotes(both[0].csv, both[1].csv); notes != nil {
		both[1].pinned.Notes = append(both[1].pinned.Notes, notes...)
	}
	if both[0].json != nil && both[1].json != nil {
		// Two files with no rows have no keys either, and yet are the same.
		none := []schema.Field{{Name: "value"}}
		for _, name := range opts.Key {
			none = append(none, schema.Field{Name: name})
		}
		against[0] = none[min(len(opts.Key), 1):]
		against[1] = against[0]
		// United types never differ, which would leave a comparison of the schemas alone with nothing to find.
		text.Unite(both[0].json, both[1].json, opts.Rename, opts.SchemaOnly)
	}
	for i := range both {
		if both[i].pinned, err = both[i].settle(ctx, against[i]); err != nil {
			return nil, nil, fmt.Errorf("%s side: %w", sides[i], err)
		}
	}
	return both[0].pinned, both[1].pinned, nil
}

// open reads any source. With columnsOnly, it may learn nothing more about a text file.
func (s *session) open(ctx context.Context, source Source, columnsOnly bool) (o opened) {
	format := source.textFormat()
	if format == "" || s.server != nil {
		o.pinned, o.err = s.resolve(ctx, source)
		return o
	}
	o.source = source.withRefSplit()
	location := storage.Normalize(o.source.location)
	switch {
	case location == "":
		return opened{err: errors.New("the operand names no file")}
	case o.source.ref != "":
		return opened{err: errNoVersions(location)}
	case location == text.Stdin && s.stdinTaken.Swap(true):
		return opened{err: errors.New("standard input can be read only once; save one of the two in a file")}
	}
	file := text.File{Path: location, TempDir: s.conn.TempDir(), Options: text.Options(source.text)}
	if storage.IsRemote(location) {
		if file.Content, o.unchanged, o.err = s.fetchText(ctx, o.source); o.err != nil {
			return o
		}
	} else if info, err := os.Stat(location); err == nil && info.Mode().IsRegular() {
		o.unchanged = storage.Watch(location)
	}
	input, err := text.Open(ctx, file)
	if err == nil && (format == snapshot.JSON || format == anyText && input.LooksLikeJSON()) {
		o.json, err = input.JSON(ctx)
	} else if err == nil {
		o.csv = input
		o.pinned, err = input.CSV(ctx, columnsOnly)
	}
	if err != nil {
		o.err = fmt.Errorf("%s: %w", file.Name(), err)
	}
	return o
}

func (o opened) settle(ctx context.Context, against []schema.Field) (pinned *snapshot.Snapshot, err error) {
	switch pinned = o.pinned; {
	case o.err != nil:
		return nil, o.err
	case o.json != nil:
		if pinned, err = o.json.Snapshot(ctx, against); err != nil {
			return nil, fmt.Errorf("%s: %w", o.source.location, err)
		}
	case pinned == nil:
		return nil, context.Cause(ctx)
	}
	if pinned.Text != nil {
		pinned.Operand, pinned.Unchanged = o.source.String(), o.unchanged
	}
	return pinned, nil
}

// dropSharedRows spares the engine the rows that two large CSV files have in common, and returns how many they are.
func (s *session) dropSharedRows(ctx context.Context, c *planner.Comparison) (int64, error) {
	key := c.KeyForSharedRows()
	if key == nil {
		return 0, nil
	}
	return text.DropSharedRows(ctx, s.csvFiles, [2]*snapshot.TextFile{c.Snapshot(sides[0]).Text, c.Snapshot(sides[1]).Text}, key)
}

// checkRowCounts makes sure that the engine saw as many rows in a text file as there are.
func checkRowCounts(c *planner.Comparison, summary Summary) error {
	for i, rows := range []int64{summary.LeftRows, summary.RightRows} {
		pinned := c.Snapshot(sides[i])
		if pinned.Text != nil && pinned.Text.Rows != rows && c.Options.Where == "" && !c.Options.SchemaOnly {
			return fmt.Errorf("%s side: %s has %d rows, but the engine read %d; save it again as plain UTF-8",
				sides[i], pinned.Location, pinned.Text.Rows, rows)
		}
	}
	return nil
}
