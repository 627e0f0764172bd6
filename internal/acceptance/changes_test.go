package acceptance

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/deltatest"
	"github.com/lakediff/lakediff/internal/icebergtest"
	"github.com/lakediff/lakediff/internal/testenv"
)

// historyOf has a word for each commit, newest first: its counts as "+1-0~2" with an s for a schema change, "=" if it
// left the chosen rows alone, or "gap".
func historyOf(t *testing.T, table lakediff.Source, since string, opts lakediff.Options) string {
	t.Helper()
	var words []string
	opts.SkipFindings = true
	for revision, err := range lakediff.Changes(t.Context(), table, since, opts) {
		switch r := revision.Result; {
		case err != nil:
			return "error: " + err.Error()
		case revision.Gap != "":
			words = append(words, "gap")
		case r == nil:
			words = append(words, "=")
		default:
			words = append(words, fmt.Sprintf("+%d-%d~%d%s", r.Summary.Added, r.Summary.Removed, r.Summary.Changed, "s"[:min(len(r.SchemaChanges), 1)]))
		}
	}
	return strings.Join(words, " ")
}

func byIDWhere(filter string) lakediff.Options {
	return lakediff.Options{Key: []string{"id"}, Where: filter}
}

// TestChangesEqualSingleDiffs holds each commit of a random history to what the history itself says that it did, and
// to the report of a full scan of that commit alone. The filter names a column as the newest version does.
func TestChangesEqualSingleDiffs(t *testing.T) {
	conn, parent, seen := openDuckDB(t), t.TempDir(), map[string]int{}
	checkProperty(t, 20, func(t *rapid.T) {
		folder, err := os.MkdirTemp(parent, "")
		if err != nil {
			t.Fatal(err)
		}
		h := drawHistory(t, &deltatest.Table{T: t, Conn: conn, Folder: folder})
		filter := h.drawFilter()
		opts := lakediff.Options{Where: filter.sql(filter.column.Name), SkipFindings: true, Engine: lakediff.Engine{Threads: 1, Offline: true}}
		if !h.rarely(4, "no key") {
			opts.Key, opts.AllowDuplicates = []string{"id"}, h.repeatsAnyKey()
		}
		version := len(h.Versions)
		for revision, err := range lakediff.Changes(t.Context(), lakediff.Delta(folder), "", opts) {
			if version--; err != nil || revision.Gap != "" || revision.Commit.Version != fmt.Sprint(version) {
				t.Fatalf("version %d gave %+v, %v", version, revision, err)
			}
			seen[h.checkRevision(version, revision.Result, filter, opts)]++
		}
		if version != 0 {
			t.Fatalf("the changes end at version %d", version)
		}
	})
	if testenv.Thorough() && !t.Failed() && (seen["left out"] == 0 || seen["as a single diff"] == 0) {
		t.Errorf("the histories were too alike: %v", seen)
	}
	t.Log(seen)
}

// valueFilter passes the rows that have one of some values in a column. With no values, it passes all.
type valueFilter struct {
	column deltatest.Column
	values []int
}

func (h *randomHistory) drawFilter() valueFilter {
	f := valueFilter{column: h.Columns[h.pick(len(h.Columns), "filtered column")]}
	for range []int{1, 0, 2, 1}[h.pick(4, "values")] {
		f.values = append(f.values, h.pick(map[bool]int{true: h.last + 1, false: 3}[f.column.Name == "id"], "value"))
	}
	return f
}

func (f valueFilter) sql(name string) string {
	var tests []string
	for _, value := range f.values {
		tests = append(tests, fmt.Sprintf("%s = '%d'", name, value))
	}
	return strings.Join(tests, " OR ")
}

