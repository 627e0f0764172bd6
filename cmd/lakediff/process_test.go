//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/lakediff/lakediff"
)

const manyAddedRows = `
	COPY (SELECT 0 AS id, '' AS v) TO 'a.parquet';
	COPY (SELECT range::INTEGER AS id, md5(range::VARCHAR) AS v FROM range(20000)) TO 'b.parquet';`

// TestStoppedMidway stops a process that is blocked on a full pipe, which no context can cancel.
func TestStoppedMidway(t *testing.T) {
	inFolderWith(t, manyAddedRows)
	for name, c := range map[string]struct {
		signal os.Signal // Nil closes the pipe, as head does.
		stderr string
	}{
		"closed pipe": {nil, ""},
		"Ctrl-C":      {os.Interrupt, "error: interrupted\n"},
		"SIGTERM":     {syscall.SIGTERM, "error: interrupted\n"},
	} {
		t.Run(name, func(t *testing.T) {
			spill := t.TempDir()
			var stderr strings.Builder
			command := exec.Command("lakediff", "a.parquet", "b.parquet", "-k", "id", "--json", "--temp-dir", spill)
			command.Stderr = &stderr
			stdout, err := command.StdoutPipe()
			if err := errors.Join(err, command.Start()); err != nil {
				t.Fatal(err)
			}
			if _, err := bufio.NewReader(stdout).ReadByte(); err != nil || len(leftovers(spill)) == 0 {
				t.Errorf("the process is not at work: %v", err)
			}
			if c.signal == nil {
				err = stdout.Close()
			} else {
				err = command.Process.Signal(c.signal)
			}
			if err != nil {
				t.Error(err)
			}
			if code := codeOf(command.Wait()); code != exitFailed || stderr.String() != c.stderr {
				t.Errorf("exit code %d and %q, want 2 and %q", code, stderr.String(), c.stderr)
			}
			if left := leftovers(spill); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestOutlivesAHangUpUnderNohup(t *testing.T) {
	inFolderWith(t, manyAddedRows)
	command := exec.Command("nohup", "lakediff", "a.parquet", "b.parquet", "-k", "id", "--json")
	stdout, err := command.StdoutPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	report := bufio.NewReader(stdout)
	_, err = report.Peek(1)
	if err := errors.Join(err, command.Process.Signal(syscall.SIGHUP), json.NewDecoder(report).Decode(new(any))); err != nil {
		t.Error(err)
	}
	if code := codeOf(command.Wait()); code != exitDifferent {
		t.Errorf("exit code %d, want 1", code)
	}
}

// A limit on the size of files stands in for a full disk. It also raises a signal, in whichever thread was writing.
func TestWritesThatAreRefused(t *testing.T) {
	inFolderWith(t, manyAddedRows+`
		COPY (SELECT hash(range) AS id, repeat(md5(range::VARCHAR), 8) AS v FROM range(400000)) TO 'large.parquet';`)
	const sides = "a.parquet b.parquet -k id "
	for args, want := range map[string]string{
		sides + "-o out.json":         "cannot write out.json: file too large",
		sides + "--export out":        "cannot write out: file too large",
		sides + "--export .":          "cannot write .: file too large",
		sides + "--export out.duckdb": "cannot write out.duckdb: file too large",
		"large.parquet large.parquet -k id --full-scan --memory-limit 60MB --threads 1": "while comparing the rows: " +
			"cannot spill to the temporary folder: file too large; free some space, or spill to another disk with --temp-dir",
	} {
		output, err := exec.Command("sh", "-c", "ulimit -f 100 && exec lakediff --temp-dir . "+args).CombinedOutput()
		if code := codeOf(err); code != exitFailed || string(output) != "error: "+want+"\n" {
			t.Errorf("%s: exit code %d and %q, want 2 and %q", args, code, output, want)
		}
		if files, _ := os.ReadDir("."); len(files) != 3 {
			t.Fatalf("%s: besides the inputs, there is something in %v", args, files)
		}
	}
}

func TestPanicIsAPlainError(t *testing.T) {
	var stderr strings.Builder
	err := supervise(context.Background(), 0, func() error { panic("index \x1b[2J") })
	code := exitCode(&console{stderr: &stderr, progress: &progressBar{}}, err)
	if want := `error: internal error: index \x1b[2J; this is a bug`; code != exitFailed || !strings.HasPrefix(stderr.String(), want) {
		t.Errorf("exit code %d and %q, want 2 and %q", code, stderr.String(), want)
	}
}

func TestProgressMakesWayForOutput(t *testing.T) {
	var screen strings.Builder
	c := &console{stdout: &screen, stderr: &screen, progress: &progressBar{out: &screen, enabled: true}}
	c.progress.update(lakediff.Progress{Step: "Joining", Done: 1, Total: 4})
	c.progress.draw()
	c.note("hello")
	c.progress.draw()
	if _, err := c.results().Write([]byte("result")); err != nil {
		t.Fatal(err)
	}
	c.progress.draw()
	got := screen.String()
	for _, want := range []string{"█████░░░░░░░░░░░░░░░ ", "Joining", clearLine + "note: hello\n"} {
		if !strings.Contains(got, want) || !strings.HasSuffix(got, clearLine+"result") {
			t.Errorf("the screen got %q, want %q in it and the result last", got, want)
		}
	}
}

func TestColorIsForStdoutOnly(t *testing.T) {
	inFolderWith(t, manyAddedRows)
	var screen strings.Builder
	terminal := &console{stdout: &screen, stderr: &screen, color: true, progress: &progressBar{}}
	for _, destination := range []string{"-", "report.txt"} {
		err := execute(t.Context(), terminal, []string{"a.parquet", "b.parquet", "--summary", "-o", destination})
		if !errors.Is(err, errDifferent) {
			t.Fatal(err)
		}
	}
	file, err := os.ReadFile("report.txt")
	if err != nil || strings.Contains(string(file), "\x1b") || !strings.Contains(screen.String(), "\x1b[32m+20,000 added\x1b[0m") {
		t.Errorf("the screen got %q and the file %q: %v", screen.String(), file, err)
	}
}
