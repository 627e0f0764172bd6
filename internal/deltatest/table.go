package deltatest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/engine"
)

// Column is a column of small integers, stored as a Delta type that is a key of sqlTypes.
type Column struct {
	Name, Physical, Type string
}

var sqlTypes = map[string]string{"integer": "INTEGER", "long": "BIGINT", "decimal(22,2)": "DECIMAL(22,2)", "string": "VARCHAR"}

// Row has its values by physical name. A missing one is NULL.
type Row map[string]int

// DataFile is a file of a Table. It is never changed, only replaced.
type DataFile struct {
	File
	Rows    []Row
	Deleted []uint64
}

// Live returns the positions of the rows that are not deleted.
func (f DataFile) Live() (positions []uint64) {
	for i := range uint64(len(f.Rows)) {
		if !slices.Contains(f.Deleted, i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// Version is what a Table holds after a commit.
type Version struct {
	Columns []Column
	Files   []DataFile
}

// Table writes a table with column mapping and deletion vectors, and remembers what each version should hold.
type Table struct {
	T      T
	Conn   engine.Conn
	Folder string
	// Partition is the name, which must also be the physical one, of the column to partition by. It can be empty.
	Partition string
	// Version is the one being written, and Versions are those committed.
	Version
	Versions []Version

	actions []Object
	written int
}

// Commit ends the version.
func (t *Table) Commit() {
	fields := make([]Object, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = Field(c.Name, c.Type, Object{"delta.columnMapping.id": i + 1, "delta.columnMapping.physicalName": c.Physical})
	}
	header := []Object{
		Protocol("columnMapping", "deletionVectors", "typeWidening"), Metadata("name", strings.Fields(t.Partition), fields...),
	}
	Commit(t.T, t.Folder, len(t.Versions), append(header, t.actions...)...)
	t.Versions, t.actions = append(t.Versions, Version{slices.Clone(t.Columns), slices.Clone(t.Files)}), nil
}

// Remove takes a file out of the table, and returns its live rows.
func (t *Table) Remove(index int) (rows []Row) {
	f := t.Files[index]
	t.Files, t.actions = slices.Delete(t.Files, index, index+1), append(t.actions, f.Remove())
	for _, position := range f.Live() {
		rows = append(rows, f.Rows[position])
	}
	return rows
}

// SetDeleted gives a file another deletion vector.
func (t *Table) SetDeleted(index int, positions []uint64) {
	f := &t.Files[index]
	t.actions = append(t.actions, f.Remove())
	if f.Deleted, f.DeletionVector = positions, nil; len(positions) > 0 {
		f.DeletionVector = InlineVector(positions...)
	}
	t.actions = append(t.actions, f.Add())
}

// Append writes rows to one new file for each partition.
func (t *Table) Append(rows []Row, withStats bool) {
	for len(rows) > 0 {
		value, notNull := rows[0][t.Partition]
		var here, rest []Row
		for _, row := range rows {
			if v, ok := row[t.Partition]; v == value && ok == notNull {
				here = append(here, row)
			} else {
				rest = append(rest, row)
			}
		}
		f := t.write(here)
		if t.Partition != "" {
			if f.PartitionValues[t.Partition] = nil; notNull {
				f.PartitionValues[t.Partition] = fmt.Sprint(value)
			}
		}
		if withStats {
			f.Stats = t.stats(here)
		}
		t.Files, t.actions, rows = append(t.Files, f), append(t.actions, f.Add()), rest
	}
}

func (t *Table) stored() []Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Name == t.Partition })
}

func (t *Table) write(rows []Row) DataFile {
	t.written++
	name := fmt.Sprintf("part-%d.parquet", t.written)
	var selects []string
	for _, row := range rows {
		var cells []string
		for _, c := range t.stored() {
			value := "NULL"
			if n, ok := row[c.Physical]; ok {
				value = fmt.Sprint(n)
			}
			cells = append(cells, fmt.Sprintf("CAST(%s AS %s) AS %q", value, sqlTypes[c.Type], c.Physical))
		}
		selects = append(selects, "SELECT "+strings.Join(cells, ", "))
	}
	path := filepath.Join(t.Folder, name)
	err := t.Conn.Exec(context.Background(), fmt.Sprintf("COPY (%s) TO '%s'", strings.Join(selects, " UNION ALL "), path))
	info, statErr := os.Stat(path)
	if err := cmp.Or(err, statErr); err != nil {
		t.T.Fatal(err)
	}
	return DataFile{File: File{Path: name, Size: info.Size(), PartitionValues: Object{}}, Rows: rows}
}

func (t *Table) stats(rows []Row) string {
	least, most, nulls := Object{}, Object{}, Object{}
	for _, c := range t.stored() {
		var numbers []int
		var texts []string
		for _, row := range rows {
			if n, ok := row[c.Physical]; ok {
				numbers, texts = append(numbers, n), append(texts, fmt.Sprint(n))
			}
		}
		switch nulls[c.Physical] = len(rows) - len(numbers); {
		case len(numbers) == 0:
		case c.Type == "string": // Cut short, as long text is.
			least[c.Physical], most[c.Physical] = slices.Min(texts)[:1], slices.Max(texts)[:1]
		default:
			least[c.Physical], most[c.Physical] = slices.Min(numbers), slices.Max(numbers)
		}
	}
	return JSON(Object{"numRecords": len(rows), "minValues": least, "maxValues": most, "nullCount": nulls})
}
