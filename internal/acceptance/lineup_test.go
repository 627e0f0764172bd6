package acceptance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"pgregory.net/rapid"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/testenv"
)

// Just enough rows for sides of different sizes to be compared side by side. An edit picks rows by their "place".
const (
	linedRows  = 260_000
	linedTable = `SELECT i::DOUBLE AS place, i * 3 AS id, (i % 977 / 100)::DECIMAL(9, 2) AS amount, nullif(i % 5, 0)::TEXT AS note,
		{'a': i % 3, 'b': (i % 7)::DOUBLE} AS nest FROM range(260000) AS t(i)`
	linedGroups = "ROW_GROUP_SIZE 40960"
)

// linedEdits change a table, named t, at the row numbered $AT.
var linedEdits = []string{
	"SELECT * REPLACE (if(place = $AT, amount + 0.01, amount)::DECIMAL(9, 2) AS amount) FROM t",
	"SELECT * REPLACE (if(place % 9000 = $AT % 9000, '', note) AS note) FROM t",
	"SELECT * REPLACE (if(place = $AT, {'a': nest.a, 'b': 'nan'::DOUBLE}, nest) AS nest) FROM t",
	"SELECT * REPLACE (if(place = $AT, id + 1, id) AS id) FROM t",
	"SELECT * REPLACE (if(place = $AT, NULL, id) AS id) FROM t",
	"SELECT * REPLACE (if(place = $AT, 30, id) AS id) FROM t",
	"SELECT * REPLACE (if(place = $AT, place + 5000.5, place) AS place) FROM t",
	"FROM t WHERE place <> $AT",
	"FROM t UNION ALL SELECT * REPLACE (1e6 + place AS place, -id - 1 AS id) FROM t WHERE place = $AT",
	"FROM t UNION ALL SELECT * REPLACE (1e6 + place AS place) FROM t WHERE place = $AT",
	"SELECT * REPLACE (amount::DECIMAL(12, 3) AS amount) FROM t",
	"SELECT * REPLACE ({'b': nest.b, 'a': nest.a} AS nest) FROM t",
}

// writeLined writes a table to a folder, in two files if it is split within its rows.
func writeLined(t testingT, db *duckdb.Conn, folder, table string, split int, options ...string) lakediff.Source {
	if err := os.RemoveAll(folder); err != nil {
		t.Fatalf("%v", err)
	}
	parts := []string{"true"}
	if split > 0 {
		parts = []string{fmt.Sprint("place < ", split), fmt.Sprint("place >= ", split)}
	}
	for i, part := range parts {
		query := fmt.Sprintf("SELECT * EXCLUDE (place) FROM (%s) WHERE %s ORDER BY place", table, part)
		writeParquet(t, db, filepath.Join(folder, fmt.Sprint(i, ".parquet")), query, options...)
	}
	return lakediff.Parquet(folder)
}

func TestRowsSideBySideEqualFullScan(t *testing.T) {
	testenv.Long(t)
	db, folder := openDuckDB(t), t.TempDir()
	base := writeLined(t, db, filepath.Join(folder, "base"), linedTable, 0, linedGroups)
	seen := map[string]int{}
	checkProperty(t, 30, func(t *rapid.T) {
		table := linedTable
		for _, edit := range rapid.SliceOfN(rapid.SampledFrom(linedEdits), 1, 2).Draw(t, "edits") {
			at := rapid.SampledFrom([]int{200_000, linedRows - 1, 0, 81_919, 81_920, 150_000}).Draw(t, "at")
			table = fmt.Sprintf("WITH t AS (%s) %s", table, strings.ReplaceAll(edit, "$AT", fmt.Sprint(at)))
		}
		layout := rapid.SampledFrom([]string{linedGroups, linedGroups, "ROW_GROUP_SIZE 61440", linedGroups + ", COMPRESSION zstd"})
		split := rapid.SampledFrom([]int{0, 0, 81_920, 100_000}).Draw(t, "split")
		left, right := base, writeLined(t, db, filepath.Join(folder, "edited"), table, split, layout.Draw(t, "layout"))
		if rapid.Bool().Draw(t, "swap") {
			left, right = right, left
		}
		opts := rapid.SampledFrom([]lakediff.Options{
			byID, {}, {Key: byID.Key, AllowDuplicates: true}, {Key: []string{"nest.a", "id"}},
			{Key: byID.Key, Tolerances: []string{"amount=0.01"}, EmptyAsNull: true, Mask: []string{"nest"}},
		}).Draw(t, "options")

		quick, quickReport, quickErr := reportOf(t.Context(), left, right, opts)
		opts.FullScan = true
		_, fullReport, fullErr := reportOf(t.Context(), left, right, opts)
		switch {
		case errors.Is(fullErr, lakediff.ErrRepeatedKey) && fmt.Sprint(quickErr) == fullErr.Error():
			seen["a repeated key"]++
			return
		case quickErr != nil || fullErr != nil || quickReport != fullReport:
			t.Fatalf("side by side gave %v %s\nand a full scan %v %s", quickErr, quickReport, fullErr, fullReport)
		}
		if strings.Contains(quick.SQL(), "POSITIONAL JOIN") {
			seen["rows side by side"]++
		}
		if quick.Right.BytesRead < quick.Right.Bytes {
			seen["identical chunks"]++
		}
	})
	if len(seen) < 3 {
		t.Errorf("the inputs gave only %v", seen)
	}
}

