package query

import (
	"strings"
	"testing"
)

var statements = map[string]string{
	"select 1;\n":                        "select 1",
	"-- why; and how\nselect 1 -- end":   "-- why; and how\nselect 1",
	";select 1;; /* a /* b; */ c */ ;":   "select 1",
	`select ';', "a;""b", e'\';' ; -- x`: `select ';', "a;""b", e'\';'`,
	"select $$;$$, $a$ $$; $a$, a$b$;":   "select $$;$$, $a$ $$; $a$, a$b$",
	`select date'\', ')';`:               `select date'\', ')'`,
}

func TestStatement(t *testing.T) {
	for script, want := range statements {
		if got, err := Statement(script); got != want || err != nil {
			t.Errorf("%q: got %q, %v", script, got, err)
		}
	}
	for script, want := range map[string]string{
		" -- nothing\n;":               "no SQL",
		"select 1;\ndrop table t":      "line 2: a second statement",
		"select 1) union (select 2":    "never opened",
		"select\n'a":                   "line 2: a quote",
		"select * from {{ ref('a') }}": "template",
	} {
		if _, err := Statement(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", script, err, want)
		}
	}
}

func FuzzStatement(f *testing.F) {
	for script := range statements {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		statement, err := Statement(script)
		if err != nil || statement == "" {
			return
		}
		if again, err := Statement(statement + "\n; -- end"); again != statement || err != nil {
			t.Fatalf("%q became %q, %v", statement, again, err)
		}
	})
}
