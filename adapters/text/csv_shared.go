package text

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/lakediff/lakediff/internal/snapshot"
)

// errNoGain ends a merge that cannot spare the engine its work.
var errNoGain = errors.New("the files are not in the order of their key, or have little in common")

// DropSharedRows walks two CSV files that have been checked, and points their facts at copies without the rows that
// both have letter for letter. It returns how many those are. That is zero, and nothing is changed, unless the files
// have the same header and their rows are in strictly rising order of the key, which also proves that no key repeats.
func DropSharedRows(ctx context.Context, inputs [2]*Input, facts [2]*snapshot.TextFile, key []string) (int64, error) {
	if !slices.Equal(facts[0].CSV.Fields, facts[1].CSV.Fields) {
		return 0, nil
	}
	m := merge{mostKept: (facts[0].Rows + facts[1].Rows) / 2}
	for _, name := range key {
		m.key = append(m.key, slices.Index(facts[0].CSV.Fields, name))
	}
	copies := [2]snapshot.TextFile{*facts[0], *facts[1]}
	err := inputs[0].rewrite(ctx, &copies[0], func(left *csvScan, leftOut *bufio.Writer) error {
		return inputs[1].rewrite(ctx, &copies[1], func(right *csvScan, rightOut *bufio.Writer) error {
			return m.run(&cursor{scan: left, out: leftOut}, &cursor{scan: right, out: rightOut})
		})
	})
	if errors.Is(err, errNoGain) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	for i := range copies {
		copies[i].CopiedBecause = "only the rows that differ"
		*facts[i] = copies[i]
	}
	return m.shared, nil
}

type merge struct {
	// key has the positions of the key's fields.
	key                    []int
	shared, kept, mostKept int64
}

// cursor is one file's place in a merge. At the end of the file, it has no row.
type cursor struct {
	scan *csvScan
	out  *bufio.Writer
	row  [][]byte
	// last holds copies of the key's fields in the row before, at their positions.
	last [][]byte
}

func (m *merge) run(left, right *cursor) error {
	err := cmp.Or(m.advance(left), m.advance(right))
	for err == nil && (left.row != nil || right.row != nil) {
		switch {
		case slices.EqualFunc(left.row, right.row, bytes.Equal):
			m.shared++
			err = cmp.Or(m.advance(left), m.advance(right))
		case right.row == nil || left.row != nil && m.compare(left.row, right.row) <= 0:
			err = m.keep(left)
		default:
			err = m.keep(right)
		}
	}
	return err
}

func (m *merge) keep(c *cursor) error {
	if m.kept++; m.kept > m.mostKept {
		return errNoGain
	}
	writeRow(c.out, c.row)
	return m.advance(c)
}

func (m *merge) advance(c *cursor) (err error) {
	if c.row != nil && c.last == nil {
		c.last = make([][]byte, len(c.row))
	}
	for _, i := range m.key {
		if c.row != nil {
			c.last[i] = append(c.last[i][:0], c.row[i]...)
		}
	}
	if c.row, err = c.scan.nextRow(); errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil && c.last != nil && m.compare(c.last, c.row) >= 0 {
		return errNoGain
	}
	return err
}

// compare puts shorter text first, which is the order of whole numbers, and of dates and codes of one length.
func (m *merge) compare(a, b [][]byte) int {
	for _, i := range m.key {
		if order := cmp.Or(len(a[i])-len(b[i]), bytes.Compare(a[i], b[i])); order != 0 {
			return order
		}
	}
	return 0
}
