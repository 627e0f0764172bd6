package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
)

// repairCase repairs the table l so that it is like r, or like a text file.
type repairCase struct {
	name, tables string
	// right is the name of a file and then its lines.
	right []string
	opts  lakediff.Options
	// since runs before the script, and show after it.
	since, show string
	// want has the rows that were left alone, what show gives, and the rows that still differ. refused is a part of the error.
	want, refused string
}

func (d database) checkRepairs(t *testing.T, cases []repairCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d.run(t, "DROP TABLE IF EXISTS l; DROP TABLE IF EXISTS r; "+c.tables)
			right := d.table("r")
			if c.right != nil {
				file := filepath.Join(t.TempDir(), c.right[0])
				if err := os.WriteFile(file, []byte(strings.Join(c.right[1:], "\n")+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
				right = lakediff.Operand(file)
			}
			if c.opts.Key == nil {
				c.opts.Key = keyID
			}
			script, err := repairOf(t, d.table("l"), right, c.opts, lakediff.RepairOptions{})
			if c.refused != "" && (err == nil || script != "" || !strings.Contains(err.Error(), c.refused)) || c.refused == "" && err != nil {
				t.Fatalf("got %v and the script %q, want the refusal %q", err, script, c.refused)
			} else if err != nil {
				return
			}
			got := fmt.Sprint(d.leftAlone(t, c.since+"\n"+script))
			if c.show != "" {
				got += " " + strings.Trim(d.run(t, "SELECT CAST("+c.show+" AS VARCHAR) FROM l;"), "[]")
			}
			if differing := differingIDs(t, d.table("l"), right, c.opts); differing != nil {
				got += fmt.Sprint(" still ", differing)
			}
			if got != c.want {
				t.Errorf("got %s, want %s, from\n%s", got, c.want, script)
			}
		})
	}
}

const twoTables = `CREATE TABLE l (id int, a varchar(9), b int); CREATE TABLE r (id int, a varchar(9), b int);
	INSERT INTO l VALUES (1, 'x', 10), (2, 'x', 20);`

// everywhere are the cases that need no more than standard SQL.
var everywhere = []repairCase{
	{
		name: "an edit that a collation would hide", tables: twoTables + "INSERT INTO r VALUES (1, 'y', 10);",
		since: "UPDATE l SET a = CASE id WHEN 1 THEN 'X' ELSE 'x ' END;", want: "[delete 2 update 1] still [delete 2 update a 1]",
	},
	{
		name: "keys with NULL, and that differ only in case", opts: lakediff.Options{Key: []string{"id", "a"}},
		tables: twoTables + `INSERT INTO l VALUES (NULL, NULL, 1), (1, 'X', 10), (3, NULL, 3);
			INSERT INTO r VALUES (NULL, NULL, 2), (1, 'X', 11), (1, 'x', 10), (2, 'X', 20), (NULL, 'x', 4);`,
		want: "[]",
	},
}

