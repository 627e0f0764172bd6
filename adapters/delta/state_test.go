package delta

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/internal/deltatest"
)

func TestCheckpointsWithoutEarlierCommits(t *testing.T) {
	for name, want := range map[string][2]int64{"cleaned": {11, 10}, "sidecars": {5, 4}} {
		table := load(t, fixture(t, name))
		if got := [2]int64{liveRows(at(t, table, "2")), liveRows(at(t, table, "3"))}; got != want {
			t.Errorf("%s has %v rows, want %v", name, got, want)
		}
		_, err := tryRef(t, table, "1")
		wantError(t, err, "version 1 is no longer in the log; the table has versions 2 to 3")
	}
}

func TestDamagedLogs(t *testing.T) {
	remove := func(version int, pattern string) func(*testing.T, string) {
		return func(t *testing.T, folder string) { check(t, os.Remove(inLog(t, folder, version, pattern)[0])) }
	}
	edit := func(version int, pattern string, change func(string) string) func(*testing.T, string) {
		return func(t *testing.T, folder string) {
			path := inLog(t, folder, version, pattern)[0]
			text, err := os.ReadFile(path)
			check(t, err)
			check(t, os.WriteFile(path, []byte(change(string(text))), 0o644))
		}
	}
	cutOff := func(text string) string { return text[:len(text)-20] }
	empty := func(string) string { return "" }
	firstLine := func(text string) string { return strings.SplitAfter(text, "\n")[0] }
	cases := []struct {
		name, table, ref string
		damage           func(*testing.T, string)
		rows             int64
		refusal          string
	}{
		{name: "a gap before the checkpoint", table: "orders", damage: remove(1, "json"), rows: 7},
		{name: "a gap that a compaction covers", table: "orders", damage: remove(3, "json"), rows: 7},
		{name: "a corrupt checkpoint with commits behind it", table: "orders", damage: edit(2, "checkpoint.*", cutOff), rows: 7},
		{name: "an empty checkpoint", table: "orders", damage: edit(2, "checkpoint.*", empty), rows: 7},
		{name: "a corrupt checksum file", table: "cleaned", damage: edit(3, "crc", cutOff), rows: 10},
		{name: "a pointer to a checkpoint that is not there", table: "orders", rows: 7, damage: func(t *testing.T, folder string) {
			deltatest.WriteLog(t, folder, "_last_checkpoint", object{"version": 4, "size": 9})
		}},
		{name: "a newer checkpoint that lacks a part", table: "cleaned", rows: 10, damage: func(t *testing.T, folder string) {
			part := fmt.Sprintf("%s/_delta_log/%020d.checkpoint.%010d.%010d.parquet", folder, 3, 1, 2)
			check(t, os.Link(inLog(t, folder, 2, "checkpoint.*")[0], part))
		}},
		{name: "a gap", table: "vectors", damage: remove(1, "json"), refusal: "the log has a gap: commit 1 "},
		{name: "a gap at the version", table: "orders", ref: "3", damage: remove(3, "json"), refusal: "gap: commit 3 "},
		{name: "the only checkpoint lacks a part", table: "cleaned", damage: remove(2, "checkpoint.*"), refusal: "the log has a gap"},
		{name: "the only checkpoint is corrupt", table: "cleaned", damage: edit(2, "checkpoint.*", cutOff), refusal: "the checkpoint file"},
		{name: "a commit cut within a line", table: "vectors", damage: edit(1, "json", cutOff), refusal: "01.json is corrupt: line "},
		{name: "a commit cut between lines", table: "cleaned", damage: edit(3, "json", func(text string) string {
			return firstLine(text) + strings.SplitAfter(text[strings.Index(text, `{"remove"`):], "\n")[0]
		}), refusal: "03.crc counts"},
		{name: "an empty commit", table: "vectors", damage: edit(3, "json", empty), refusal: "03.json is corrupt: it is empty"},
		{name: "a missing sidecar", table: "sidecars", refusal: "_sidecars", damage: func(t *testing.T, folder string) {
			check(t, os.RemoveAll(filepath.Join(folder, "_delta_log/_sidecars")))
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			folder := fixture(t, c.table)
			c.damage(t, folder)
			snap, err := tryRef(t, load(t, folder), c.ref)
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				return
			}
			check(t, err)
			if got := liveRows(snap); got != c.rows {
				t.Errorf("got %d rows, want %d", got, c.rows)
			}
		})
	}
}

func TestAFileIsItsPathAndItsVector(t *testing.T) {
	plain, marked := file{Path: "a"}, file{Path: "a", DeletionVector: deltatest.InlineVector(1)}
	folder := create(t, plain.Add())
	deltatest.Commit(t, folder, 1, marked.Add(), plain.Remove())
	deltatest.Commit(t, folder, 2, marked.Remove(), plain.Add())
	deltatest.Commit(t, folder, 3, plain.Remove())
	table := load(t, folder)
	if files := at(t, table, "1").Files; len(files) != 1 || files[0].Deleted == nil {
		t.Errorf("version 1 has %+v, want the file with its vector", files)
	}
	if files := at(t, table, "2").Files; len(files) != 1 || files[0].Deleted != nil {
		t.Errorf("version 2 has %+v, want the file with no vector", files)
	}
	wantFiles(t, at(t, table, "3"))
}

func TestACompactionThatIsNotReconciled(t *testing.T) {
	folder := create(t)
	a := file{Path: "a"}
	deltatest.Commit(t, folder, 1, a.Add())
	deltatest.Commit(t, folder, 2, a.Remove())
	deltatest.WriteLog(t, folder, fmt.Sprintf("%020d.%020d.compacted.json", 1, 2), a.Remove(), a.Add())
	wantFiles(t, at(t, load(t, folder), ""))

	check(t, os.Remove(inLog(t, folder, 1, "json")[0]))
	_, err := tryRef(t, load(t, folder), "")
	wantError(t, err, "compacted.json is corrupt: it both adds and removes a")
}

func TestALongLogIsReadOnce(t *testing.T) {
	const commits = 10_000
	folder := create(t)
	for version := 1; version <= commits; version++ {
		deltatest.Commit(t, folder, version, file{Path: fmt.Sprint(version), Stats: `{"numRecords":1}`}.Add())
	}
	table := load(t, folder)
	latest := at(t, table, "")
	check(t, os.RemoveAll(folder))
	if parent := at(t, table, "^"); liveRows(latest) != commits || liveRows(parent) != commits-1 {
		t.Errorf("got %d and %d rows", liveRows(parent), liveRows(latest))
	}
	history, err := table.History(t.Context())
	check(t, err)
	if len(history) != commits+1 || *history[0].TotalRows != commits {
		t.Errorf("got %d commits, ending with %d rows", len(history), *history[0].TotalRows)
	}
}

func TestTheNextVersionNeedsNoCheckpoint(t *testing.T) {
	table := load(t, fixture(t, "orders"))
	at(t, table, "1")
	at(t, table, "2")
	for path := range table.actions {
		if strings.Contains(filepath.Base(path), "checkpoint") {
			t.Errorf("%s was read", path)
		}
	}
}
