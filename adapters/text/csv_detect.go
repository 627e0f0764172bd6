package text

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// sampleRows is how many rows the separator and the header are judged by.
	sampleRows = 200
	// maxTitleRows is how far down a header is looked for.
	maxTitleRows = 50
)

// layout is what has to be known before the rows of a CSV file can be read.
type layout struct {
	dialect
	// firstLine is the line of the header, or of the first row in a file with no header.
	firstLine int
	// titles are the lines above it that have text and that the user did not ask to skip.
	titles []string
}

// sampleRow is a row, not empty, near the top of a file.
type sampleRow struct {
	line   int
	fields []string
	// filled counts the fields that have text, and values those that are numbers or dates.
	filled, values int
	afterEmpty     bool
}

// guess is how the top of a file reads under one separator.
type guess struct {
	layout
	width int
	// fit is the share of rows that are as wide as the header.
	fit float64
}

var separatorLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^"?(?i:sep)=([\x01-\x09\x20-\x21\x23-\x7e])"?[,;\t]*(\r|\n|$)`)
})

// detectLayout judges by the top of the file. Whatever it decides, every row is then held to it.
func detectLayout(w *window, name string, options Options, backslash bool) (layout, error) {
	for !w.last && countLineEnds(w.data) < max(options.HeaderLine, 0)+3 {
		if err := w.advance(); errors.Is(err, errLongRow) {
			break // Reading the rows will name the line.
		} else if err != nil {
			return layout{}, err
		}
	}
	// Of separators that fit equally well, the one least likely to be in ordinary text comes first.
	candidates, usual := "\t;,|\x01", byte(',')
	if strings.EqualFold(path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")), ".tsv") {
		usual = '\t'
	}
	from := max(options.HeaderLine, 1)
	if declared := separatorLine().FindSubmatch(w.data[:min(len(w.data), 1024)]); declared != nil {
		candidates, usual, from = string(declared[1]), declared[1][0], max(from, 2)
	}
	if options.Separator != "" {
		candidates, usual = options.Separator, options.Separator[0]
	}
	try := func(separator byte) guess {
		d := dialect{separator: separator, quote: options.quote(), backslash: backslash}
		return guessLayout(w, d, from, options.HeaderLine == 0)
	}
	best := guess{}
	for _, separator := range []byte(candidates) {
		g := try(separator)
		if g.width > 1 && cmp.Or(cmp.Compare(g.fit, best.fit), cmp.Compare(g.width, best.width)) > 0 {
			best = g
		}
	}
	if best.width == 0 {
		best = try(usual)
	}
	return best.layout, nil
}

func guessLayout(w *window, d dialect, from int, findTitles bool) guess {
	rows, broken := sample(w, d, from)
	g := guess{layout: layout{dialect: d, firstLine: from}}
	if len(rows) == 0 {
		return g
	}
	header := 0
	if findTitles {
		header = findHeader(rows)
	}
	for _, title := range rows[:header] {
		g.titles = append(g.titles, strings.TrimRight(strings.Join(title.fields, string(d.separator)), string(d.separator)))
	}
	rows = rows[header:]
	g.firstLine, g.width = rows[0].line, len(rows[0].fields)
	g.fit = float64(countWidth(rows, g.width)) / float64(len(rows)+broken)
	g.spaced = g.width > 1 && d.separator != ' ' && isSpaced(w, d, g.firstLine)
	return g
}

// sampleReader reads what is in the window, from a line on, and leaves the window as it is.
func sampleReader(w *window, d dialect, from int) *rowReader {
	data := w.data
	if !w.last {
		data = data[:bytes.LastIndexAny(data, "\r\n")+1]
	}
	r := newRowReader(windowOver(data), d)
	_ = r.skipTo(from) // With all its text in memory, it can only run out of lines.
	return r
}

// skipTo passes over the lines before the given one, whatever quotes are in them.
func (r *rowReader) skipTo(line int) error {
	d := r.dialect
	defer func() { r.dialect = d }()
	r.dialect = dialect{separator: '\n'}
	for range line - 1 {
		if err := r.next(); err != nil {
			return err
		}
	}
	return nil
}

// sample returns the first rows, and 1 if a fault in the quoting ended them.
func sample(w *window, d dialect, from int) (rows []sampleRow, broken int) {
	r := sampleReader(w, d, from)
	for afterEmpty, line, counted := false, from, r.pos; len(rows) < sampleRows; {
		if err := r.next(); errors.Is(err, io.EOF) || err != nil && !w.last && len(rows) > 1 {
			break
		} else if err != nil {
			return rows, 1
		}
		if r.isEmpty() {
			afterEmpty = true
			continue
		}
		line, counted = line+countLineEnds(r.data[counted:r.start]), r.start
		row := sampleRow{line: line, afterEmpty: afterEmpty}
		for _, field := range r.fields {
			row.fields = append(row.fields, string(field))
			if field = bytes.TrimSpace(field); len(field) > 0 {
				row.filled++
			}
			if isValue(field) {
				row.values++
			}
		}
		rows, afterEmpty = append(rows, row), false
	}
	return rows, 0
}

// isSpaced reports whether a space follows every separator in the header, and comes before every bare field below it.
func isSpaced(w *window, d dialect, from int) bool {
	d.spaced = true
	r := sampleReader(w, d, from)
	if r.next() != nil || r.oddity != "" {
		return false
	}
	for i := 0; i < sampleRows && !r.unspaced && r.next() == nil; {
		i++
	}
	return !r.unspaced
}

func countWidth(rows []sampleRow, width int) (n int) {
	for _, row := range rows {
		if len(row.fields) == width {
			n++
		}
	}
	return n
}

// findHeader returns the first row, unless the rows down to some other one can only be titles.
func findHeader(rows []sampleRow) int {
	for i := 1; i < min(len(rows), maxTitleRows); i++ {
		table := rows[i:]
		if rows[i].filled > 1 && 2*countWidth(table, len(rows[i].fields)) > len(table) && areTitles(rows[:i], table) {
			return i
		}
	}
	return 0
}

// areTitles is wary, because a header that is taken for a title makes a row of data the header.
func areTitles(above, table []sampleRow) bool {
	header := table[0]
	overValues := slices.ContainsFunc(table[1:], func(row sampleRow) bool { return row.values > header.values })
	// Years and dates can name columns, but hardly the first.
	if isValue([]byte(strings.TrimSpace(header.fields[0]))) {
		return false
	}
	likeData := header.values > 0 && !overValues
	// In a file of one column, such as "Smith, John", a comma and a space are prose and the rows above are data.
	likeData = likeData || !overValues && strings.HasPrefix(header.fields[1], " ")
	setApart := false
	for i, row := range slices.Backward(above) {
		setApart = setApart || i == len(above)-1 && header.afterEmpty
		first := strings.TrimSpace(row.fields[0])
		padded := len(row.fields) == len(header.fields)
		switch {
		case strings.HasPrefix(first, "#") && !padded:
		case likeData && (!setApart || row.filled > 1):
			return false
		case padded && first == "" && row.filled == len(row.fields)-1: // A header over an index column, as pandas writes.
			return false
		case row.filled >= header.filled && (padded || !setApart || !overValues):
			return false
		case setApart && (row.filled <= 2 || overValues && header.values == 0):
		case row.filled == 1 && (overValues || len(above) < len(table) && strings.Contains(first, " ")):
		case row.filled == 1 && padded && first != "" && len(above) < len(table) && header.filled > 2:
		case padded && 2*row.filled <= header.filled+1 && overValues && header.values == 0: // Names of column groups.
		default:
			return false
		}
		setApart = setApart || row.afterEmpty
	}
	return true
}

// TitleNotes points out that two CSV files differ above their headers, in case those lines are data after all.
func TitleNotes(left, right *Input) []string {
	if left == nil || right == nil {
		return nil
	}
	for i := range min(len(left.layout.titles), len(right.layout.titles)) {
		if l, r := left.layout.titles[i], right.layout.titles[i]; l != r {
			return []string{"the lines above the headers differ, and were not compared: " + excerpt(l) + " and " + excerpt(r)}
		}
	}
	return nil
}

// isValue reports whether a cell is a number or a date in any spelling.
func isValue(cell []byte) bool {
	var p profile
	p.add(cell)
	return p.numbers.seen()+p.dates.seen() > 0
}