func TestManyFilesLineUpWithOne(t *testing.T) {
	t.Parallel()
	db, folder := openDuckDB(t), t.TempDir()
	table := "SELECT i AS id" + strings.Repeat(", i % 7", 19) + " FROM range(60000) AS t(i)"
	for part := range 5 {
		writeParquet(t, db, filepath.Join(folder, "parts", fmt.Sprint(part, ".parquet")), fmt.Sprint(table, " WHERE i // 12000 = ", part))
	}
	whole := filepath.Join(folder, "whole.parquet")
	writeParquet(t, db, whole, "SELECT * REPLACE (if(id = 36000, -1, id) AS id) FROM ("+table+")")
	result, _, err := reportOf(t.Context(), lakediff.Parquet(filepath.Join(folder, "parts")), lakediff.Parquet(whole), byID)
	if err != nil {
		t.Fatal(err)
	}
	want := lakediff.Summary{Added: 1, Removed: 1, LeftRows: 60000, RightRows: 60000}
	if scans := strings.Count(result.SQL(), "POSITIONAL JOIN"); result.Summary != want || scans != 1 {
		t.Errorf("got %+v from %d scans, want %+v from one", result.Summary, scans, want)
	}
}

func TestIdenticalColumnsUnderEachWayOfPairing(t *testing.T) {
	t.Parallel()
	db, folder := openDuckDB(t), t.TempDir()
	left := writeLined(t, db, filepath.Join(folder, "left"), linedTable, 0, linedGroups)
	edited := "WITH t AS (" + linedTable + ") " + strings.ReplaceAll(linedEdits[0], "$AT", "200000")
	right := writeLined(t, db, filepath.Join(folder, "right"), edited, 0, linedGroups)
	for _, opts := range []lakediff.Options{
		{}, {Key: byID.Key, AllowDuplicates: true}, {Key: []string{"nest.a", "id"}}, {Key: []string{"id", "amount"}},
		{Key: byID.Key, Mask: []string{"nest"}},
	} {
		quick, got, quickErr := reportOf(t.Context(), left, right, opts)
		opts.FullScan = true
		_, want, fullErr := reportOf(t.Context(), left, right, opts)
		if err := errors.Join(quickErr, fullErr); err != nil || got != want || quick.Right.BytesRead >= quick.Right.Bytes {
			t.Errorf("%+v: %v: got %s, want %s from fewer bytes", opts, err, got, want)
		}
	}
}

func TestEveryRepeatOfAKeyThatLinesUpIsFound(t *testing.T) {
	t.Parallel()
	db, folder := openDuckDB(t), t.TempDir()
	left := writeLined(t, db, filepath.Join(folder, "left"), linedTable, 0, linedGroups)
	for _, edit := range []string{
		"SELECT * REPLACE (if(place = 200000, 30, id) AS id) FROM t",
		"FROM t UNION ALL SELECT * REPLACE (1e6 AS place) FROM t WHERE id = 30",
	} {
		right := writeLined(t, db, filepath.Join(folder, "right"), "WITH t AS ("+linedTable+") "+edit, 0, linedGroups)
		_, _, err := reportOf(t.Context(), left, right, byID)
		wantRefusal(t, err, "the right side repeats the key id=30 in 2 rows")
	}
}