func TestRepairOptions(t *testing.T) {
	duckDBFile(t).checkRepairs(t, append([]repairCase{
		{
			name: "a column that is left out is not guarded or set", tables: twoTables + "INSERT INTO r VALUES (1, 'y', 0);",
			opts: lakediff.Options{Exclude: []string{"b"}}, since: "UPDATE l SET b = 5;", show: "max(b)", want: "[] 5",
		},
		{
			name: "an insert would lack it", tables: twoTables + "INSERT INTO r VALUES (3, 'y', 0);",
			opts: lakediff.Options{Columns: []string{"a"}}, refused: "without the values of column b",
		},
		{
			name: "a part of a struct", tables: "CREATE TABLE l AS SELECT 1 AS id, {x: 1, y: 1} AS s; CREATE TABLE r AS SELECT 1 AS id, {x: 2, y: 2} AS s;",
			opts: lakediff.Options{Exclude: []string{"s.y"}}, refused: "sets column s as a whole",
		},
		{
			name: "a field that only the left side has", tables: "CREATE TABLE l AS SELECT 1 AS id, {x: 1, y: 7} AS s; CREATE TABLE r AS SELECT 1 AS id, {x: 2} AS s;",
			show: "s.y", want: "[] 7",
		},
		{
			name: "that field in a list", tables: "CREATE TABLE l AS SELECT 1 AS id, [{x: 1, y: 7}] AS s; CREATE TABLE r AS SELECT 1 AS id, [{x: 2}] AS s;",
			refused: "would lose their values",
		},
		{
			name: "a field as the key", opts: lakediff.Options{Key: []string{"s.x"}}, want: "[]",
			tables: "CREATE TABLE l AS FROM (VALUES ({x: 1, y: 1}), ({x: 2, y: 1})) t(s); CREATE TABLE r AS FROM (VALUES ({x: 1, y: 2}), ({x: 3, y: 1})) t(s);",
		},
		{
			name: "a value within the tolerance stays", tables: twoTables + "INSERT INTO r VALUES (1, 'y', 11), (2, 'x', 25);",
			opts: lakediff.Options{Tolerances: []string{"1"}}, show: "sum(b)", want: "[] 35",
		},
		{
			name: "a row that only leaves the filter", tables: twoTables + "INSERT INTO r VALUES (1, 'y', 10), (2, 'x', 20);",
			opts: lakediff.Options{Where: "a = 'x'"}, refused: "may only have another value there",
		},
		{
			name: "a filter on what is not guarded", tables: twoTables, opts: lakediff.Options{Where: "b = 10", Columns: []string{"a"}},
			refused: "reads b, which is not compared",
		},
		{
			name: "JSON's null is not NULL", tables: "CREATE TABLE l AS SELECT 1 AS id, 1 AS v; CREATE TABLE r AS SELECT 1 AS id, 'null'::JSON AS v;",
			refused: "cannot hold 'null' exactly",
		},
		{name: "a filter on the key", tables: twoTables, opts: lakediff.Options{Where: "id = 1"}, show: "sum(id)", want: "[] 2"},
		{
			name: "renames, and names that the script has uses for", opts: lakediff.Options{Key: []string{"change"}, Rename: map[string]string{"a": "z"}},
			tables: `CREATE TABLE l (change int, a int, old_a int, "sets" int, "x""; --` + "\n" + `" int, t int, r int);
				CREATE TABLE r AS SELECT * RENAME (a AS z) FROM l;
				INSERT INTO l VALUES (1, 1, 1, 1, 1, 1, 1); INSERT INTO r VALUES (1, 2, 3, 4, 5, 6, 7), (2, 1, 2, 3, 4, 5, 6);`,
			want: "[]",
		},
		{
			name: "more rows than a batch, and more sets of columns than statements", want: "[]",
			tables: `CREATE TABLE l AS SELECT range AS id, 0 AS a, 0 AS b, 0 AS c, 0 AS d, 0 AS e FROM range(1100);
				CREATE TABLE r AS SELECT id, id & 1 AS a, id & 2 AS b, id & 4 AS c, id & 8 AS d, id & 16 AS e FROM l;`,
		},
		{
			name: "a CSV file in its own spellings", want: "[] 1235.75",
			tables: "CREATE TABLE l (id int, price DECIMAL(9,2), day DATE, paid BOOLEAN, tags INTEGER[], j JSON); INSERT INTO l (id) VALUES (1), (3);",
			right:  []string{"r.csv", "ID;price;day;paid;tags;j", `1;1.234,5;31.01.2024;yes;[1, 2];"{""a"": 1}"`, "2;1,25;01.02.2024;no;[];[]", "3;;;;;"}, show: "sum(price)",
		},
		{
			name: "a JSON file", want: "[]", tables: "CREATE TABLE l (id int, f FLOAT, m MAP(VARCHAR, DATE), s STRUCT(x DECIMAL(3,1)), j JSON);",
			right: []string{"r.jsonl", `{"id": 1, "f": 0.1, "m": {"a": "2024-01-01"}, "s": {"x": 1.5}, "j": {"b": [1]}}`},
		},
	}, everywhere...))
}

