package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakediff/lakediff/internal/testenv"
)

const millionChangedRows = `
	CREATE MACRO orders(first, last) AS TABLE
	SELECT i AS id, ['DE', 'FR', 'US', 'JP', 'BR', 'GB'][1 + (hash(i, 1) % 6)::INTEGER] AS country,
		(5 + hash(i, 2) % 50000 / 100)::DECIMAL(10, 2) AS amount,
		TIMESTAMP '2025-01-01' + to_seconds(i * 29) AS created,
		{city: ['Lyon', 'Osaka', 'Recife', 'Leeds', 'Austin', 'Bonn', 'Nara'][1 + (hash(i, 3) % 7)::INTEGER], floor: i % 9} AS address
	FROM range(first, last) t(i);
	COPY (FROM orders(0, 1000120)) TO 'before.parquet';
	COPY (
		SELECT * REPLACE (
			CASE country WHEN 'DE' THEN amount * 1.19 ELSE amount END::DECIMAL(10, 2) AS amount,
			created + INTERVAL 1 HOUR AS created,
			{city: CASE id % 25 WHEN 0 THEN upper(address.city) ELSE address.city END, floor: address.floor} AS address),
			'web' AS channel
		FROM orders(120, 1002500)) TO 'after.parquet';`

func mustExit(t *testing.T, want int, name string, args ...string) {
	t.Helper()
	if printed, err := exec.Command(name, args...).CombinedOutput(); codeOf(err) != want {
		t.Fatalf("%s %v: %v, want exit code %d\n%s", name, args, err, want, printed)
	}
}

func reportChecker(t *testing.T) func(check string, args ...string) {
	python, chromium := testenv.Tool(t, "venv/bin/python"), testenv.Tool(t, "bin/chromium")
	return func(check string, args ...string) {
		t.Helper()
		mustExit(t, 0, python, append([]string{filepath.Join(testenv.Root(), "scripts", "check_reports.py"), check, chromium}, args...)...)
	}
}

// TestPageInBrowser saves screenshots in the folder $LAKEDIFF_SCREENSHOTS, if that is set.
func TestPageInBrowser(t *testing.T) {
	check := reportChecker(t)
	inFolderWith(t, millionChangedRows)
	mustExit(t, exitDifferent, "lakediff", "before.parquet", "after.parquet", "-k", "id", "-n", "500", "-o", "report.html")
	page, err := os.ReadFile("report.html")
	if err != nil || len(page) >= 5_000_000 || !strings.Contains(string(page), "<b>1,000,000</b> changed") {
		t.Fatalf("the page has %d bytes, and should count a million changed rows: %v", len(page), err)
	}
	check("page", "report.html", os.Getenv("LAKEDIFF_SCREENSHOTS"))
}

func TestHostileTextInBrowser(t *testing.T) {
	check := reportChecker(t)
	script, err := txtar.ParseFile(filepath.Join(testenv.Root(), "testdata", "scripts", "hostile_text.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	inFolderWith(t, string(script.Files[0].Data))
	for _, report := range []string{"report.html", "report.md"} {
		mustExit(t, exitDifferent, "lakediff", "a.parquet", "b.parquet", "-k", "id", "-o", report)
	}
	check("hostile", "report.html", "report.md")
}

func TestLargeReportsAreCut(t *testing.T) {
	inFolderWith(t, `
		COPY (SELECT range AS id, repeat('<é', 150) AS v FROM range(4500)) TO 'a.parquet';
		COPY (SELECT range AS id, repeat('|<é', 100) AS v FROM range(1500, 6000)) TO 'b.parquet';`)
	for name, c := range map[string]struct {
		limit int
		want  []string
	}{
		"report.md":   {65_536, []string{"Cut to fit", " changed cells, ", "Added rows", "Removed rows", "Changed cells"}},
		"report.html": {5_000_000, []string{"Cut to keep", "Added rows", "Removed rows", "Changed rows"}},
	} {
		mustExit(t, exitDifferent, "lakediff", "a.parquet", "b.parquet", "-k", "id", "-n", "3000", "-o", name)
		report, err := os.ReadFile(name)
		if err != nil || len(report) > c.limit || len(report) < c.limit/2 {
			t.Errorf("%s has %d bytes, want most of %d: %v", name, len(report), c.limit, err)
		}
		for _, want := range c.want {
			if !strings.Contains(string(report), want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}
