package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/lakediff/lakediff/internal/samebytes"
)

// Layout says where the column chunks of a local file lie.
type Layout struct {
	path   string
	footer *metadata.FileMetaData
	// leaves lists the chunks of a row group that make up each column.
	leaves [][]int
	// RowGroups has the number of rows in each.
	RowGroups []int64
}

// ReadLayout reads a local file's footer.
func ReadLayout(path string) (_ *Layout, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The library panics at some schemas that the engine reads.
			err = fmt.Errorf("%s: %v", path, cause)
		}
	}()
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	l := &Layout{path: path, footer: reader.MetaData()}
	for leaf := range l.footer.Schema.NumColumns() {
		if leaf == 0 || l.footer.Schema.ColumnRoot(leaf) != l.footer.Schema.ColumnRoot(leaf-1) {
			l.leaves = append(l.leaves, nil)
		}
		l.leaves[len(l.leaves)-1] = append(l.leaves[len(l.leaves)-1], leaf)
	}
	for i, group := range l.footer.RowGroups {
		if len(group.Columns) != l.footer.Schema.NumColumns() || group.NumRows < 0 {
			err = fmt.Errorf("%s: row group %d does not fit the schema", path, i)
		}
		l.RowGroups = append(l.RowGroups, group.NumRows)
	}
	return l, errors.Join(err, reader.Close())
}

// Columns counts the file's top-level columns that hold values.
func (l *Layout) Columns() int { return len(l.leaves) }

// RowGroup is an open row group.
type RowGroup struct {
	layout *Layout
	number int
	file   *os.File
}

// Open opens a row group by its number.
func (l *Layout) Open(number int) (*RowGroup, error) {
	opened, err := os.Open(l.path)
	return &RowGroup{l, number, opened}, err
}

// Close closes the file.
func (g *RowGroup) Close() error { return g.file.Close() }

// SameColumn reports whether a column, and one of another row group, are the same bytes with the same meaning.
// If so it gives their size. What cannot be read is not the same, and is left for the engine to complain of.
func (g *RowGroup) SameColumn(ctx context.Context, column int, other *RowGroup, otherColumn int) (size int64, same bool) {
	leaves, otherLeaves := g.layout.leaves[column], other.layout.leaves[otherColumn]
	if !g.layout.footer.Schema.ColumnRoot(leaves[0]).Equals(other.layout.footer.Schema.ColumnRoot(otherLeaves[0])) {
		return 0, false
	}
	chunks, otherChunks := g.chunks(leaves), other.chunks(otherLeaves)
	if len(chunks) != len(leaves) || !slices.EqualFunc(chunks, otherChunks, func(a, b chunk) bool { return a.outline == b.outline }) {
		return 0, false
	}
	for i, c := range chunks {
		if !samebytes.InSections(ctx, c.bytes, otherChunks[i].bytes) || !c.holdsItsValues(ctx) {
			return 0, false
		}
		size += c.size
	}
	return size, true
}

type chunk struct {
	outline
	bytes *io.SectionReader
}

// outline is all that decoding a chunk takes, besides the schema and the bytes.
type outline struct{ codec, physicalType, values, size int64 }

// chunks stops at the first that is not plainly in this file.
func (g *RowGroup) chunks(leaves []int) (chunks []chunk) {
	for _, leaf := range leaves {
		column := g.layout.footer.RowGroups[g.number].Columns[leaf]
		facts := column.MetaData
		if facts == nil || column.GetFilePath() != "" || column.IsSetCryptoMetadata() {
			break
		}
		// Some writers give 0 for a dictionary that is not there. The engine takes the start in the same way.
		start := facts.DataPageOffset
		if dictionary := facts.GetDictionaryPageOffset(); dictionary >= int64(len("PAR1")) {
			start = dictionary
		}
		chunks = append(chunks, chunk{
			outline{int64(facts.Codec), int64(facts.Type), facts.NumValues, facts.TotalCompressedSize},
			io.NewSectionReader(g.file, start, facts.TotalCompressedSize),
		})
	}
	return chunks
}
