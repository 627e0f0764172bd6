package migrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/adapters/duckdb"
)

var splitCases = []struct {
	reason  string
	dialect *Dialect
	// marked has a ¦ in place of each semicolon that ends a statement.
	marked string
}{
	{"the last semicolon is optional", DuckDB, "SELECT 1¦ SELECT 2"},
	{"a string", DuckDB, "SELECT 'a;b', 'it''s;'¦ SELECT 2"},
	{"a backslash is plain text", DuckDB, `SELECT 'a\'¦ SELECT ';'`},
	{"unless the string starts with E", DuckDB, `SELECT E'a\';b'¦ SELECT e'\\'¦ SELECT 3`},
	{"a word that ends in e starts no such string", DuckDB, `SELECT date'\'¦ SELECT 2`},
	{"such a string goes on after a line end", DuckDB, "SELECT E'a'\n'\\';'¦ SELECT 2"},
	{"a quoted name", DuckDB, `SELECT 1 AS "a;""b"¦ SELECT 2`},
	{"dollar quotes", DuckDB, "SELECT $$a;'$$, $x$ $$; $x$¦ SELECT 2"},
	{"a dollar in a name or a parameter", DuckDB, "SELECT a$b$, $1¦ SELECT c$b$"},
	{"line comments", DuckDB, "SELECT 1 -- it's; \n + 1¦ SELECT --;\r 2¦ SELECT 3"},
	{"comments nest", DuckDB, "SELECT /* a /* ; */ ; ' */ 1¦ SELECT 2"},
	{"comment marks in a string", DuckDB, "SELECT '--', '/*'¦ SELECT '*/'"},
	{"BEGIN is a statement", DuckDB, "BEGIN¦ SELECT 1¦ END"},

	{"backslashes escape", Spark, `SELECT 'a\';b', "c\";d"¦ SELECT '\\'¦ SELECT 3`},
	{"except in a raw string", Spark, `SELECT r'\'¦ SELECT R"\"¦ SELECT 3`},
	{"a quoted name", Spark, "SELECT 1 AS `a;``b\\`¦ SELECT 2"},
	{"a backslash continues a comment", Spark, "SELECT -- a \\\n ; b\n 1¦ SELECT 2"},
	{"a hint", Spark, "SELECT /*+ REPARTITION(1) */ 1¦ SELECT 2"},
	{"a variable is no dollar quote", Spark, "SELECT ${a}¦ SELECT ${b}"},
	{"columns named begin and end", Spark, "SELECT begin, end FROM t¦ UPDATE t SET begin = 1¦ SELECT 3"},
	{"a compound statement", Spark, "BEGIN SELECT 1; SELECT 2; END¦ SELECT 3"},
	{"with labels and nesting", Spark, "a: BEGIN b: BEGIN SELECT 1; END b; BEGIN END; END a¦ SELECT 3"},
	{"with conditions and loops", Spark,
		"BEGIN IF x THEN BEGIN SELECT CASE WHEN a THEN begin END; END; END IF; WHILE y DO SELECT 1; END WHILE; END¦ SELECT 3"},
	{"with a handler", Spark, "BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN SELECT 1; END; SELECT 2; END¦ SELECT 3"},
}

func texts(statements []statement) []string {
	var all []string
	for _, s := range statements {
		all = append(all, s.text)
	}
	return all
}

func TestSplit(t *testing.T) {
	for _, c := range splitCases {
		got, err := split(strings.ReplaceAll(c.marked, "¦", ";"), c.dialect)
		if want := strings.Split(c.marked, "¦ "); err != nil || !slices.Equal(texts(got), want) {
			t.Errorf("%s: got %q, %v; want %q", c.reason, texts(got), err, want)
		}
	}
}

