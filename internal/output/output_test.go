package output

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestGuard(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t,
		os.MkdirAll("table/part", 0o755), os.WriteFile("a.parquet", nil, 0o644),
		os.Symlink("a.parquet", "soft"), os.Link("a.parquet", "hard"),
		os.Symlink("table/part", "door"), os.Symlink("table/new.txt", "dangling"), os.Symlink("loop", "loop"))
	for target, want := range map[string]string{
		"a.parquet":          "is the input",
		"table/../a.parquet": "is the input",
		"soft":               "is the input",
		"hard":               "is the input",
		"table":              "within the input",
		"table/part/new.txt": "within the input",
		"door/new.txt":       "within the input",
		"door/new/":          "within the input",
		"door/../new.txt":    "within the input",
		"dangling":           "within the input",
		"table.txt":          "",
		"loop":               "",
	} {
		err := Guard(target, "s3://bucket/x", "a.parquet", "table")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestWriteFileIsWholeOrNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("report", []byte("old"), 0o600), os.Symlink("report", "link"))
	broken := errors.New("broken")
	for _, step := range []struct {
		failure error
		want    string
	}{{broken, "old"}, {nil, "new"}} {
		err := WriteFile("link", func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, step.failure)
		})
		if !errors.Is(err, step.failure) {
			t.Fatalf("got %v, want %v", err, step.failure)
		}
		text, readErr := os.ReadFile("report")
		info, statErr := os.Stat("report")
		entries, listErr := os.ReadDir(".")
		must(t, readErr, statErr, listErr)
		if string(text) != step.want || info.Mode().Perm() != 0o600 || len(entries) != 2 {
			t.Errorf("the file holds %q with mode %v among %v, want %q", text, info.Mode(), entries, step.want)
		}
	}
}
