package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	iceberggo "github.com/apache/iceberg-go"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// filePathFieldID is the reserved id of the file_path column of a position delete file.
const filePathFieldID = 2147483546

// deleteIndex finds the delete files that apply to a data file, by the rules of scan planning.
type deleteIndex struct {
	table *Table
	// byDataFile holds deletion vectors, and the position delete files that name only one data file.
	byDataFile map[string][]*entry
	// The other two are by partition key. Global equality deletes are under the empty key.
	position map[string][]positionFile
	equality map[string][]equalityFile
}

// positionFile is a position delete file that can name any data file from first to last.
type positionFile struct {
	*entry
	first, last string
}

type equalityFile struct {
	*snapshot.EqualityDelete
	ranges []columnRange
}

// columnRange encloses the values that an equality delete file has in one column.
type columnRange struct {
	column column
	bounds snapshot.Bounds
}

func (t *Table) indexDeletes(deletes []*entry, s *tableSchema) (*deleteIndex, error) {
	index := &deleteIndex{t, map[string][]*entry{}, map[string][]positionFile{}, map[string][]equalityFile{}}
	for _, e := range deletes {
		key := e.partition.key
		if e.ContentType() == iceberggo.EntryContentEqDeletes {
			file, err := t.equalityFile(e, s)
			if err != nil {
				return nil, err
			}
			key = file.Origin.Partition
			index.equality[key] = append(index.equality[key], file)
			continue
		}
		first, last := string(e.LowerBoundValues()[filePathFieldID]), string(e.UpperBoundValues()[filePathFieldID])
		switch target := e.ReferencedDataFile(); {
		case target != nil:
			index.byDataFile[*target] = append(index.byDataFile[*target], e)
		case e.isVector():
			return nil, fmt.Errorf("the metadata is corrupt: a deletion vector in %s names no data file", e.path)
		case first == last && strings.HasSuffix(first, ".parquet"): // A whole name, and not a truncated one.
			index.byDataFile[first] = append(index.byDataFile[first], e)
		default:
			index.position[key] = append(index.position[key], positionFile{e, first, last})
		}
	}
	return index, nil
}

// covers takes last as a prefix too, which is safe whether or not a truncated bound was rounded up.
func (f positionFile) covers(path string) bool {
	return f.first <= path && (path <= f.last || strings.HasPrefix(path, f.last))
}

func (x *deleteIndex) positions(data *entry) (*snapshot.Positions, error) {
	var vectors, files []*entry
	for _, e := range x.byDataFile[data.path] {
		switch {
		case e.sequence < data.sequence:
		case e.isVector():
			vectors = append(vectors, e)
		default:
			files = append(files, e)
		}
	}
	if len(vectors) > 1 {
		return nil, fmt.Errorf("the metadata is corrupt: the data file %s has %d deletion vectors", data.path, len(vectors))
	}
	if len(vectors) == 1 { // It includes what earlier delete files removed.
		return x.table.vectorPositions(vectors[0], data)
	}
	for _, f := range x.position[data.partition.key] {
		if f.sequence >= data.sequence && f.covers(data.path) {
			files = append(files, f.entry)
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	paths := make([]string, len(files))
	for i, e := range files {
		paths[i] = x.table.place.locate(e.path)
	}
	return &snapshot.Positions{
		ID:    strings.Join(paths, "\n"),
		Count: snapshot.Unknown, // Delete files can repeat a position.
		Load: func(ctx context.Context) (*roaring64.Bitmap, error) {
			return x.table.loadPositions(ctx, files, data)
		},
	}, nil
}

// equalityDeletes leaves out those that statistics rule out, so that a file which they miss can still be skipped.
func (x *deleteIndex) equalityDeletes(data *entry) []*snapshot.EqualityDelete {
	if len(x.equality) == 0 {
		return nil
	}
	known := map[int]*snapshot.Bounds{}
	misses := func(r columnRange) bool {
		bounds, looked := known[r.column.id]
		if !looked {
			if b, ok := x.table.bounds(data, r.column); ok {
				bounds = &b
			}
			known[r.column.id] = bounds
		}
		return bounds != nil && disjoint(*bounds, r.bounds)
	}
	var files []*snapshot.EqualityDelete
	for _, key := range []string{"", data.partition.key} {
		for _, f := range x.equality[key] {
			if f.Origin.Sequence > data.sequence && !slices.ContainsFunc(f.ranges, misses) {
				files = append(files, f.EqualityDelete)
			}
		}
	}
	return files
}

func (t *Table) equalityFile(e *entry, s *tableSchema) (equalityFile, error) {
	file, err := t.equalityDeletes.get(e.path, func() (*snapshot.EqualityDelete, error) {
		path := t.place.locate(e.path)
		fields, err := t.meta.fieldsByID(e.EqualityFieldIDs())
		if err != nil {
			return nil, fmt.Errorf("cannot apply the equality delete file %s: %w", path, err)
		}
		origin := snapshot.Origin{Sequence: e.sequence}
		if !e.partition.global {
			origin.Partition = e.partition.key
		}
		return &snapshot.EqualityDelete{Path: path, Origin: origin, Fields: fields}, nil
	})
	result := equalityFile{EqualityDelete: file}
	for _, id := range e.EqualityFieldIDs() {
		if bounds, ok := t.bounds(e, s.byID[id]); ok {
			result.ranges = append(result.ranges, columnRange{s.byID[id], bounds})
		}
	}
	return result, err
}

// fieldsByID takes the fields from the newest schema that has them all, where their types are widest.
func (m *metadata) fieldsByID(ids []int) ([]schema.Field, error) {
	if len(ids) == 0 {
		return nil, errors.New("it names no fields to match on")
	}
	for _, candidate := range slices.Backward(m.Schemas) {
		s, err := m.schemaByID(candidate.id)
		if err != nil {
			return nil, err
		}
		if fields, found := cutTo(s.columns, ids); found == len(ids) {
			return fields, nil
		}
	}
	return nil, fmt.Errorf("no schema of the table has the fields %v that it matches on", ids)
}
