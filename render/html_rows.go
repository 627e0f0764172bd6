package render

import (
	"slices"

	"github.com/lakediff/lakediff"
)

// pageRow is a changed row, with its two sides next to each other.
type pageRow struct {
	Key   string
	Cells []pageCell
	// Others are the columns that Cells leaves out, up to a number that a page can hold. Hidden counts the rest.
	Others []pageCell
	Hidden int
}

type pageCell struct {
	// Within is the part of the path that follows the Column.
	Column, Within string
	Old, New       marked
}

// marked is a value, cut around the part that differs from the other side.
type marked struct{ Before, Middle, After string }

func newPageRow(row lakediff.SampledRow) pageRow {
	p := pageRow{Key: pageValues.row(row.Key)}
	shown := map[string]bool{}
	for _, column := range row.Key.Columns {
		shown[column] = true
	}
	for _, cell := range row.Cells {
		c := pageCell{Column: columnName(cell.Column)}
		if path := clip(cell.Path); len(path) > len(c.Column) {
			c.Within = path[len(c.Column):]
		}
		c.Old, c.New = mark(pageValues.cell(cell))
		p.Cells = append(p.Cells, c)
		// A nested value also appears whole among the others, as the setting of the part that changed.
		shown[cell.Column] = shown[cell.Column] || c.Within == ""
	}
	for _, column := range slices.Concat(row.New.Columns, row.Old.Columns) {
		switch {
		case shown[column]:
		case len(p.Others) == pageValues.columns:
			p.Hidden++
		default:
			p.Others = append(p.Others, pageCell{Column: columnName(column), Old: side(row.Old, column), New: side(row.New, column)})
		}
		shown[column] = true
	}
	return p
}

func side(row lakediff.Row, column string) marked {
	if value, ok := row.Get(column); ok {
		return marked{Before: pageValues.value(value)}
	}
	return marked{Before: absent}
}

// mark finds the part that differs. Where little is shared, that is the whole of both values.
func mark(before, after string) (marked, marked) {
	a, b := []rune(before), []rune(after)
	start, end := commonPrefix(a, b), 0
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if shared := start + end; shared < 4 || 2*shared < min(len(a), len(b)) {
		return marked{Before: before}, marked{Before: after}
	}
	cut := func(runes []rune) marked {
		return marked{string(runes[:start]), string(runes[start : len(runes)-end]), string(runes[len(runes)-end:])}
	}
	return cut(a), cut(b)
}
