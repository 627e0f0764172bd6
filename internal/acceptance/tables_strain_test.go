package acceptance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
)

// Each of these results would hold about 3 MB that the engine cannot spill.
func TestTheResultsOfManyTablesOutgrowTheMemoryLimit(t *testing.T) {
	t.Parallel()
	const tables = 30
	var columns, statements, edits strings.Builder
	for i := range 40 {
		fmt.Fprintf(&columns, ", 'text' AS c%d", i)
	}
	for i := range tables {
		fmt.Fprintf(&statements, "CREATE TABLE t%02d AS SELECT range AS id, 0 AS n%s FROM range(3);", i, &columns)
		fmt.Fprintf(&edits, "UPDATE t%02d SET n = %d WHERE id = 1;", i, i+1)
	}
	left, right := twoDatabases(t, statements.String()+"CREATE TABLE z AS SELECT id, n FROM t00", edits.String()+"UPDATE z SET n = 31 WHERE id = 1")
	opts := forAll(lakediff.Options{Key: keyID, SkipFindings: true})
	opts.Overrides = []lakediff.TableOverride{{Tables: "z", Apply: func(_, _ *lakediff.Source, own *lakediff.Options) error {
		own.SkipFindings = false
		return nil
	}}}
	opts.Engine.MemoryLimit, opts.Engine.Threads = "64MB", 1
	result, err := lakediff.DiffTables(t.Context(), left, right, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer closeOrFail(t, result)
	for i, table := range result.Tables {
		if table.Err != nil {
			t.Fatalf("%s: %v", table.Name, table.Err)
		}
		sample, err := table.Result.Sample(t.Context(), 5)
		if err != nil || len(sample.Cells) != 1 || sample.Cells[0].New.String() != fmt.Sprint(i+1) {
			t.Errorf("the sample of %s is %+v, %v", table.Name, sample, err)
		}
	}
	last := result.Tables[tables].Result
	if err := errors.Join(last.Export(t.Context(), t.TempDir()), last.Export(t.Context(), filepath.Join(t.TempDir(), "z.duckdb")),
		last.WriteRepair(t.Context(), io.Discard, lakediff.RepairOptions{})); err != nil {
		t.Error(err)
	}
}

func TestAnInterruptedExportOfManyTablesLeavesTheEarlierOne(t *testing.T) {
	t.Parallel()
	left, right := twoDatabases(t, "CREATE TABLE a AS SELECT 1 AS id; CREATE TABLE b AS FROM a", "DELETE FROM a")
	opts := forAll(lakediff.Options{Key: keyID, SkipFindings: true})
	opts.Engine.Threads, opts.Export = 1, t.TempDir()
	earlier := filepath.Join(opts.Export, "main.a", "diff_removed.parquet")
	if err := errors.Join(os.Mkdir(filepath.Dir(earlier), 0o700), os.WriteFile(earlier, []byte("earlier"), 0o600)); err != nil {
		t.Fatal(err)
	}
	check := func(wantStart string, wantFolders int) {
		t.Helper()
		data, _ := os.ReadFile(earlier)
		if folders, _ := os.ReadDir(opts.Export); !strings.HasPrefix(string(data), wantStart) || len(folders) != wantFolders {
			t.Errorf("the export has %v, and its file starts with %.7q", folders, data)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Progress = func(progress lakediff.Progress) {
		if progress.Done == 1 {
			cancel()
		}
	}
	if _, err := lakediff.DiffTables(ctx, left, right, opts); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	check("earlier", 1)

	opts.Progress = nil
	wantTables(t, left, right, opts, "main.a different +0 -1 ~0 by id", "main.b same")
	check("PAR1", 2)
}