func TestARepairThatFailsOnDuckDBChangesNothing(t *testing.T) {
	d := duckDBFile(t)
	d.run(t, twoTables+"INSERT INTO r VALUES (1, 'y', 10);")
	script, err := repairOf(t, d.table("l"), d.table("r"), lakediff.Options{Key: keyID}, lakediff.RepairOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// As a shell does, this goes on after the UPDATE, which fails before it starts.
	db := openDuckDB(t)
	for _, statement := range strings.Split(twoTables+strings.Replace(script, "SET a =", "SET gone =", 1), ";\n") {
		_ = db.Exec(t.Context(), statement)
	}
	if rows, err := db.Query(t.Context(), "SELECT count(*) FROM l"); err != nil || rows[0].Int(0) != 2 {
		t.Errorf("the DELETE was kept: %v, %v", rows, err)
	}
}

func checkRepairCasesOnServer(t *testing.T, s *sqlServer) {
	fromCSV := func(declared, value, refused string) repairCase {
		return repairCase{name: declared, tables: "CREATE TABLE l (id int, v " + declared + ");", right: []string{"r.csv", "id,v", "1," + value}, refused: refused}
	}
	// An array with two dimensions changes how the whole of its column is read.
	jsonArrays := func(name, left, right string) repairCase {
		const tables = `CREATE TABLE l (id int, v jsonb[], CHECK (id = 2 OR array_position(v, 'null') IS NOT NULL)); CREATE TABLE r (id int, v jsonb[]);
			INSERT INTO l VALUES (1, ARRAY[NULL, 'null', '"a\\b"']::jsonb[]), (2, '%s');
			INSERT INTO r VALUES (1, ARRAY['null', NULL, '"a\\b"']::jsonb[]), (2, '%s'), (3, '{"null"}');`
		return repairCase{name: "both kinds of null, " + name, tables: fmt.Sprintf(tables, left, right), want: "[]"}
	}
	s.asDatabase().checkRepairs(t, append(map[string][]repairCase{
		"postgres": {
			jsonArrays("in one dimension", "{1}", "{1}"),
			jsonArrays("and two dimensions on both sides", "{{1}}", "{{2}}"),
			jsonArrays("and two dimensions on the right", "{1}", "{{1}}"),
			jsonArrays("and two dimensions on the left", "{{1}}", "{1}"),
			fromCSV("timestamp(0)", "2024-01-01 00:00:00.5", "TIMESTAMP to 0 places"),
			fromCSV("numeric(50,1)", "0.25", "to 1 places"),
			fromCSV("char(3)", "a", "padded to a length of 3"),
			{
				name: "columns that the server fills", right: []string{"r.csv", "id,a,twice", "1,2,4", "7,3,6"}, want: "[]",
				tables: "CREATE TABLE l (id int GENERATED ALWAYS AS IDENTITY, a int, twice int GENERATED ALWAYS AS (a * 2) STORED); INSERT INTO l (a) VALUES (1);",
			},
			{
				name: "other settings", tables: "CREATE TABLE l (id int, v text);", right: []string{"r.csv", "id,v", `1,é\'; :USER \q`}, want: "[]",
				since: "SET standard_conforming_strings = off; SET client_encoding = 'LATIN1';",
			},
		},
		"mysql": {
			fromCSV("datetime", "2024-01-01 00:00:00.5", "TIMESTAMP to 0 places"),
			fromCSV("enum('ok')", "OK", "with the labels ok"),
			fromCSV("double", "NaN", "MySQL cannot hold 'NaN' in column v"),
			fromCSV("json", "[0.12345678901234567890123]", "MySQL cannot hold"),
			{
				name: "columns that the server fills", right: []string{"r.csv", "id,a,twice,at", "1,2,4,2024-01-01", "0,3,6,2024-01-02"}, want: "[]",
				tables: `CREATE TABLE l (id int AUTO_INCREMENT PRIMARY KEY, a int, twice int AS (a * 2), at datetime ON UPDATE now());
					INSERT INTO l (a, at) VALUES (1, '2024-01-01');`,
			},
			{
				name: "other settings", tables: "CREATE TABLE l (id int, v text);", right: []string{"r.csv", "id,v", `1,é\'; \q`}, want: "[]",
				since: "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_safe_updates = 1; SET NAMES latin1;",
			},
		},
	}[s.dialect], everywhere...))
}
