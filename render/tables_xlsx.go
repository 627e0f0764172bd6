package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/lakediff/lakediff"
)

const (
	tablesSheet = "Tables"
	runSheet    = "Run"
	// tablesWithSheets keeps a workbook to a thousand sheets, which a spreadsheet still opens with ease.
	tablesWithSheets = 250
)

func writeTablesXLSX(ctx context.Context, w io.Writer, o *overview) error {
	return writeWorkbook(w, o.opts.TempDir, tablesSheet, func(b *workbook) error { return b.addTables(ctx, o) })
}

// addTables gives each table that differs the sheets that it would have alone, under its number and name.
func (b *workbook) addTables(ctx context.Context, o *overview) error {
	if _, err := b.file.NewSheet(runSheet); err != nil {
		return err
	}
	differing := mostUrgentFirst(withStatus(o.Entries, lakediff.TableDifferent, lakediff.TableAccepted))
	sheets := map[*tableEntry]string{}
	for _, t := range differing[:min(len(differing), tablesWithSheets)] {
		sheets[t] = t.sheetName()
	}
	for _, t := range o.Entries {
		if sheets[t] == "" {
			continue
		}
		own := *b
		own.report = t.takeReport()
		if _, err := b.file.NewSheet(sheets[t]); err != nil {
			return t.blame(err)
		}
		if err := own.addSheets(ctx, sheets[t], func(kind lakediff.ChangeKind) string { return sheets[t] + " " + string(kind) }); err != nil {
			return t.blame(err)
		}
	}
	return errors.Join(b.writeOverview(o, sheets), b.writeLines(runSheet, o.runLines(len(differing)-len(sheets))))
}

var unfitForSheet = regexp.MustCompile(`[^\pL\pN_.-]|[\x{10000}-\x{10FFFF}]`)

// sheetName leaves room for a kind of row in the 31 characters that a sheet's name may have. The number makes it unique.
func (t *tableEntry) sheetName() string {
	number, name := strconv.Itoa(t.Number)+" ", []rune(unfitForSheet.ReplaceAllString(t.Name, "_"))
	if room := 31 - len(" changed") - len(number); len(name) > room {
		name = append([]rune("…"), name[len(name)-room+1:]...)
	}
	return number + string(name)
}

func (b *workbook) writeOverview(o *overview, sheets map[*tableEntry]string) error {
	s := &sheet{workbook: b, name: tablesSheet, total: int64(len(o.Entries)), frozen: 1, widths: map[int]float64{0: 36, 1: 24, 8: 80, 9: 28},
		header: []string{"Table", "Status", "Left rows", "Right rows", "Added", "Removed", "Changed", "Schema changes", "Main finding", "Sheet"}}
	for _, t := range o.Entries {
		status := lookOld
		if t.Passed {
			status = lookNew
		}
		cells := []sheetCell{textCell(t.Name, lookKey), textCell(t.Verdict(), status)}
		for _, n := range t.numbers() {
			if cells = append(cells, sheetCell{}); n >= 0 {
				cells[len(cells)-1] = sheetCell{n, cellStyle{lookPlain, "#,##0"}}
			}
		}
		if _, err := s.add(append(cells, textCell(t.wholeFinding(), lookProse), textCell(sheets[t], lookLink))); err != nil {
			return err
		}
		if sheets[t] == "" {
			continue
		}
		if err := b.file.SetCellHyperLink(tablesSheet, fmt.Sprint("J", 1+s.rows), "'"+sheets[t]+"'!A1", "Location"); err != nil {
			return err
		}
	}
	return s.close()
}

func (o *overview) runLines(withoutSheets int) [][2]sheetCell {
	lines := [][2]sheetCell{{textCell("lakediff", lookHeader), textCell(o.headline(), lookHeader)}}
	line := func(label, text string) {
		if strings.TrimSpace(text) != "" {
			lines = append(lines, [2]sheetCell{textCell(label, lookKey), textCell(text, lookProse)})
		}
	}
	line("Left", o.Left)
	line("Right", o.Right)
	line("Tables", o.tally())
	line("Run", o.when())
	if withoutSheets > 0 {
		line("Note", fmt.Sprintf("There are no sheets for %s that differ. --format csv gives every change.", plural(withoutSheets, "more table")))
	}
	for _, note := range o.quietNotes() {
		line("Note", note)
	}
	return lines
}