// apply returns a version with only the rows that pass, and the name that the filter's column has in it, if any.
func (f valueFilter) apply(version, newest deltatest.Version) (passed deltatest.Version, name string) {
	if f.values == nil {
		return version, f.column.Name
	}
	pairs := comparedColumns(version.Columns, newest.Columns)
	at := slices.Index(pairs[1], f.column.Physical)
	if passed.Columns = version.Columns; at < 0 {
		return passed, ""
	}
	for _, file := range version.Files {
		file.Deleted = slices.Clone(file.Deleted)
		for position, row := range file.Rows {
			if value, ok := row[pairs[0][at]]; !ok || !slices.Contains(f.values, value) {
				file.Deleted = append(file.Deleted, uint64(position))
			}
		}
		passed.Files = append(passed.Files, file)
	}
	return passed, version.Columns[slices.IndexFunc(version.Columns, func(c deltatest.Column) bool { return c.Physical == pairs[0][at] })].Name
}

func (h *randomHistory) repeatsAnyKey() bool {
	return slices.ContainsFunc(h.Versions, func(v deltatest.Version) bool {
		repeats, _ := repeatsKey([2][]placedRow{placedRows(v, nil, onID)})
		return repeats
	})
}

func (h *randomHistory) checkRevision(version int, got *lakediff.Result, filter valueFilter, opts lakediff.Options) string {
	t, before := h.t, deltatest.Version{Columns: h.Versions[0].Columns}
	if version > 0 {
		before = h.Versions[version-1]
	}
	left, leftName := filter.apply(before, h.Version)
	right, rightName := filter.apply(h.Versions[version], h.Version)
	compared, keyOnly := comparedColumns(left.Columns, right.Columns), lakediff.Options{Key: opts.Key}
	sides := [2][]placedRow{placedRows(left, compared[0], keyOnly), placedRows(right, compared[1], keyOnly)}
	added, removed, changed := countChanges(sides, opts.Key != nil)

	sameShape := slices.EqualFunc(left.Columns, right.Columns, func(l, r deltatest.Column) bool { return l.Name == r.Name && l.Type == r.Type })
	listed := added+removed+changed > 0 || !sameShape && (opts.Where == "" || len(sides[0])+len(sides[1]) > 0)
	if listed != (got != nil) {
		t.Fatalf("version %d has %d added, %d removed and %d changed rows, but gave %+v", version, added, removed, changed, got)
	} else if !listed {
		return "left out"
	}
	want := got.Summary
	want.Added, want.Removed, want.Changed, want.LeftRows, want.RightRows = added, removed, changed, int64(len(sides[0])), int64(len(sides[1]))
	if got.Summary != want {
		t.Fatalf("version %d: got %+v, want %+v", version, got.Summary, want)
	}
	if version == 0 || leftName == "" || rightName == "" {
		return "has no single diff"
	}

	var report bytes.Buffer
	if err := got.WriteJSON(t.Context(), &report, -1); err != nil {
		t.Fatal(err)
	}
	commit := lakediff.Delta(h.Folder).At(fmt.Sprint(version))
	opts.Where, opts.FullScan = filter.sql(rightName), true
	if _, single, err := reportOf(t.Context(), commit.Parent(), commit, opts); err != nil || !strings.HasSuffix(report.String(), single) {
		t.Fatalf("version %d gave\n%s\nand a single diff\n%s, %v", version, &report, single, err)
	}
	return "as a single diff"
}

