package render_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/testenv"
	"github.com/lakediff/lakediff/render"
)

const hostileName = "=<b>|@all `x` ]]>"

func keyed(table string, key ...string) lakediff.TableOverride {
	return lakediff.TableOverride{Tables: table, Apply: func(_, _ *lakediff.Source, opts *lakediff.Options) error {
		opts.Key = key
		return nil
	}}
}

func diffShop(t *testing.T) *lakediff.TablesResult {
	t.Helper()
	inFolderWith(t, string(read(t, "testdata/shop.sql")))
	result, err := lakediff.DiffTables(t.Context(), lakediff.Operand("duckdb:prod.duckdb"), lakediff.Operand("duckdb:dev.duckdb"), lakediff.TablesOptions{
		Options: lakediff.Options{Engine: lakediff.Engine{Offline: true}},
		Overrides: []lakediff.TableOverride{
			keyed("main.countries", "country"), keyed("main.orders", "id"), keyed("main.revenue", "country"), keyed("main.events", "id"),
			{Tables: "main.stock", Apply: func(_, _ *lakediff.Source, opts *lakediff.Options) error {
				opts.Accept = []string{"schema:added"}
				return nil
			}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := result.Close(); err != nil {
			t.Error(err)
		}
	})
	for i := range result.Tables {
		switch table := &result.Tables[i]; table.Name {
		case "main.orders":
			table.Upstream, table.Origin = []string{"main.countries"}, lakediff.ChangeStarts
		case "main.revenue":
			table.Upstream, table.Origin = []string{"main.countries", "main.orders"}, lakediff.ChangeInherited
		default:
			if table.Status != lakediff.TableSame && table.Err == nil {
				table.Origin = lakediff.ChangeStarts
			}
		}
	}
	result.Started, result.Duration = time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC), 1234*time.Millisecond
	return result
}

func tablesReport(t *testing.T, result *lakediff.TablesResult, opts render.Options) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := render.WriteTables(t.Context(), &out, result, opts); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// crowd makes a result of so many tables, which take their outcomes from some real ones in turn.
func crowd(n int, kinds ...lakediff.TableResult) *lakediff.TablesResult {
	result := &lakediff.TablesResult{}
	for i := range n {
		table := kinds[i%len(kinds)]
		table.Name, table.Upstream = fmt.Sprintf("analytics.model_%05d", i), []string{fmt.Sprintf("analytics.model_%05d", i/2)}
		result.Tables = append(result.Tables, table)
	}
	return result
}

func TestReportsOfManyTables(t *testing.T) {
	folder, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	shop := diffShop(t)
	for _, f := range goldenFormats {
		t.Run("golden"+f.ending, func(t *testing.T) {
			got := tablesReport(t, shop, render.Options{Format: f.format, Sample: 2})
			if f.readable != nil {
				got = f.readable(t, got)
			}
			checkGolden(t, filepath.Join(folder, "shop"+f.ending), got)
		})
	}
	t.Run("JUnit has a test for each table", func(t *testing.T) { checkJUnit(t, shop) })

	named := map[string]lakediff.TableResult{}
	for _, table := range shop.Tables {
		named[table.Name] = table
	}
	failed := lakediff.TableResult{Status: lakediff.TableError, Err: errors.New(strings.Repeat("no \x1b<way>\n", 40))}
	kinds := []lakediff.TableResult{named["main.countries"], named["main.orders"], failed, named["main.legacy"]}
	for _, n := range []int{40, 400, 2400, 6000} {
		t.Run(fmt.Sprint("Markdown accounts for ", n), func(t *testing.T) { checkComment(t, crowd(n, kinds...)) })
	}
	t.Run("HTML stays small", func(t *testing.T) {
		testenv.Long(t)
		page := string(tablesReport(t, crowd(20_000, kinds...), render.Options{Format: render.HTML, Sample: render.None}))
		if len(page) > 5_000_000 || len(page) < 2_500_000 {
			t.Errorf("the page has %d bytes, want most of 5 MB", len(page))
		}
		for _, want := range []string{"the lines of ", "the details of ", "Not drawn: "} {
			if !strings.Contains(page, want) {
				t.Errorf("the page does not say %q", want)
			}
		}
	})
}

func checkJUnit(t *testing.T, result *lakediff.TablesResult) {
	var parsed struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string  `xml:"name,attr"`
			Failure *string `xml:"failure"`
			Error   *string `xml:"error"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(tablesReport(t, result, render.Options{Format: render.JUnit, Color: true}), &parsed); err != nil {
		t.Fatal(err)
	}
	if len(parsed.Cases) != len(result.Tables) || parsed.Failures != 5 {
		t.Fatalf("got %d tests with %d failures, want %d with 5", len(parsed.Cases), parsed.Failures, len(result.Tables))
	}
	for i, table := range result.Tables {
		test := parsed.Cases[i]
		if test.Name != table.Name || (test.Error != nil) != (table.Err != nil) || (test.Error == nil && test.Failure == nil) != table.Passed {
			t.Errorf("%s is %s, but its test is %+v", table.Name, table.Status, test)
		}
		if strings.Contains(table.Name, hostileName) && !strings.Contains(*test.Failure, "]]>") {
			t.Errorf("the report of %s lost its name:\n%s", table.Name, *test.Failure)
		}
	}
}

var unnamed = regexp.MustCompile(`([\d,]+) that there is no room to name`)

// checkComment holds that each table which did not pass is named or counted, and named if there are up to 2,000.
func checkComment(t *testing.T, result *lakediff.TablesResult) {
	comment := string(tablesReport(t, result, render.Options{Format: render.Markdown}))
	if len(comment) > 64_000 || strings.Contains(comment, "\x1b") {
		t.Fatalf("the comment has %d bytes, or an escape", len(comment))
	}
	names := map[string]bool{}
	for _, span := range strings.Split(comment, "`") {
		names[span] = true
	}
	missing, counted := 0, 0
	for _, table := range result.Tables {
		if !table.Passed && !names[table.Name] {
			missing++
		}
	}
	for _, match := range unnamed.FindAllStringSubmatch(comment, -1) {
		n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		counted += n
	}
	if missing != counted || missing > 0 && len(result.Tables) < 2500 {
		t.Errorf("%d tables are not named, and the comment counts %d", missing, counted)
	}
}
