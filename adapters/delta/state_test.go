package delta

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/adapters/duckdb"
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
		{name: "a new vector cut off", table: "cleaned", damage: edit(3, "json", firstLine), refusal: "03.crc counts"},
		{name: "a delete cut off, with no checksum", table: "vectors", damage: edit(1, "json", firstLine), refusal: "it is cut off"},
		{name: "a restore cut off", table: "vectors", damage: edit(3, "json", firstLine), refusal: "it is cut off"},
		{name: "an append by deltalake cut off", table: "orders", damage: edit(5, "json", firstLine), refusal: "it is cut off"},
		{name: "a rename cut off", table: "mapped-by-name", damage: edit(2, "json", firstLine), refusal: "it holds no schema"},
		{name: "a cut commit before the checkpoint", table: "orders", damage: edit(1, "json", firstLine), rows: 7},
		{name: "the newest commit is lost", table: "cleaned", damage: remove(3, "json"), refusal: "has lost its newest commit"},
		{name: "a version before a lost commit", table: "cleaned", ref: "2", damage: remove(3, "json"), rows: 11},
		{name: "a checkpoint that lost a line", table: "sidecars", ref: "2", damage: edit(2, "checkpoint.*", func(text string) string {
			return strings.Replace(text, strings.SplitAfter(text, "\n")[1], "", 1)
		}), refusal: "data files, but counts 3"},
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

func TestCommitsThatRightlyChangeNothing(t *testing.T) {
	info := func(metrics any) object {
		return object{"commitInfo": object{"operation": "WRITE", "operationMetrics": metrics}}
	}
	folder := create(t, file{Path: "a"}.Add())
	deltatest.Commit(t, folder, 1, info(object{"numFiles": "1", "numOutputRows": "0"})) // Spark's write of no rows.
	deltatest.Commit(t, folder, 2, info(object{"numDeletedFiles": 3, "numOutputRows": "-1"}))
	deltatest.Commit(t, folder, 3, info("any JSON"))
	deltatest.Commit(t, folder, 4, info(object{"numDeletedRows": 1}))
	deltatest.WriteLog(t, folder, fmt.Sprintf("%020d.crc", 4), object{"numFiles": 1})
	wantFiles(t, at(t, load(t, folder), ""), "a")
}

func TestChecksums(t *testing.T) {
	folder := create(t, file{Path: "a", Size: 7, DeletionVector: deltatest.InlineVector(1, 2)}.Add())
	withColumn := func(name string) object {
		return object{"schemaString": fmt.Sprintf(`{"type": "struct", "fields": [{"name": %q, "type": "long"}]}`, name)}
	}
	for words, wrong := range map[string]object{
		"":                  {},
		"1 data files":      {"numFiles": 2},
		"7 bytes":           {"tableSizeBytes": 8},
		"2 deleted rows":    {"numDeletedRecordsOpt": 3},
		"schema is not the": {"metadata": withColumn("other")},
	} {
		recorded := object{"numFiles": 1, "tableSizeBytes": 7, "numDeletedRecordsOpt": 2, "metadata": withColumn("id")}
		maps.Copy(recorded, wrong)
		deltatest.WriteLog(t, folder, fmt.Sprintf("%020d.crc", 0), recorded)
		if _, err := tryRef(t, load(t, folder), ""); words == "" {
			check(t, err)
		} else {
			wantError(t, err, words)
		}
	}
}

func TestAPartOfACheckpointNeedsOnlyItsOwnColumns(t *testing.T) {
	conn, err := duckdb.Open(t.Context(), duckdb.Config{Threads: 1})
	check(t, err)
	defer func() { check(t, conn.Close()) }()
	for column, isAction := range map[string]bool{"txn": true, "domainMetadata": true, "price": false} {
		folder := fixture(t, "cleaned")
		for _, part := range inLog(t, folder, 2, "checkpoint.*") {
			check(t, os.Rename(part, strings.Replace(part, "2.parquet", "3.parquet", 1)))
		}
		part := fmt.Sprintf("%s/_delta_log/%020d.checkpoint.%010d.%010d.parquet", folder, 2, 3, 3)
		check(t, conn.Exec(t.Context(), fmt.Sprintf("COPY (SELECT {version: 1} AS %s) TO '%s'", column, part)))
		if snap, err := tryRef(t, load(t, folder), ""); !isAction {
			wantError(t, err, "the checkpoint file")
		} else if err != nil || liveRows(snap) != 10 {
			t.Errorf("with a part of only %s: %v", column, err)
		}
	}
}

func TestAnOverwrittenFile(t *testing.T) {
	folder := create(t, file{Path: "a", Size: 10}.Add())
	deltatest.Commit(t, folder, 1, file{Path: "a", Size: 10, Stats: `{"numRecords":1}`}.Add())
	deltatest.Commit(t, folder, 2, file{Path: "a", Size: 11}.Add())
	wantFiles(t, at(t, load(t, folder), "2"), "a")

	table := load(t, folder)
	at(t, table, "0")
	at(t, table, "1")
	_, err := tryRef(t, table, "2")
	wantError(t, err, "the file was overwritten")
}
