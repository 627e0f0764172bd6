package acceptance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
)

// tablesInBrief spells a line for each table, or the one error of the whole run.
func tablesInBrief(t *testing.T, left, right lakediff.Source, opts lakediff.TablesOptions) (lines []string) {
	t.Helper()
	result, err := lakediff.DiffTables(t.Context(), left, right, opts)
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	defer closeOrFail(t, result)
	for _, table := range result.Tables {
		line := fmt.Sprint(table.Name, " ", table.Status)
		if r := table.Result; r != nil && !r.Equal() {
			line += fmt.Sprintf(" +%d -%d ~%d", r.Summary.Added, r.Summary.Removed, r.Summary.Changed)
			if len(r.Key) > 0 {
				line += " by " + strings.Join(r.Key, ",")
			}
			if sample, err := r.Sample(t.Context(), 1); err != nil || (len(sample.Cells) > 0) != (r.Summary.Changed > 0) {
				t.Errorf("the sample of %s is %+v, %v", table.Name, sample, err)
			}
		}
		switch {
		case table.Err != nil:
			line += ": " + table.Err.Error()
		case table.Origin != "":
			line += fmt.Sprint(", ", table.Origin, " after ", table.Upstream)
		case table.Passed && table.Result == nil:
			line += ", accepted"
		}
		lines = append(lines, line)
	}
	return lines
}

func wantTables(t *testing.T, left, right lakediff.Source, opts lakediff.TablesOptions, want ...string) {
	t.Helper()
	got, wanted := strings.Join(tablesInBrief(t, left, right, opts), "\n"), strings.Join(want, "\n")
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(wanted), "…", ".*") + "$").MatchString(got) {
		t.Errorf("%s against %s\n got:\n%s\nwant:\n%s", left, right, got, wanted)
	}
}

