package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/scratch"
)

// workbook is a report as sheets: a summary, and one for each kind of row.
type workbook struct {
	*report
	file   *excelize.File
	styles map[cellStyle]int
	// rowLimit and columnLimit are the size of a sheet.
	rowLimit, columnLimit int
	// cuts say what the sheets had no room for.
	cuts []string
}

const summarySheet = "Summary"

// writeWorkbook writes the sheets that fill adds, of which the first is there already.
func writeWorkbook(w io.Writer, tempDir, first string, fill func(*workbook) error) (err error) {
	// The library keeps long sheets in files, which would outlive an interrupted process anywhere else.
	folder, err := scratch.NewFolder(tempDir)
	if err != nil {
		return err
	}
	b := &workbook{
		file: excelize.NewFile(excelize.Options{TmpDir: folder}), styles: map[cellStyle]int{},
		rowLimit: excelize.TotalRows, columnLimit: excelize.MaxColumns,
	}
	defer func() { err = errors.Join(scratch.Explain(folder, err), b.file.Close(), scratch.Remove(folder)) }()
	if err := b.file.SetSheetName(b.file.GetSheetName(0), first); err != nil {
		return err
	}
	if err := fill(b); err != nil {
		return err
	}
	return b.file.Write(w)
}

func writeXLSX(ctx context.Context, w io.Writer, r *report) error {
	return writeWorkbook(w, r.tempDir, summarySheet, func(b *workbook) error { return b.addReport(ctx, r) })
}

func (b *workbook) addReport(ctx context.Context, r *report) error {
	b.report = r
	return b.addSheets(ctx, summarySheet, func(kind lakediff.ChangeKind) string { return capitalized(string(kind)) })
}

// addSheets adds a sheet for each kind of row, and fills the summary's.
func (b *workbook) addSheets(ctx context.Context, summary string, nameFor func(lakediff.ChangeKind) string) (err error) {
	if err := b.fetchUnlessAll(ctx); err != nil {
		return err
	}
	for _, kind := range rowKinds {
		if b.size == 0 || b.total(kind) == 0 || b.ComparedColumns == 0 {
			continue
		}
		rows := &sheet{workbook: b, name: nameFor(kind), total: b.total(kind)}
		if kind == lakediff.Changed {
			err = rows.addChanged(ctx)
		} else {
			err = rows.addOneSided(ctx, kind)
		}
		if err := errors.Join(err, rows.close()); err != nil {
			return err
		}
	}
	return b.writeLines(summary, b.summaryLines())
}

func (s *sheet) addOneSided(ctx context.Context, kind lakediff.ChangeKind) error {
	for row, err := range s.oneSided(ctx, kind) {
		if err != nil {
			return err
		}
		key, rest := s.splitKey(row)
		if s.header == nil {
			s.header, s.frozen = slices.Concat(key.Columns, rest.Columns), len(key.Columns)
		}
		if hasRoom, err := s.add(slices.Concat(valueCells(key, lookKey), valueCells(rest, lookOf(kind)))); !hasRoom {
			return err
		}
	}
	return nil
}

func valueCells(row lakediff.Row, look look) []sheetCell {
	cells := make([]sheetCell, len(row.Values))
	for i, v := range row.Values {
		cells[i] = valueCell(v, look)
	}
	return cells
}

// addChanged gives a column that changed in any row two columns, and marks them in the rows where it did.
// They come first, after the key and a list of the paths that changed.
func (s *sheet) addChanged(ctx context.Context) error {
	var changing, others []pairedColumn
	for row, err := range s.changedRows(ctx) {
		if err != nil {
			return err
		}
		if s.header == nil {
			changing, others = s.splitByChange(pairColumns(row.ChangedRow))
			s.header, s.frozen = changedHeader(row.Key.Columns, changing, others), len(row.Key.Columns)
		}
		var paths []string
		changed := map[string]bool{}
		for _, cell := range row.Cells {
			paths, changed[cell.Column] = append(paths, cell.Path), true
		}
		cells := append(valueCells(row.Key, lookKey), textCell(strings.Join(paths, ", "), lookPlain))
		for _, column := range changing {
			cells = append(cells, pairCells(row.Old.Values[column.old], row.New.Values[column.new], changed[column.name])...)
		}
		for _, column := range others {
			if column.new >= 0 {
				cells = append(cells, valueCell(row.New.Values[column.new], lookPlain))
			} else {
				cells = append(cells, valueCell(row.Old.Values[column.old], lookPlain))
			}
		}
		if hasRoom, err := s.add(cells); !hasRoom {
			return err
		}
	}
	return nil
}