func TestSplitNumbersOnlyRealStatements(t *testing.T) {
	got, err := split(byteOrderMark+"-- head\r\n;;\r\nSELECT 'a\r\nb'; /* only this */ ;\r\nSELECT 2 -- tail", DuckDB)
	want := []statement{{text: "SELECT 'a\r\nb'", number: 1, line: 3}, {text: "SELECT 2", number: 2, line: 5}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMalformedScripts(t *testing.T) {
	for _, c := range []struct {
		dialect    *Dialect
		text, want string
	}{
		{DuckDB, "SELECT 1;\nSELECT 'a", "line 2: a quote"},
		{DuckDB, "SELECT $a$ $b$", "line 1: a quote"},
		{DuckDB, "/* /* */", "line 1: a comment"},
		{DuckDB, "BEGIN; SELECT 1", "never committed"},
		{DuckDB, "SELECT 1;\nCOMMIT", "line 2: a transaction ends"},
		{DuckDB, "BEGIN;\nBEGIN; COMMIT", "line 2: a transaction begins inside"},
		{Spark, `SELECT 'a\'`, "a quote"},
		{Spark, "BEGIN SELECT 1;", "no END"},
	} {
		if _, err := parseScript(c.text, c.dialect); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// FuzzSplit holds that splitting loses no token, and that each piece is exactly one statement.
func FuzzSplit(f *testing.F) {
	for _, c := range splitCases {
		f.Add(strings.ReplaceAll(c.marked, "¦", ";"), c.dialect == Spark)
	}
	f.Fuzz(func(t *testing.T, text string, onSpark bool) {
		dialect := map[bool]*Dialect{false: DuckDB, true: Spark}[onSpark]
		statements, err := split(text, dialect)
		if err != nil {
			return
		}
		words := func(text string) (all []string) {
			found, _ := lex(text, dialect)
			for _, token := range found {
				if !token.is(";") {
					all = append(all, token.text)
				}
			}
			return all
		}
		var kept []string
		for _, s := range statements {
			if again, err := split(s.text, dialect); err != nil || !slices.Equal(texts(again), []string{s.text}) {
				t.Fatalf("%q splits again into %q, %v", s.text, texts(again), err)
			}
			kept = append(kept, words(s.text)...)
		}
		if !slices.Equal(kept, words(text)) {
			t.Fatalf("kept %q of %q", kept, words(text))
		}
	})
}

// TestSplitAgreesWithDuckDB tries every short run of the characters that matter, against the engine's own parser.
func TestSplitAgreesWithDuckDB(t *testing.T) {
	conn, err := duckdb.Open(t.Context(), duckdb.Config{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	rows, err := conn.Query(t.Context(), `
		WITH piece(p) AS (FROM unnest(['', '''', ' E''', '"', '\', '$$', '$a$', '--', '/*', '*/', chr(10), ';SELECT 1 '])),
		script AS (SELECT DISTINCT 'SELECT ' || a.p || b.p || c.p || d.p || e.p AS text FROM piece a, piece b, piece c, piece d, piece e
			WHERE hash(text) % 8 = 0)
		SELECT text, json_array_length(json_serialize_sql(text), 'statements')::BIGINT AS n FROM script WHERE n > 0`)
	if err != nil || len(rows) < 500 {
		t.Fatalf("DuckDB parsed %d scripts: %v", len(rows), err)
	}
	for _, row := range rows {
		if got, err := split(row.Text(0), DuckDB); err != nil || int64(len(got)) != row.Int(1) {
			t.Errorf("%q: got %q, %v; DuckDB finds %d", row.Text(0), texts(got), err, row.Int(1))
		}
	}
}

func TestParseTable(t *testing.T) {
	for text, want := range map[string]Table{
		"t": {"t"}, "a.b.c": {"a", "b", "c"}, "delta.`/a.b/c``d`": {"delta", "/a.b/c`d"},
		"": nil, "a.": nil, ".a": nil, "a b": nil, "t; DROP TABLE u": nil, "`a": nil, "`a`b": nil,
	} {
		if got, err := ParseTable(text, Spark); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