// twoDatabases makes the right database, and copies it as the left one before the edits.
func twoDatabases(t *testing.T, statements, edits string) (left, right lakediff.Source) {
	t.Helper()
	db, folder := openDuckDB(t), t.TempDir()
	within := func(statements string) {
		if err := db.Exec(t.Context(), fmt.Sprintf("ATTACH '%s/dev.duckdb'; USE dev; %s; USE memory; DETACH dev", folder, statements)); err != nil {
			t.Fatal(err)
		}
	}
	within(statements)
	content, err := os.ReadFile(folder + "/dev.duckdb")
	if err == nil {
		err = os.WriteFile(folder+"/prod.duckdb", content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	within(edits)
	return lakediff.Operand("duckdb:" + folder + "/prod.duckdb"), lakediff.Operand("duckdb:" + folder + "/dev.duckdb")
}

func forAll(opts lakediff.Options) lakediff.TablesOptions {
	opts.SkipFindings = true
	return lakediff.TablesOptions{Options: opts}
}

func TestTablesPairUpByName(t *testing.T) {
	left, right := twoDatabases(t, `CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE "Order Items" AS SELECT 1 AS id;
		CREATE TABLE "x.y*" AS SELECT 1 AS id; CREATE TABLE a.t AS SELECT 1 AS id; CREATE TABLE b.t AS SELECT 2 AS id`,
		`ALTER TABLE "Order Items" RENAME TO order_items; UPDATE "x.y*" SET id = 2`)
	in := func(database lakediff.Source, pattern string) lakediff.Source {
		return lakediff.Operand(database.String() + "/" + pattern)
	}
	none := forAll(lakediff.Options{})
	wantTables(t, left, right, none, "a.t same", "b.t same", "main.Order Items removed", "main.order_items added", "main.x.y* different +1 -1 ~0")
	wantTables(t, in(left, "a.*"), in(right, "B.*"), none, "t different +1 -1 ~0")
	wantTables(t, in(left, "main.o*"), in(right, "o*"), forAll(lakediff.Options{MatchNames: true}), "main.order_items same")
	wantTables(t, left, right, lakediff.TablesOptions{Tables: []string{"t", "!b.*"}}, "a.t same")
	wantTables(t, left, right, lakediff.TablesOptions{Tables: []string{"order_itmes"}}, "error: …no table matches order_itmes; the nearest is order_items")
	wantTables(t, left, in(right, "c.*"), none, "error: right side: no table matches…")
	wantTables(t, left, in(right, `"x.y*"`), none, "error: right side: …is one table…")

	opts := forAll(lakediff.Options{Accept: []string{"table:added", "table:removed=0"}})
	opts.Tables = []string{"order*"}
	wantTables(t, left, right, opts, "main.Order Items removed", "main.order_items added, accepted")
	opts.Pairs = []lakediff.TablePair{{Name: "orders", LeftName: "order items", RightName: "main.order_items"}, {Name: "ordered"}}
	wantTables(t, left, right, opts, "ordered error: neither side has the table ordered", "orders same")

	db, folder := openDuckDB(t), t.TempDir()
	writeParquet(t, db, folder+"/Order Items/part=1/0.parquet", "SELECT 1 AS id")
	writeParquet(t, db, folder+"/_hidden.parquet", "SELECT 1 AS id")
	for name, text := range map[string]string{"x.y*.csv": "id\n1\n", "README.md": "", "broken.parquet": "?"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := lakediff.Operand("tables:" + folder)
	wantTables(t, in(left, "main.*"), files, none, "broken added", "Order Items different +0 -0 ~0", "x.y* same")
	wantTables(t, files, files, none, "broken error: left side: …", "Order Items same", "x.y* same")
	wantTables(t, files, left, forAll(lakediff.Options{Outputs: []string{folder + "/report.json"}}), "error: cannot write…within the input…")
	writeParquet(t, db, folder+"/x.y*.parquet", "SELECT 1 AS id")
	wantTables(t, left, files, lakediff.TablesOptions{Tables: []string{"x*"}}, "x.y* error: right side: x.y* could be …")
}

const shopTables = `CREATE TABLE orders AS SELECT range AS id, range AS code, 1.0 AS amount, 'a' AS note FROM range(4);
	CREATE TABLE people AS SELECT range AS code, 'a@b' AS "E-Mail", 'a' AS amount FROM range(2);
	CREATE TABLE log AS SELECT 1.0 AS amount FROM range(2); CREATE TABLE gone (phone TEXT)`

const shopEdits = `UPDATE orders SET amount = 1.1 WHERE id < 2; UPDATE orders SET note = 'A' WHERE id = 3;
	UPDATE people SET "E-Mail" = 'secret@b' WHERE code = 0; UPDATE log SET amount = 1.1; DROP TABLE gone`

func TestOptionsApplyToTheTablesThatHaveTheColumns(t *testing.T) {
	left, right := twoDatabases(t, shopTables, shopEdits)
	const gone, log, people = "main.gone removed", "main.log different +2 -2 ~0", "main.people different +0 -0 ~1 by code"
	byCode := []string{"code"}
	for _, c := range []struct {
		opts lakediff.Options
		want []string
	}{
		{lakediff.Options{Key: []string{"id"}}, []string{gone, log, "main.orders different +0 -0 ~3 by id", "main.people different +1 -1 ~0"}},
		{lakediff.Options{InferKey: true, Tolerances: []string{"amount=0.1"}}, []string{gone, log, "main.orders different +0 -0 ~1 by id", people}},
		{lakediff.Options{Key: byCode, Where: "(id > 0\n) AND (code < 3\n)"}, []string{gone, log, "main.orders different +0 -0 ~1 by code", people}},
		{lakediff.Options{Key: byCode, Columns: []string{"id"}, Mask: []string{"phone"}}, []string{gone, log, "main.orders same", people}},
		{lakediff.Options{Key: byCode, Exclude: []string{"E-Mail"}, Accept: []string{"column:amount", "column:note=1"}},
			[]string{gone, log, "main.orders accepted +0 -0 ~3 by code", "main.people same"}},
		// Only one side of a table that had no such column would show it.
		{lakediff.Options{Key: byCode, Set: []lakediff.Assignment{{Column: "note", SQL: "'a'", Side: lakediff.RightSide}, {Column: "new", SQL: "id"}}},
			[]string{gone, log, "main.orders different +0 -0 ~2 by code", people}},

		{lakediff.Options{Mask: []string{"email"}}, []string{"error: Options.Mask: no table has a column email; the nearest is E-Mail"}},
		{lakediff.Options{Key: []string{"id", "phone"}}, []string{"error: Options.Key: no table has id,phone on both sides"}},
		{lakediff.Options{Where: "id = phone"}, []string{"error: Options.Where: no table has all the columns…"}},
		{lakediff.Options{Set: []lakediff.Assignment{{Column: "note", SQL: "notes"}}}, []string{"error: Options.Set note: no table has…"}},
		{lakediff.Options{Accept: []string{"column:notes"}}, []string{"error: Options.Accept: no table has a column notes…"}},
		{lakediff.Options{Rename: map[string]string{"note": "phone"}}, []string{"error: Options.Rename: no table has note on the left…"}},
		{lakediff.Options{Tolerances: []string{"0.1"}}, []string{"error: Options.Tolerances 0.1: no table has a key…"}},
		{lakediff.Options{Key: byCode, Tolerances: []string{"much"}}, []string{"error: Options.Tolerances much: expected an amount…"}},
	} {
		wantTables(t, left, right, forAll(c.opts), c.want...)
	}
}

func TestAMaskReachesEveryStyleOfItsName(t *testing.T) {
	left, right := twoDatabases(t, shopTables+"; CREATE TABLE users AS SELECT 'a' AS email", shopEdits+"; UPDATE users SET email = 'secret'")
	opts := forAll(lakediff.Options{Key: []string{"code"}, MatchNames: true, Mask: []string{"email"}})
	result, err := lakediff.DiffTables(t.Context(), left, right, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer closeOrFail(t, result)
	var report strings.Builder
	if err := result.WriteJSON(t.Context(), &report, -1); err != nil || result.Count(lakediff.TableDifferent) != 4 || strings.Contains(report.String(), "secret") {
		t.Errorf("%v: %s", err, &report)
	}
}

type dbtModel struct {
	name, code, key string
	upstream        []string
}

// manifestOf writes the least that dbt would for some models in the schema main.
func manifestOf(t *testing.T, models ...dbtModel) string {
	t.Helper()
	type object = map[string]any
	nodes := object{}
	for _, m := range models {
		node := object{
			"resource_type": "model", "name": m.name, "schema": "main", "raw_code": m.code,
			"checksum": object{"name": "sha256", "checksum": m.name + m.code}, "depends_on": object{"nodes": m.upstream},
		}
		if m.key != "" {
			node["constraints"] = []object{{"type": "primary_key", "columns": []string{m.key}}}
		}
		nodes[m.name] = node
	}
	path := filepath.Join(t.TempDir(), "manifest.json")
	data, err := json.Marshal(object{"nodes": nodes})
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOverridesAndTheOrderOfKeys(t *testing.T) {
	left, right := twoDatabases(t, shopTables+"; ALTER TABLE orders ADD PRIMARY KEY (id, code)", shopEdits)
	wantTables(t, left, right, lakediff.TablesOptions{Tables: []string{"orders"}}, "main.orders different +0 -0 ~3 by id,code")
	override := func(tables string, change func(*lakediff.Options)) []lakediff.TableOverride {
		return []lakediff.TableOverride{{Tables: tables, Apply: func(_, _ *lakediff.Source, o *lakediff.Options) error { change(o); return nil }}}
	}
	opts := forAll(lakediff.Options{Key: []string{"id"}})
	opts.RightManifest = manifestOf(t, dbtModel{name: "orders", key: "code"}, dbtModel{name: "people", key: "code"})
	const people = "people different +0 -0 ~1 by code"
	wantTables(t, left, right, opts, "orders different +0 -0 ~3 by id", people)
	opts.Overrides = override("*", func(o *lakediff.Options) { o.Key = []string{"code", "id"} })
	wantTables(t, left, right, opts, "orders different +0 -0 ~3 by code,id", people)

	// That another table has the column does not excuse it.
	masks := func(o *lakediff.Options) { o.Mask = append(o.Mask, "note") }
	opts.Overrides = override("people", masks)
	wantTables(t, left, right, opts, "orders different…", "people error: Options.Mask: there is no column note…")
	opts.Overrides = append(override("o*", masks), override("p*", masks)...)
	wantTables(t, left, right, opts, "error: Options.Mask: no table that matches p* has a column note")
	opts.Overrides = override("poeple", masks)
	wantTables(t, left, right, opts, "error: …no table matches poeple; the nearest is people")
}

// Both files call themselves dev, so a view must never find the other one under that name.
func TestViewsOfACopiedDatabaseAndTheirLineage(t *testing.T) {
	left, right := twoDatabases(t, `CREATE TABLE source AS SELECT 1 AS id, 1 AS n; CREATE TABLE steady AS FROM source;
		CREATE VIEW hop AS FROM dev.main.source; CREATE VIEW mart AS FROM dev.hop; CREATE VIEW edited AS FROM steady;
		CREATE VIEW broken AS SELECT CAST('x' || n AS INTEGER) AS n FROM dev.main.source`,
		"UPDATE source SET n = 2; CREATE OR REPLACE VIEW edited AS SELECT id, 3 AS n FROM steady")
	opts := forAll(lakediff.Options{Key: []string{"id"}})
	wantOutcome(t, lakediff.Operand(left.String()+"/mart"), lakediff.Operand(right.String()+"/mart"), opts.Options,
		"+0 -0 ~1 of 1; n 1>2; views in … read from a database called dev…")
	models := []dbtModel{
		{name: "edited", upstream: []string{"source"}}, {name: "mart", upstream: []string{"hop", "steady"}},
		{name: "hop", upstream: []string{"source"}}, {name: "source"}, {name: "steady"}, {name: "broken"},
	}
	opts.LeftManifest, opts.Tables = manifestOf(t, models...), []string{"*", "!hop"}
	models[0].code = "SELECT 3"
	opts.RightManifest = manifestOf(t, models...)
	const differs = " different +0 -0 ~1 by id, "
	wantTables(t, left, right, opts, "broken error: …Could not convert…", "source"+differs+"starts after []",
		"edited"+differs+"starts after [source]", "steady same", "mart"+differs+"inherited after [source steady]")
}

func TestEverySessionHasTheUsersSetUp(t *testing.T) {
	left, right := twoDatabases(t, shopTables, shopEdits)
	opts := forAll(lakediff.Options{Key: []string{"id"}, Where: "id IN (FROM wanted) AND id < twice(getvariable('n'))"})
	opts.Tables = []string{"orders"}
	opts.Engine.Init = `CREATE SCHEMA mine; USE mine; CREATE TABLE wanted AS FROM range(1, 9); SET VARIABLE n = 1;
		CREATE TEMP MACRO twice(x) AS 2 * x -- ; no more`
	wantTables(t, left, right, opts, "main.orders different +0 -0 ~1 by id")
	opts.Engine.Init = strings.Replace(opts.Engine.Init, "CREATE TABLE", "CREATE TEMPORARY TABLE", 1)
	wantTables(t, left, right, opts, "error: Engine.Init makes a temporary table…")
}

func TestSessionsKeepTheirOwnOptimizers(t *testing.T) {
	host := openDuckDB(t)
	wanted := []string{"filter_pushdown", "statistics_propagation", "top_n"}
	failures := make(chan error, len(wanted))
	for _, off := range wanted {
		session, err := host.Session(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer closeOrFail(t, session)
		go func() {
			err := session.Exec(t.Context(), "SET disabled_optimizers = '"+off+"'")
			for i := 0; i < 20 && err == nil; i++ {
				// The name is in two parts, so that the statement is an ordinary one.
				err = session.Exec(t.Context(), "SELECT error(value) FROM duckdb_settings() WHERE name = 'disabled_' || 'optimizers' AND value <> '"+off+"'")
			}
			failures <- err
		}()
	}
	for range wanted {
		if err := <-failures; err != nil {
			t.Error(err)
		}
	}
}

// checkManyOnServer moves money between two tables while they are read, and has a view fail in between.
func checkManyOnServer(t *testing.T, s *sqlServer) {
	failing := "CREATE VIEW m_bad AS SELECT (SELECT id FROM m_a UNION ALL SELECT id FROM m_c) AS id"
	s.run(t, `CREATE TABLE m_a (id int PRIMARY KEY, n int); CREATE TABLE m_c (id int PRIMARY KEY, n int);
		INSERT INTO m_a VALUES (1, 5); INSERT INTO m_c VALUES (1, 5); `+failing+";")
	db, folder := openDuckDB(t), t.TempDir()
	writeParquet(t, db, folder+"/m_bad.parquet", "SELECT 1 AS id")
	for _, name := range []string{"m_a", "m_c"} {
		writeParquet(t, db, folder+"/"+name+".parquet", "SELECT 1 AS id, 5 AS n")
	}
	opts, files, moved := forAll(lakediff.Options{}), lakediff.Operand("tables:"+folder), false
	opts.Tables = []string{"!m_bad"}
	opts.Progress = func(p lakediff.Progress) {
		if !moved && regexp.MustCompile(`^reading .*m_c`).MatchString(p.Step) {
			s.run(t, "BEGIN; UPDATE m_a SET n = 4; UPDATE m_c SET n = 6; COMMIT;")
			moved = true
		}
	}
	wantTables(t, s.table("m_*"), files, opts, "m_a same", "m_c same")
	opts.Tables = nil
	wantTables(t, s.table("m_*"), files, opts, "m_a different +0 -0 ~1 by id", "m_bad error: left side: …more than…", "m_c different +0 -0 ~1 by id")

	opts.Tables = []string{"m_a", "m_c"}
	script, err := lakediff.ExplainTables(t.Context(), lakediff.Operand(s.uri.String()), files, opts)
	if err != nil || strings.Count(script, "BEGIN;") != 1 || strings.Contains(script, s.password()) {
		t.Fatalf("%v\n%s", err, script)
	}
	t.Setenv(s.passwordVariable, s.password())
	if rows, err := db.Query(t.Context(), script+"SELECT sum(changed)::BIGINT FROM lakediff_tables"); err != nil || rows[0].Int(0) != 2 {
		t.Errorf("the script gives %v, %v", rows, err)
	}

	if s.dialect == "postgres" {
		s.run(t, `CREATE SCHEMA parts; CREATE TABLE parts.whole (id int) PARTITION BY LIST (id); CREATE TABLE parts.one PARTITION OF parts.whole DEFAULT;`)
		wantTables(t, s.table("parts.*"), s.table("parts.*"), forAll(lakediff.Options{}), "whole same")
		wantTables(t, s.table("parts.o*"), s.table("parts.o*"), forAll(lakediff.Options{}), "one same")
	}
}

func TestSparkComparesSchemas(t *testing.T) {
	c := newCluster(t)
	c.engine = quickSpark(t)
	c.run(`CREATE TABLE lake.$NS.orders USING iceberg AS SELECT 1 AS id, 2 AS n; CREATE TABLE lake.$NS.notes USING iceberg AS SELECT 'a' AS note;
		CREATE SCHEMA $NS; CREATE VIEW $NS.orders AS SELECT 1 AS id, 3 AS n; CREATE VIEW $NS.notes AS SELECT 'a' AS note`)
	opts := forAll(lakediff.Options{Key: []string{"id"}, Where: "n > 0", Engine: c.engine})
	wantTables(t, c.operand("iceberg:lake/$NS.*"), c.operand("spark:$NS.*"), opts, "notes same", "orders different +0 -0 ~1 by id")
	wantTables(t, c.operand("spark:lake.$NS.o*"), c.operand("spark:no_$NS.*"), opts, "error: right side: the Spark server has no schema…")
}
