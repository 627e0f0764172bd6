package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/testenv"
	"github.com/lakediff/lakediff/render"
)

// writeShopPage writes the page of the golden reports' tables, and of enough others that some start folded or hidden.
func writeShopPage(t *testing.T) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	statements, err := os.ReadFile(filepath.Join(testenv.Root(), "render", "testdata", "shop.sql"))
	must(err)
	statements = append(statements, "ATTACH 'prod.duckdb'; ATTACH 'dev.duckdb';"...)
	for i := range 6 {
		statements = fmt.Appendf(statements, "CREATE TABLE prod.the_rest_%d AS SELECT 1 AS n; CREATE TABLE dev.the_rest_%[1]d AS SELECT 2 AS n;", i)
	}
	for i := range 17 {
		statements = fmt.Appendf(statements, "CREATE TABLE prod.same_%d (n INT); CREATE TABLE dev.same_%[1]d (n INT);", i)
	}
	conn, err := duckdb.Open(t.Context(), duckdb.Config{Threads: 1})
	must(err)
	must(errors.Join(conn.Exec(t.Context(), string(statements)), conn.Close()))

	var opts lakediff.TablesOptions
	for table, key := range map[string]string{"countries": "country", "orders": "id", "revenue": "country", "events": "id"} {
		opts.Overrides = append(opts.Overrides, lakediff.TableOverride{Tables: table, Apply: func(_, _ *lakediff.Source, own *lakediff.Options) error {
			own.Key = []string{key}
			return nil
		}})
	}
	result, err := lakediff.DiffTables(t.Context(), lakediff.Operand("duckdb:prod.duckdb"), lakediff.Operand("duckdb:dev.duckdb"), opts)
	must(err)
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
	page, err := os.Create("shop.html")
	must(err)
	must(errors.Join(render.WriteTables(t.Context(), page, result, render.Options{Format: render.HTML}), page.Close(), result.Close()))
}
