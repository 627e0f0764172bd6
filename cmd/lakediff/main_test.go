package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/testenv"
)

// TestMain puts lakediff on the PATH of every test.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lakediff": main, "sql": runSQL})
}

// TestScripts runs testdata/scripts. Besides testscript's own commands, a script can use:
//
//	exits CODE COMMAND [ARG]...   run a command, which must end with this exit code
//	sql FILE                      run the statements in a file, to make inputs or to check outputs
//	json FILE                     check that a file, or stdout, is one JSON value
//
// $ROOT is the top of the checkout. A script must leave nothing of lakediff's in its folders.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testenv.Root(), "testdata", "scripts"),
		UpdateScripts: os.Getenv("LAKEDIFF_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", testenv.Root())
			env.Setenv("LAKEDIFF_OFFLINE", "1")
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			env.Defer(func() {
				if left := leftovers(env.WorkDir, env.Getenv("TMPDIR")); len(left) > 0 {
					t.Errorf("temporary files were left behind: %v", left)
				}
			})
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": validJSON},
	})
}

func leftovers(folders ...string) (paths []string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasPrefix(strings.TrimPrefix(entry.Name(), "."), "lakediff-") {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE COMMAND [ARG]...")
	}
	if got := strconv.Itoa(codeOf(ts.Exec(args[1], args[2:]...))); got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func codeOf(err error) int {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.ExitCode()
	}
	return -1
}

func validJSON(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: json FILE")
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), new(any)))
}

func runSQL() {
	statements, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = execSQL(string(statements))
	}
	os.Exit(exitCode(newConsole(os.Stdout, os.Stderr), err))
}

func execSQL(statements string) error {
	conn, err := duckdb.Open(context.Background(), duckdb.Config{Threads: 1})
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(context.Background(), statements), conn.Close())
}

// inFolderWith moves the test to a new folder, and runs the statements there.
func inFolderWith(t *testing.T, statements string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := execSQL(statements); err != nil {
		t.Fatal(err)
	}
}