func (r *report) splitByChange(columns []pairedColumn) (changing, others []pairedColumn) {
	changes := map[string]bool{}
	for _, c := range r.Columns {
		changes[c.Column] = true
	}
	for _, column := range columns {
		if changes[column.name] && column.old >= 0 && column.new >= 0 {
			changing = append(changing, column)
		} else {
			others = append(others, column)
		}
	}
	return changing, others
}

func changedHeader(key []string, changing, others []pairedColumn) []string {
	header := append(slices.Clone(key), "what changed")
	for _, column := range changing {
		header = append(header, column.name+" (old)", column.name+" (new)")
	}
	for _, column := range others {
		switch {
		case column.new < 0:
			header = append(header, column.name+" (left only)")
		case column.old < 0:
			header = append(header, column.name+" (right only)")
		default:
			header = append(header, column.name)
		}
	}
	return header
}

func pairCells(older, newer lakediff.Value, changed bool) []sheetCell {
	switch {
	case !changed:
		return []sheetCell{valueCell(older, lookPlain), valueCell(newer, lookPlain)}
	case lookAlike(older, newer, cellWidth):
		before, after := lineValues.pair(older, newer)
		return []sheetCell{textCell(before, lookOld), textCell(after, lookNew)}
	}
	return []sheetCell{valueCell(older, lookOld), valueCell(newer, lookNew)}
}

// summaryLines are a label and what it says. A label that is alone is a heading.
func (b *workbook) summaryLines() (lines [][2]sheetCell) {
	line := func(label, text string) {
		lines = append(lines, [2]sheetCell{textCell(label, lookKey), textCell(text, lookProse)})
	}
	number := func(label string, n int64) {
		lines = append(lines, [2]sheetCell{textCell(label, lookKey), {n, cellStyle{lookProse, "#,##0"}}})
	}
	heading := func(title string, entries int) {
		if entries > 0 {
			lines = append(lines, [2]sheetCell{}, [2]sheetCell{textCell(title, lookHeader), textCell("", lookHeader)})
		}
	}
	lines = append(lines, [2]sheetCell{textCell("lakediff", lookHeader), textCell(b.headline(), lookHeader)})
	line("Left", strings.TrimSpace(b.Left.Operand+"  "+b.sourceFacts(b.Left, unquoted)))
	line("Right", strings.TrimSpace(b.Right.Operand+"  "+b.sourceFacts(b.Right, unquoted)))
	line("Rows", b.totals(unquoted))
	line("Columns", b.coverage(unquoted))
	if !b.SchemaOnly {
		for _, kind := range rowKinds {
			number(rowsTitle(kind), b.total(kind))
		}
	}
	notes := slices.DeleteFunc(slices.Concat(b.cuts, []string{b.remark(unquoted)}, b.Notes), func(note string) bool { return note == "" })
	for _, note := range notes {
		line("Note", note)
	}
	if b.Verdict != nil && !b.Equal() {
		heading("Gate", 1)
		for _, check := range b.Verdict.Checks {
			line(checkMark(check), checkLine(check, unquoted))
		}
	}
	heading("Schema changes", len(b.SchemaChanges))
	for _, change := range b.SchemaChanges {
		line(change.Column, schemaDetail(change, unquoted))
	}
	sums := b.Sums()
	heading("Totals", len(sums.Rows))
	for _, row := range sums.Rows {
		line(row[0], sums.sentence(row))
	}
	heading("Findings", len(b.Findings))
	for _, group := range b.Findings {
		line(findingTitle(group, unquoted), changeShare(group.Changes))
		for _, finding := range group.Rest {
			line("", findingLine(finding, unquoted))
		}
	}
	heading("Changed cells by column", len(b.Columns))
	for _, c := range b.Columns {
		number(c.Column, c.Count)
	}
	return lines
}

func (b *workbook) writeLines(sheet string, lines [][2]sheetCell) error {
	stream, err := b.file.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	if err := errors.Join(stream.SetColWidth(1, 1, 28), stream.SetColWidth(2, 2, 110)); err != nil {
		return err
	}
	for i, line := range lines {
		if err := b.setRow(stream, i+1, line[:]); err != nil {
			return fmt.Errorf("the workbook's summary: %w", err)
		}
	}
	return stream.Flush()
}
