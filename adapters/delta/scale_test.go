package delta

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/internal/deltatest"
)

func memory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

// uses are the ways to walk a whole log whose commit 1 is from the first second of 1970.
var uses = map[string]func(*testing.T, *Table){
	"a diff": func(t *testing.T, table *Table) { at(t, table, "^"); at(t, table, "") },
	"a time": func(t *testing.T, table *Table) { at(t, table, "1970-01-01T00:00:01") },
	"the history": func(t *testing.T, table *Table) {
		_, err := table.History(t.Context())
		check(t, err)
	},
}

func committedAt(second int) object { return object{"commitInfo": object{"timestamp": second * 1000}} }

// Allocation stands in for time, which a test cannot judge.
func TestWorkGrowsInStepWithTheLog(t *testing.T) {
	for _, checkpoints := range []bool{false, true} {
		var folders []string
		for _, commits := range []int{200, 2000} {
			folder, state := create(t), header()
			for version := 1; version <= commits; version++ {
				add := file{Path: fmt.Sprint(version), Stats: `{"numRecords":1}`}.Add()
				deltatest.Commit(t, folder, version, committedAt(version), add)
				if state = append(state, add); checkpoints && version%100 == 50 {
					deltatest.WriteLog(t, folder, fmt.Sprintf("%020d.checkpoint.id.json", version), state...)
				}
			}
			folders = append(folders, folder)
		}
		for name, use := range uses {
			allocated := func(folder string) uint64 {
				table := load(t, folder)
				before := memory().TotalAlloc
				use(t, table)
				return memory().TotalAlloc - before
			}
			if short, long := allocated(folders[0]), allocated(folders[1]); long > 15*short {
				t.Errorf("%s, checkpoints %v: ten times the commits took %d times the memory", name, checkpoints, long/short)
			}
		}
	}
}

func TestALogIsNotHeldInMemory(t *testing.T) {
	const commits, logBytes = 200, 2 * keptLogBytes
	folder := create(t)
	stats := fmt.Sprintf(`{"numRecords":1,"minValues":{"text":%q}}`, strings.Repeat("x", logBytes/commits))
	for version := 1; version <= commits; version++ {
		deltatest.Commit(t, folder, version, committedAt(version),
			file{Path: fmt.Sprint(version - 1)}.Remove(), file{Path: fmt.Sprint(version), Stats: stats}.Add())
	}
	table := load(t, folder)
	before := memory().HeapAlloc
	for _, use := range uses {
		use(t, table)
	}
	if after := memory().HeapAlloc; after > before+logBytes*3/4 {
		t.Errorf("%d bytes are held, of a log of %d", after-before, logBytes)
	}
	wantFiles(t, at(t, table, "150"), "150")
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
