package planner

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// EqualityDeletes are delete files that have the same schema and match on the same fields. One join applies them
// all, because a streaming writer gives nearly every data file another set of them.
type EqualityDeletes struct {
	Paths []string
	// Renamed is as in a FileGroup.
	Renamed []string
	Terms   []EqualityTerm
	// Only keeps the rows that match, in place of dropping them.
	Only bool
	// Sequences and Partitions are set where some delete files do not apply to some data files for that reason.
	Sequences, Partitions *FileNumbers
}

// EqualityTerm is one field to match on: the way to its column in each file, and from there to the field.
type EqualityTerm struct {
	InData, InDeletes GroupColumn
	Within            []string
}

// FileNumbers has a number for each data file of a group, and for each delete file.
type FileNumbers struct{ OfData, OfDeletes []int64 }

// deletesOf picks some of the delete files that bear on a piece.
type deletesOf func(Piece) []*snapshot.EqualityDelete

func applied(p Piece) []*snapshot.EqualityDelete { return p.EqualityDeletes }
func matched(p Piece) []*snapshot.EqualityDelete { return p.Matching }

// withEqualityDeletes applies the deletes of pieces whose files have the columns stored. Rows that must match one of
// several kinds of delete file make a group for each kind, which leaves out the rows of the groups before it.
func (g *FileGroup) withEqualityDeletes(s *snapshot.Snapshot, pieces []Piece, stored []schema.Field) ([]*FileGroup, error) {
	var err error
	g.Deletes, err = groupEqualityDeletes(s, pieces, stored, applied)
	if err != nil || pieces[0].Matching == nil {
		return []*FileGroup{g}, err
	}
	matching, err := groupEqualityDeletes(s, pieces, stored, matched)
	groups := make([]*FileGroup, len(matching))
	for i, kind := range matching {
		group := *g
		kind.Only = true
		group.Deletes = slices.Concat([]EqualityDeletes{kind}, g.Deletes, matching[:i])
		groups[i] = &group
	}
	return groups, err
}

func groupEqualityDeletes(s *snapshot.Snapshot, pieces []Piece, stored []schema.Field, of deletesOf) ([]EqualityDeletes, error) {
	var groups []EqualityDeletes
	for _, files := range alikeDeletes(pieces, of) {
		var group EqualityDeletes
		for _, d := range files {
			group.Paths = append(group.Paths, d.Path)
		}
		group.Sequences, group.Partitions = reachOf(files, pieces)

		first := files[0]
		var written []schema.Field
		written, group.Renamed = freeVirtualNames(first.Written.Columns)
		inData := finderFor(s, pieces[0].Written).convertFields(stored, first.Fields, 0)
		inDeletes := finderFor(s, first.Written).convertFields(written, first.Fields, 0)
		for k, f := range first.Fields {
			if inDeletes[k].Source == "" {
				return nil, fmt.Errorf("the delete file %s lacks the column %s that it matches on", first.Path, f.Name)
			}
			column := GroupColumn{FieldConversion: inData[k]}
			// An imported file leaves its partition columns to the metadata.
			if j := findByID([]schema.Field{f}, s.Columns)[0]; j >= 0 && column.Source == "" {
				if _, ok := pieces[0].Partition[s.Columns[j].Name]; ok {
					column = partitionColumn(s.Columns[j], pieces)
				}
			}
			for _, within := range leafPaths(f.Type) {
				group.Terms = append(group.Terms, EqualityTerm{column, GroupColumn{FieldConversion: inDeletes[k]}, within})
			}
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// DeleteFiles lists the equality delete files that must be read along with the pieces.
func DeleteFiles(pieces []Piece) []*snapshot.EqualityDelete {
	return append(distinctDeletes(pieces, applied), distinctDeletes(pieces, matched)...)
}

// distinctDeletes lists each file once. The pieces' lists are often tails of one array, which it then walks only once.
func distinctDeletes(pieces []Piece, of deletesOf) (files []*snapshot.EqualityDelete) {
	seen, walked := map[*snapshot.EqualityDelete]bool{}, map[**snapshot.EqualityDelete]int{}
	for _, p := range pieces {
		list := of(p)
		if len(list) == 0 {
			continue
		}
		end := &list[len(list)-1]
		for _, d := range list[:max(0, len(list)-walked[end])] {
			if !seen[d] {
				seen[d], files = true, append(files, d)
			}
		}
		walked[end] = max(walked[end], len(list))
	}
	return files
}

// alikeDeletes sorts the delete files of the pieces into those that one join can apply.
func alikeDeletes(pieces []Piece, of deletesOf) [][]*snapshot.EqualityDelete {
	var groups [][]*snapshot.EqualityDelete
	for _, d := range distinctDeletes(pieces, of) {
		i := slices.IndexFunc(groups, func(group []*snapshot.EqualityDelete) bool {
			first := group[0]
			return first.Written == d.Written && (first.Origin.Partition == "") == (d.Origin.Partition == "") &&
				reflect.DeepEqual(first.Fields, d.Fields)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

// reachOf numbers the files, so that the join can tell which deletes reach which rows. A test that all pass is nil.
func reachOf(deletes []*snapshot.EqualityDelete, pieces []Piece) (sequences, partitions *FileNumbers) {
	sequences, partitions = &FileNumbers{}, &FileNumbers{}
	numbers := map[string]int64{}
	numberOf := func(partition string) int64 {
		if numbers[partition] == 0 {
			numbers[partition] = int64(len(numbers)) + 1
		}
		return numbers[partition]
	}
	for _, p := range pieces {
		sequences.OfData = append(sequences.OfData, p.Origin.Sequence)
		partitions.OfData = append(partitions.OfData, numberOf(p.Origin.Partition))
	}
	for _, d := range deletes {
		sequences.OfDeletes = append(sequences.OfDeletes, d.Origin.Sequence)
		partitions.OfDeletes = append(partitions.OfDeletes, numberOf(d.Origin.Partition))
	}
	if slices.Max(sequences.OfData) < slices.Min(sequences.OfDeletes) {
		sequences = nil
	}
	if len(numbers) == 1 || deletes[0].Origin.Partition == "" {
		partitions = nil
	}
	return sequences, partitions
}

func leafPaths(t schema.Type) [][]string {
	if t.Kind != schema.Struct {
		return [][]string{nil}
	}
	var paths [][]string
	for _, f := range t.Fields {
		for _, rest := range leafPaths(f.Type) {
			paths = append(paths, append([]string{f.SQLName()}, rest...))
		}
	}
	return paths
}