func TestOnlyTheSameBytesWithTheSameMeaningAreSkipped(t *testing.T) {
	t.Parallel()
	const rows, plain = 260_000, "COMPRESSION uncompressed, ROW_GROUP_SIZE 40960"
	table := func(v string) string {
		return fmt.Sprintf("SELECT i AS id, %s AS v, true AS a, true AS b FROM range(%d) AS t(i)", v, rows)
	}
	understated := func(footer *metadata.FileMetaData) {
		for _, group := range footer.RowGroups {
			group.Columns[1].MetaData.TotalCompressedSize -= 16
		}
	}
	for name, c := range map[string]struct {
		left, right string
		edit        func(*metadata.FileMetaData)
		changed     int64
		skips       bool
	}{
		"one value":                          {"i", "i + (i = 100000)::INT", nil, 1, true},
		"another scale":                      {"(i + 1) * 0.01::DECIMAL(3, 2)", "(i + 1) * 0.001::DECIMAL(4, 3)", nil, rows, false},
		"another unit":                       {"make_timestamp(i + 1)", "make_timestamp_ns(i + 1)", nil, rows, false},
		"past the end that the footer gives": {"i", "i + (i = 40959)::INT", understated, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			db, folder := openDuckDB(t), t.TempDir()
			paths := []string{filepath.Join(folder, "left.parquet"), filepath.Join(folder, "right.parquet")}
			for i, v := range []string{c.left, c.right} {
				if writeParquet(t, db, paths[i], table(v), plain); c.edit != nil {
					editFooter(t, paths[i], paths[i], c.edit)
				}
			}
			result, err := lakediff.Diff(t.Context(), lakediff.Parquet(paths[0]), lakediff.Parquet(paths[1]),
				lakediff.Options{Key: byID.Key, SkipFindings: true})
			if err != nil {
				t.Fatal(err)
			}
			defer closeOrFail(t, result)
			if skips := result.Left.BytesRead < result.Left.Bytes; result.Summary.Changed != c.changed || skips != c.skips {
				t.Errorf("got %d changed rows after reading %+v, want %d", result.Summary.Changed, result.Left, c.changed)
			}
		})
	}
}

func TestAColumnThatIsKeptOnceIsInBothRows(t *testing.T) {
	t.Parallel()
	db, folder := openDuckDB(t), t.TempDir()
	left := writeLined(t, db, filepath.Join(folder, "left"), linedTable, 0, linedGroups)
	right := writeLined(t, db, filepath.Join(folder, "right"), "WITH t AS ("+linedTable+`)
		SELECT * REPLACE ((amount + place % 2)::DECIMAL(9, 2) AS amount, if(place = 259000, -1, id) AS id) FROM t`, 0, linedGroups)
	var reports [2]string
	for i := range reports {
		result := diffOrFail(t, left, right, lakediff.Options{
			Key: byID.Key, SkipFindings: true, FullScan: i == 1,
			Engine: lakediff.Engine{Threads: 1}, // For one thread, these are enough rows to be stored in any order.
		})
		if isKeptOnce := strings.Contains(result.SQL(), "new_amount, old_note"); isKeptOnce == (i == 1) {
			t.Fatalf("run %d keeps a column once: %t", i, isKeptOnce)
		}
		export := filepath.Join(folder, fmt.Sprint("export", i))
		if err := result.Export(t.Context(), export); err != nil {
			t.Fatal(err)
		}
		rows, err := db.Query(t.Context(), fmt.Sprintf("SELECT count(*), sum(hash(c))::TEXT FROM '%s/diff_changed.parquet' AS c", export))
		if err != nil || rows[0].Int(0) != linedRows/2 {
			t.Fatalf("the export has %v changed rows: %v", rows, err)
		}
		sample, err := result.SampleRows(t.Context(), 3)
		if err != nil {
			t.Fatal(err)
		}
		reports[i] = fmt.Sprint(result.Summary, sample, rows)
	}
	if reports[0] != reports[1] {
		t.Errorf("side by side gave %s\nand a full scan %s", reports[0], reports[1])
	}
}
