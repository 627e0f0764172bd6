package render

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/fieldpath"
	"github.com/lakediff/lakediff/internal/visible"
)

// valueFormat is the one way in which values become text. Two values that differ never come out alike.
type valueFormat struct {
	// width is the most characters of a value to show, and columns the most values of a row.
	width, columns int
}

var (
	lineValues = valueFormat{width: 80, columns: 30}
	pageValues = valueFormat{width: 300, columns: 100}
)

// absent stands for the side that lacks a list element or a map entry.
const absent = "(absent)"

// value shortens a long value to its start and a fingerprint of the whole.
func (f valueFormat) value(v lakediff.Value) string {
	runes := []rune(v.String())
	if len(runes) <= f.width {
		return spell(v, v.String(), visible.Text)
	}
	return spell(v, string(runes[:f.width]), visible.Text) + "…" + fingerprint(v)
}

// cell shortens two long values to the part where they first differ.
func (f valueFormat) cell(c lakediff.Cell) (before, after string) {
	switch c.Kind {
	case lakediff.Added:
		return absent, f.value(c.New)
	case lakediff.Removed:
		return f.value(c.Old), absent
	}
	a, b := []rune(c.Old.String()), []rune(c.New.String())
	start := 0
	if same := commonPrefix(a, b); max(len(a), len(b)) > f.width && same > f.width/2 {
		start = same - f.width/4
	}
	excerpt := func(v lakediff.Value, runes []rune, escape func(string) string) string {
		end := min(start+f.width, len(runes))
		text := spell(v, string(runes[start:end]), escape)
		if start > 0 {
			text = "…" + text
		}
		if end < len(runes) {
			text += "…"
		}
		return text
	}
	before, after = excerpt(c.Old, a, visible.Text), excerpt(c.New, b, visible.Text)
	// An é can be one character or two, and both look the same.
	if norm.NFC.String(before) == norm.NFC.String(after) {
		return excerpt(c.Old, a, visible.ASCII), excerpt(c.New, b, visible.ASCII)
	}
	return before, after
}

// row writes a row as a=1, b='x'.
func (f valueFormat) row(row lakediff.Row) string {
	names, values := f.header(row), f.values(row)
	for i := range min(len(values), f.columns) {
		values[i] = names[i] + "=" + values[i]
	}
	return strings.Join(values, ", ")
}

// header names the columns of values.
func (f valueFormat) header(row lakediff.Row) []string {
	var names []string
	for i, column := range row.Columns {
		if i == f.columns {
			return append(names, "…")
		}
		names = append(names, columnName(column))
	}
	return names
}

// values sums up the end of a very wide row as one last value.
func (f valueFormat) values(row lakediff.Row) []string {
	var values []string
	for i, v := range row.Values {
		if i == f.columns {
			return append(values, plural(len(row.Values)-i, "more column")+" "+fingerprint(row.Values[i:]...))
		}
		values = append(values, f.value(v))
	}
	return values
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// spell quotes text, so that '1' is not 1 and 'NULL' is not NULL.
func spell(v lakediff.Value, part string, escape func(string) string) string {
	if v.IsText() {
		return "'" + escape(quoteEscaper.Replace(part)) + "'"
	}
	return escape(part)
}

func fingerprint(values ...lakediff.Value) string {
	var text []byte
	for _, v := range values {
		text = fmt.Appendf(text, "%t%q", v.IsText(), v.String())
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("#%x", sum[:4])
}

func commonPrefix(a, b []rune) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func columnName(name string) string { return visible.Text(fieldpath.QuoteName(name)) }

// clip makes text that is not a value fit to show, such as the type of a struct with a thousand fields.
func clip(text string) string {
	const width = 300
	if runes := []rune(text); len(runes) > width {
		text = string(runes[:width]) + "…"
	}
	return visible.Text(text)
}
