package render_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/render"
)

// spreadsheetValues are the new values of a text column, and what each format makes of them.
var spreadsheetValues = []struct{ sql, csv, xlsx string }{
	{`'=1+1'`, `'=1+1`, `=1+1`},
	{`' @SUM(A1)'`, `' @SUM(A1)`, ` @SUM(A1)`},
	{`'-2+3'`, `'-2+3`, `-2+3`},
	{`'+49'`, `'+49`, `+49`},
	{`chr(9) || 'x'`, "'\tx", "\tx"},
	{`'''quoted'`, `''quoted`, `'quoted`},
	{`'007'`, `'007`, `007`},
	{`'-1.5'`, `-1.5`, `-1.5`},
	{`''`, `'`, ``},
	{`'a,"b"' || chr(10) || '=c'`, "a,\"b\"\n=c", "a,\"b\"\n=c"},
	{`chr(27) || '_x0041_'`, `\x1b_x0041_`, `\x1b_x0041_`},
}

func TestSpreadsheetsNeitherRunNorRoundValues(t *testing.T) {
	var values []string
	for i, v := range spreadsheetValues {
		values = append(values, fmt.Sprintf("(%d, %s)", i, v.sql))
	}
	inFolderWith(t, `CREATE TABLE t AS SELECT 9007199254740993 + i AS "=id", v FROM (VALUES `+strings.Join(values, ",")+`) t(i, v);
		COPY (SELECT * REPLACE ('old' AS v) FROM t) TO 'a.parquet'; COPY t TO 'b.parquet';`)
	result := diff(t, "a.parquet", "b.parquet", lakediff.Options{Key: []string{`"=id"`}, SkipFindings: true})

	wantLines := [][]string{{"change", "'=id", "path", "old", "new"}}
	book := openWorkbook(t, report(t, result, render.Options{Format: render.XLSX}))
	for i, v := range spreadsheetValues {
		id := strconv.Itoa(9007199254740993 + i)
		wantLines = append(wantLines, []string{"changed", "'" + id, "v", "old", v.csv})
		for column, want := range map[string]string{"A": id, "D": v.xlsx} {
			cell := column + strconv.Itoa(i+2)
			got, _ := book.GetCellValue("Changed", cell)
			if kind, err := book.GetCellType("Changed", cell); got != want || kind != excelize.CellTypeInlineString {
				t.Errorf("%s holds %q of type %v, want the text %q: %v", cell, got, kind, want, err)
			}
		}
	}
	lines, err := csv.NewReader(bytes.NewReader(report(t, result, render.Options{Format: render.CSV}))).ReadAll()
	if diff := cmp.Diff(wantLines, lines); diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestWorkbookKeepsValuesApart(t *testing.T) {
	inFolderWith(t, `
		COPY (FROM (VALUES (1, NULL), (2, repeat('x', 40000) || 'a')) t(id, v)) TO 'a.parquet';
		COPY (FROM (VALUES (1, 'NULL'), (2, repeat('x', 40000) || 'b')) t(id, v)) TO 'b.parquet';`)
	result := diff(t, "a.parquet", "b.parquet", lakediff.Options{Key: []string{"id"}})
	rows, err := openWorkbook(t, report(t, result, render.Options{Format: render.XLSX})).GetRows("Changed")
	end := "…'" + strings.Repeat("x", 20)
	want := [][]string{{"id", "what changed", "v (old)", "v (new)"}, {"1", "v", "NULL", "'NULL'"}, {"2", "v", end + "a'", end + "b'"}}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestWorkbookSaysWhatPassedASheetsLimit(t *testing.T) {
	inFolderWith(t, `
		COPY (SELECT range AS id, 1 AS a, 2 AS b FROM range(4)) TO 'a.parquet';
		COPY (SELECT range AS id, 1 AS a, 2 AS b FROM range(4, 9)) TO 'b.parquet';`)
	var out bytes.Buffer
	result := diff(t, "a.parquet", "b.parquet", lakediff.Options{Key: []string{"id"}})
	if err := render.WriteSmallWorkbook(t.Context(), &out, result, 5, 2); err != nil {
		t.Fatal(err)
	}
	got := string(workbookAsText(t, out.Bytes()))
	for text, want := range map[string]int{
		"Added has 3 of the 5 rows, because a sheet's limit is 5 rows": 2, // At the sheet's end, and in the summary.
		"Added has the first 2 of 3 columns":                           1,
		"of the 4 rows":                                                0,
		"\n3 | [red] 1\n":                                              1,
	} {
		if strings.Count(got, text) != want {
			t.Errorf("want %q %d times in:\n%s", text, want, got)
		}
	}
}

func openWorkbook(t *testing.T, data []byte) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = book.Close() })
	return book
}

// workbookAsText lists each sheet's cells as they are displayed, with the colour of those that are marked.
func workbookAsText(t *testing.T, data []byte) (text []byte) {
	book := openWorkbook(t, data)
	marks := map[string]string{"[FDE0E0]": "[red] ", "[DDF4E4]": "[green] "}
	for _, sheet := range book.GetSheetList() {
		rows, err := book.GetRows(sheet)
		if err != nil {
			t.Fatal(err)
		}
		text = fmt.Appendf(text, "== %s\n", sheet)
		for y, row := range rows {
			for x := range row {
				cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
				id, _ := book.GetCellStyle(sheet, cell)
				style, err := book.GetStyle(id)
				if err != nil {
					t.Fatal(err)
				}
				row[x] = marks[fmt.Sprint(style.Fill.Color)] + row[x]
			}
			text = fmt.Appendln(text, strings.Join(row, " | "))
		}
	}
	return text
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(data []byte) (int, error) { return write(data) }

// Only a private folder that is tracked is removed when the command gives up waiting for its work.
func TestAWorkbookIsPreparedInAPrivateFolder(t *testing.T) {
	folder := t.TempDir()
	var during []os.DirEntry
	peek := writerFunc(func(data []byte) (n int, err error) {
		during, err = os.ReadDir(folder)
		return len(data), err
	})
	if err := render.WriteTables(t.Context(), peek, &lakediff.TablesResult{}, render.Options{Format: render.XLSX, TempDir: folder}); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.ReadDir(folder); len(during) != 1 || len(after) != 0 {
		t.Errorf("the temporary folder held %v, and is left with %v", during, after)
	}
}