func TestChangesFollowNames(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	// Its third snapshot swaps a and b and renames nested fields, and its last adds serial.
	evolution := lakediff.Iceberg(icebergFixture("evolution"))
	id := []string{"id"}
	for _, c := range []struct {
		opts lakediff.Options
		want string
	}{
		{lakediff.Options{Key: id, Where: "id = 2 AND a IS NULL AND extract(year FROM DATE '2020-01-01') = 2020"}, "+0-0~0s +0-0~0s +0-0~0s = +1-0~0"},
		{lakediff.Options{Key: id, Where: "b = 'a1'", Columns: []string{"note"}}, "= = = +0-0~1 +1-0~0"},
		{lakediff.Options{Key: id, Where: "address.town = 'Bern'", Columns: []string{"items[*].count"}}, "= = +0-0~0s +1-0~0 ="},
		{lakediff.Options{Key: id, Columns: []string{"serial"}, Tolerances: []string{"serial=1"}}, "+1-0~0s = = = ="},
		{lakediff.Options{Key: id, Where: "serial > 0 OR id = 5000000000", Columns: id}, "+4-0~0s +1-0~0s = = ="}, // It has a default.
		{lakediff.Options{Key: id, Columns: []string{"x"}, Where: "x = 'A1'", Set: []lakediff.Assignment{{Column: "x", SQL: "upper(b)"}}}, "= = = = +1-0~0"},
		{lakediff.Options{Key: id, Columns: []string{"address.city"}, Where: "id = 3"}, "= = +0-0~0s +1-0~0 ="},
		{lakediff.Options{Key: id, Columns: []string{"seriall"}}, "error: there is no column seriall; the nearest is serial"},
		{lakediff.Options{Key: id, Where: "id = -1 AND seriall = 1"}, `error: "seriall" not found`},
	} {
		wantChanges(t, historyOf(t, evolution, "", c.opts), c.want)
	}

	opts := lakediff.Options{Key: id, Mask: []string{"b", "address.town", "serial"}, Unordered: []string{"items=count"}, SkipFindings: true}
	var reports bytes.Buffer
	for revision, err := range lakediff.Changes(t.Context(), evolution, "", opts) {
		if err == nil {
			err = revision.Result.WriteJSON(t.Context(), &reports, -1)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if text := reports.String(); strings.Contains(text, "a1") || strings.Contains(text, "Oslo") || !strings.Contains(text, "items=qty") {
		t.Errorf("the options did not follow the renames:\n%s", text)
	}
}

func TestChangesKeepAColumnMaskedUnderItsEarlierNames(t *testing.T) {
	t.Parallel()
	table := &deltatest.Table{T: t, Conn: openDuckDB(t), Folder: t.TempDir()}
	table.Columns = []deltatest.Column{{Name: "id", Physical: "id", Type: "integer"}, {Name: "code", Physical: "first", Type: "integer"}}
	table.Append([]deltatest.Row{{"id": 1, "first": 987654}}, true)
	table.Commit()
	table.Columns[1].Name = "pin"
	table.Commit()
	table.Columns[1].Physical = "second" // It is dropped, and another takes its name.
	table.Commit()

	var reports bytes.Buffer
	for revision, err := range lakediff.Changes(t.Context(), lakediff.Delta(table.Folder), "", lakediff.Options{Key: keyID, Mask: []string{"pin"}}) {
		if err == nil && revision.Result != nil {
			err = revision.Result.WriteJSON(t.Context(), &reports, -1)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if text := reports.String(); strings.Contains(text, "987654") || !strings.Contains(text, `"code":"***"`) {
		t.Errorf("the column is not masked under its first name:\n%s", text)
	}
}

// The first commit lacks the masked column, so there it is NULL that the user's SQL compares with the value.
func TestChangesHideTheValuesInSQLAboutAMaskedColumn(t *testing.T) {
	t.Parallel()
	table := &deltatest.Table{T: t, Conn: openDuckDB(t), Folder: t.TempDir()}
	table.Columns = []deltatest.Column{{Name: "id", Physical: "id", Type: "integer"}}
	table.Append([]deltatest.Row{{"id": 1}}, true)
	table.Commit()
	table.Columns = append(table.Columns, deltatest.Column{Name: "code", Physical: "first", Type: "integer"})
	table.Commit()
	table.Columns[1].Name = "pin"
	table.Commit()

	for _, opts := range []lakediff.Options{
		{Mask: []string{"code"}, Where: "pin = 987654 OR id = 1"},
		{Mask: []string{"pin"}, Where: "COLUMNS(*) IS DISTINCT FROM 987654"},
		{Mask: []string{"pin"}, Set: []lakediff.Assignment{{Column: "guessed", SQL: "pin = 987654"}}},
	} {
		opts.Key, opts.SkipFindings = keyID, true
		var shown []string
		for revision, err := range lakediff.Changes(t.Context(), lakediff.Delta(table.Folder), "", opts) {
			if err != nil {
				t.Fatal(err)
			}
			if revision.Result != nil {
				shown = append(append(shown, revision.Result.Options...), revision.Result.SQL())
			}
		}
		if text := strings.Join(shown, "\n"); strings.Contains(text, "987654") || !strings.Contains(text, "***") {
			t.Errorf("with %q and %v, the results show %.500s", opts.Where, opts.Set, text)
		}
	}
}

func TestChangesStartAndEndAtRefs(t *testing.T) {
	t.Parallel()
	orders, row := deltaAt("orders", ""), byIDWhere("id = 2")
	wantChanges(t, historyOf(t, orders.At("4"), "1", row), "= = +0-0~1")
	wantChanges(t, historyOf(t, orders.At("4"), "~2", row), "= =")
	wantChanges(t, historyOf(t, orders.At("1"), "2001-01-01", row), "= +1-0~0")
	wantChanges(t, historyOf(t, orders, "5", row), "")
	wantChanges(t, historyOf(t, orders, "6", row), "error: version 6 does not exist")
	wantChanges(t, historyOf(t, orders.At("1"), "3", row), "error: version 3 comes after version 1")

	branches := lakediff.Iceberg(icebergFixture("branches"))
	wantChanges(t, historyOf(t, branches, "main^", onID), "+1-0~0")
	wantChanges(t, historyOf(t, branches, "staging", onID), "error: is not an ancestor")
	wantChanges(t, historyOf(t, branches, "nonesuch", onID), "error: no snapshot, branch or tag")
}

func TestChangesReportGaps(t *testing.T) {
	t.Parallel()
	wantChanges(t, historyOf(t, deltaAt("cleaned", ""), "0", onID), "+0-1~0 gap gap")

	// A vacuum leaves only the files of the newest version. Not even bounds make a commit before that pass for unchanged.
	vacuumed := deltaCopy(t, "orders")
	for _, version := range []string{"00000000000000000002.json", "00000000000000000003.json", "00000000000000000004.json"} {
		for _, path := range removedIn(t, filepath.Join(vacuumed, "_delta_log", version)) {
			if err := os.Remove(filepath.Join(vacuumed, path)); err != nil {
				t.Fatal(err)
			}
		}
	}
	wantChanges(t, historyOf(t, lakediff.Delta(vacuumed), "", onID), "+1-0~0s gap gap gap gap gap")
	wantChanges(t, historyOf(t, lakediff.Delta(vacuumed), "", byIDWhere("id = 1000")), "= gap gap gap gap gap")

	wantChanges(t, historyOf(t, lakediff.Delta(vacuumed), "", byIDWhere("id IN (FROM 'nonesuch.csv')")), "error: nonesuch.csv")

	table := icebergtest.New(t, scaleSchema, 0)
	for _, file := range manyDataFiles(t, table, 3) {
		table.Commit(table.Manifest(1, file))
	}
	expired := lakediff.Iceberg(table.Save())
	wantChanges(t, historyOf(t, expired, "", byIDWhere("id = 1")), "= +0-1~0 +1-0~0")
	if err := os.Remove(table.Folder + "/metadata/list-1.avro"); err != nil {
		t.Fatal(err)
	}
	wantChanges(t, historyOf(t, expired, "", onID), "+3-3~0 gap gap")

	// PyIceberg takes the parent from a snapshot when it expires that.
	forgetful := icebergtest.New(t, scaleSchema, 0)
	forgetful.Commit(forgetful.Manifest(7, manyDataFiles(t, forgetful, 1)...))
	wantChanges(t, historyOf(t, lakediff.Iceberg(forgetful.Save()), "", onID), "gap")
}

func TestChangesUnderIcebergDeletes(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for table, filter := range map[string]string{"equality_deletes": "id = 3", "position_deletes": "id <= 2", "deletion_vectors": "id <= 2"} {
		opts := byIDWhere(filter)
		opts.AllowDuplicates = true
		got := historyOf(t, lakediff.Iceberg(icebergFixture(table)), "", opts)
		opts.FullScan = true
		if want := historyOf(t, lakediff.Iceberg(icebergFixture(table)), "", opts); got != want || strings.Count(got, "+") < 2 {
			t.Errorf("%s: got %s, and with a full scan %s", table, got, want)
		}
	}
}

func TestChangesPassOverCommitsWithoutComparingThem(t *testing.T) {
	t.Parallel()
	// Comparing any commit has to count the chosen row, whose file is gone.
	table := icebergtest.New(t, scaleSchema, 0)
	files := manyDataFiles(t, table, 3)
	first := table.Manifest(1, files[0])
	table.Commit(first)
	table.Commit(first, table.Manifest(2, files[1]))
	table.Commit(table.Manifest(1, files[0]), table.Manifest(3, files[2]))

	folder := bandedTable(t, func(band int) int { return band })
	deltatest.Commit(t, folder, 2, deltatest.File{Path: "3.parquet"}.Remove())
	for _, path := range []string{files[0].Path, filepath.Join(folder, "1.parquet")} {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string][2]string{table.Save(): {"= = gap", "gap gap gap"}, folder: {"= gap =", "gap gap ="}} {
		opts := byIDWhere("id IN (1, 10)")
		wantChanges(t, historyOf(t, lakediff.Operand(source), "", opts), want[0])
		opts.FullScan = true
		wantChanges(t, historyOf(t, lakediff.Operand(source), "", opts), want[1])
	}
}

func TestChangesCloseEachResultAndCanBeLeft(t *testing.T) {
	var kept *lakediff.Result
	for revision, err := range lakediff.Changes(t.Context(), deltaAt("orders", "2"), "", lakediff.Options{Mask: []string{"total"}}) {
		if kept = revision.Result; err != nil || revision.Commit.Predicate != "***" {
			t.Fatalf("got %+v, %v", revision, err)
		}
		break
	}
	if _, err := kept.Sample(t.Context(), 1); err == nil || kept.Summary.Added != 1 {
		t.Errorf("a result that was left behind has %+v, and gave %v", kept.Summary, err)
	}
}

func TestDuckLakeChanges(t *testing.T) {
	folder := t.TempDir()
	writeLake(t, folder, "lake.ducklake", lakeCommits+`
		BEGIN; UPDATE orders SET total = 2 WHERE id = 5; CALL lake.set_commit_message('ana', 'mend 5'); COMMIT;`)
	orders := lakediff.DuckLake(filepath.Join(folder, "lake.ducklake"), "orders")
	opts := lakediff.Options{Key: []string{"id"}, Columns: []string{"total"}, Where: "id = 5 AND address.town = 'Oslo'"}
	wantChanges(t, historyOf(t, orders, "", opts), "+0-0~1 = +0-0~0s +0-0~1 +1-0~0")
	wantChanges(t, historyOf(t, orders.At("7"), "4", opts), "= +0-0~0s")
	if history, err := lakediff.History(t.Context(), orders, lakediff.Engine{}); err != nil || history[0].User != "ana" || history[0].Message != "mend 5" {
		t.Errorf("got %+v, %v", history, err)
	}

	files, _ := filepath.Glob(filepath.Join(folder, "files", "main", "orders", "*.parquet"))
	writeLake(t, folder, "lake.ducklake", "CALL ducklake_expire_snapshots('lake', versions => [3]);")
	wantChanges(t, historyOf(t, orders, "", opts), "+0-0~1 = +0-0~0s gap +1-0~0")
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	wantChanges(t, historyOf(t, orders, "", opts), "gap gap gap gap gap")
}
