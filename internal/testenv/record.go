package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// CheckRecord holds a set of promised names to a file in testdata. With LAKEDIFF_UPDATE set, it writes the file first.
func CheckRecord(t testing.TB, name string, lines []string) {
	t.Helper()
	got := strings.Join(slices.Sorted(slices.Values(lines)), "\n") + "\n"
	record := filepath.Join(Root(), "testdata", name)
	if os.Getenv("LAKEDIFF_UPDATE") != "" {
		if err := os.WriteFile(record, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(record)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("testdata/%s is out of date; if it only gains lines, run with LAKEDIFF_UPDATE=1 (%v):\n%s", name, err, diff)
	}
}
