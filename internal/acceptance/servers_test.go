package acceptance

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/testenv"
)

// sqlServer is a database on a server that a test has started.
type sqlServer struct {
	dialect string
	uri     *url.URL
	// passwordVariable is where a printed script finds the password.
	passwordVariable string
	client           func() *exec.Cmd
}

func newSQLServer(t *testing.T, dialect, uri, passwordVariable string) *sqlServer {
	testenv.Extensions(t)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(PG|MYSQL_|LAKEDIFF_OFFLINE$)`).MatchString(name) {
			t.Setenv(name, "") // This restores it afterwards.
			_ = os.Unsetenv(name)
		}
	}
	parsed, err := url.Parse(uri)
	if err != nil {
		t.Fatal(err)
	}
	return &sqlServer{dialect: dialect, uri: parsed, passwordVariable: passwordVariable}
}

func (s *sqlServer) password() string {
	password, _ := s.uri.User.Password()
	return password
}

func (s *sqlServer) run(t *testing.T, statements string) {
	t.Helper()
	client := s.client()
	client.Stdin = strings.NewReader(statements)
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func (s *sqlServer) table(name string) lakediff.Source {
	return lakediff.Operand(s.uri.String() + "/" + name)
}

// as is the same database for another user.
func (s *sqlServer) as(user *url.Userinfo) *sqlServer {
	other, uri := *s, *s.uri
	other.uri, uri.User = &uri, user
	return &other
}

// cutAfter is the same database, through a relay that drops each connection once the server has sent so many bytes.
func (s *sqlServer) cutAfter(t *testing.T, bytes int64) *sqlServer {
	return s.through(t, func(client, server net.Conn) {
		go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
		go func() { _, _ = io.CopyN(client, server, bytes); _ = client.Close() }()
	})
}

// through is the same database at another address, where relay starts to pass on what each connection carries.
func (s *sqlServer) through(t *testing.T, relay func(client, server net.Conn)) *sqlServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", s.uri.Host); err == nil {
				relay(client, server)
			}
		}
	}()
	other := s.as(s.uri.User)
	other.uri.Host = listener.Addr().String()
	return other
}

// diffInBrief spells the counts of a comparison, its schema changes and its cells.
func diffInBrief(t *testing.T, left, right lakediff.Source, opts lakediff.Options) string {
	t.Helper()
	result, err := lakediff.Diff(t.Context(), left, right, opts)
	if err != nil {
		return "error: " + err.Error()
	}
	defer closeOrFail(t, result)
	parts := []string{fmt.Sprintf("+%d -%d ~%d of %d", result.Summary.Added, result.Summary.Removed, result.Summary.Changed, result.Summary.LeftRows)}
	for _, change := range result.SchemaChanges {
		parts = append(parts, fmt.Sprintf("%s %s>%s", change.Column, change.OldType, change.NewType))
	}
	for cell, err := range result.Cells(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, fmt.Sprintf("%s %s>%s", cell.Path, cell.Old, cell.New))
	}
	return strings.Join(append(parts, result.Notes...), "; ")
}

func wantOutcome(t *testing.T, left, right lakediff.Source, opts lakediff.Options, want string) {
	t.Helper()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$"
	if got := diffInBrief(t, left, right, opts); !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("%s against %s\n got %s\nwant %s", left, right, got, want)
	}
}

// checkServer holds a server to all that PostgreSQL and MySQL have in common.
func checkServer(t *testing.T, s *sqlServer) {
	timestamp := map[string]string{"postgres": "timestamp", "mysql": "datetime"}[s.dialect]
	s.run(t, `CREATE TABLE orders (region varchar(5), id int, amount decimal(12,2), day date, seen `+timestamp+`, PRIMARY KEY (id, region));
		INSERT INTO orders VALUES ('n', 1, 1.5, '2024-01-01', '2024-01-01 10:00'), ('N', 2, 2.5, '2024-01-02', '2024-01-02 00:00'),
			('s', 3, NULL, '2024-01-03', '2024-01-03 23:59:59');
		CREATE TABLE copies AS SELECT * FROM orders; UPDATE copies SET amount = 9 WHERE id = 2;`)
	orders, copies := s.table("orders"), s.table("copies")

	t.Run("many tables", func(t *testing.T) { checkManyOnServer(t, s) })
	t.Run("each type", func(t *testing.T) { checkEachType(t, s) })
	t.Run("random repairs", func(t *testing.T) { checkRandomRepairsOnServer(t, s) })
	t.Run("cases of repair", func(t *testing.T) { checkRepairCasesOnServer(t, s) })
	t.Run("the filter", func(t *testing.T) { checkPushedFilters(t, orders) })

	t.Run("against Parquet, by the primary key", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "orders.parquet")
		writeParquet(t, openDuckDB(t), file, `SELECT region, id, amount::DECIMAL(12,2) AS amount, day::DATE AS day, seen::TIMESTAMP AS seen
			FROM (VALUES ('n', 1, 1.51, '2024-01-01', '2024-01-01 10:00'), ('n', 2, 2.5, '2024-01-02', '2024-01-02 00:00'),
			('s', 3, NULL, '2024-01-03', '2024-01-03 23:59:59')) t(region, id, amount, day, seen)`)
		wantOutcome(t, orders, lakediff.Parquet(file), lakediff.Options{}, "+1 -1 ~1 of 3; amount 1.50>1.51")
		wantOutcome(t, copies, lakediff.Parquet(file), lakediff.Options{InferKey: true, Columns: []string{"id", "amount"}},
			"+0 -0 ~2 of 3; amount 1.50>1.51; amount 9.00>2.50; the key was inferred to be id")
	})

	t.Run("as inputs", func(t *testing.T) {
		query := func(input string) lakediff.Source {
			file := filepath.Join(t.TempDir(), "total.sql")
			if err := os.WriteFile(file, []byte("SELECT 1 AS id, sum(amount) AS total FROM "+input), 0o644); err != nil {
				t.Fatal(err)
			}
			return lakediff.Query(file)
		}
		wantOutcome(t, query("a"), query("b"), lakediff.Options{Key: []string{"id"}, Inputs: map[string]lakediff.Source{"a": orders, "b": copies}},
			"+0 -0 ~1 of 1; total 4.00>10.50")
	})

	t.Run("a query over the user's own ATTACH", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "own.sql")
		if err := os.WriteFile(file, []byte("SELECT id, amount, day FROM mine"), 0o644); err != nil {
			t.Fatal(err)
		}
		init := fmt.Sprintf("ATTACH '%s' AS own (TYPE %s, READ_ONLY); CREATE VIEW mine AS FROM own.%s.typed;",
			s.uri, s.dialect, map[string]string{"postgres": "public", "mysql": "shop"}[s.dialect])
		s.run(t, "CREATE TABLE typed (id int, amount decimal(50,2), day date, unread decimal(50,2));")
		lossy := map[string]string{"postgres": "typed.amount", "mysql": "typed.amount, typed.day"}[s.dialect]
		wantOutcome(t, lakediff.Query(file), lakediff.Query(file), lakediff.Options{Engine: lakediff.Engine{Init: init}},
			"+0 -0 ~0 of 0; …can hide differences, as it can in "+lossy+"; give each table with -u…")
	})

	t.Run("a write meanwhile", func(t *testing.T) {
		s.run(t, "CREATE TABLE first (id int PRIMARY KEY); CREATE TABLE second (id int PRIMARY KEY); INSERT INTO first VALUES (1); INSERT INTO second VALUES (1);")
		writes := 0
		write := func(progress lakediff.Progress) {
			if strings.HasPrefix(progress.Step, "reading") {
				writes++
				s.run(t, fmt.Sprintf("INSERT INTO second VALUES (%d);", 1+writes))
			}
		}
		// Another spelling of the host makes another connection.
		elsewhere := lakediff.Operand(strings.Replace(s.uri.String(), "127.0.0.1", "127.1", 1) + "/second")
		if wantOutcome(t, s.table("first"), elsewhere, lakediff.Options{Progress: write}, "+0 -0 ~0 of 1…"); writes < 2 {
			t.Errorf("only %d writes were made", writes)
		}
	})

	t.Run("the printed script", func(t *testing.T) {
		script, err := lakediff.Explain(t.Context(), orders, copies, lakediff.Options{Where: "amount > 2 AND day > '2024-01-01'"})
		if err != nil {
			t.Fatal(err)
		}
		wantNoCredential(t, script+fmt.Sprintf("%v %+v %#v", orders, orders, orders), s.password())
		t.Setenv(s.passwordVariable, s.password())
		if got := countInShell(t, script+script); got != "0,0,1" {
			t.Errorf("got %s from\n%s", got, script)
		}
	})

	t.Run("a user with few rights", func(t *testing.T) {
		const password = "p@ss/w:rd?'\\\" #"
		create := map[string]string{"postgres": `CREATE USER clerk PASSWORD 'p@ss/w:rd?''\" #';`, "mysql": `CREATE USER clerk IDENTIFIED BY 'p@ss/w:rd?''\\" #';`}
		s.run(t, create[s.dialect]+"GRANT SELECT (id, region, day) ON orders TO clerk; GRANT INSERT ON copies TO clerk;")
		clerk := s.as(url.UserPassword("clerk", password))
		unescaped := lakediff.Operand(fmt.Sprintf("%s://clerk:%s@%s%s/orders", s.dialect, password, s.uri.Host, s.uri.Path))
		wantOutcome(t, clerk.table("orders"), unescaped, lakediff.Options{Columns: []string{"day"}}, "+0 -0 ~0 of 3…")
		wantOutcome(t, orders, clerk.table("copies"), lakediff.Options{}, "error: right side: … denied …copies…; grant this user SELECT on it")
	})

	t.Run("failures", func(t *testing.T) {
		wantOutcome(t, s.as(url.UserPassword("lake", "wrong")).table("orders"), orders, lakediff.Options{},
			"error: left side: cannot connect to the database …lake…; give the password in "+s.passwordVariable+"…")
		wantOutcome(t, orders, s.table("ordrs"), lakediff.Options{}, "error: right side: the database … has no table or view ordrs …; the nearest is orders")
		wantOutcome(t, orders, copies, lakediff.Options{Engine: lakediff.Engine{Offline: true}}, "error: left side: the database is on a server, and …")
		s.run(t, `CREATE TABLE digits (d int); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
			CREATE VIEW many AS SELECT a.d, concat(a.d, b.d, c.d, d.d, e.d) AS filler FROM digits a, digits b, digits c, digits d, digits e;`)
		wantOutcome(t, s.table("many"), s.cutAfter(t, 100_000).table("many"), lakediff.Options{}, "error: right side: …/many: the connection to the server was lost…")
	})
}

// checkPushedFilters counts the rows that each filter fetches, and those that it leaves.
func checkPushedFilters(t *testing.T, orders lakediff.Source) {
	for _, c := range []struct {
		where         string
		fetched, left int
	}{
		{"day = '2024-01-02'", 1, 1},
		{"seen >= DATE '2024-01-01' + INTERVAL 1 DAY AND '2024-01-03T23:59:59' > seen", 1, 1},
		{"seen::DATE IN ('2024-01-03')", 1, 1},
		{"id BETWEEN 1.5 AND 2.5 OR amount IS NULL", 2, 2},
		{"region = 's' AND id % 2 = 1", 1, 1},
		{"id = 1 OR id % 2 = 1", 3, 2},
		// The engine rounds or cuts these constants, and orders text by its bytes.
		{"id = '1.6'", 3, 1},
		{"day = '2024-01-02 10:00'", 3, 1},
		{"id BETWEEN 2.00000001 AND 3::FLOAT", 3, 2},
		{"region < 'a'", 3, 1},
		{"region <> 'n'", 3, 2},
		{"day < current_date", 3, 3},
	} {
		var last string
		progress := func(p lakediff.Progress) {
			if strings.HasSuffix(p.Step, "fetched") {
				last = p.Step
			}
		}
		wantOutcome(t, orders, orders, lakediff.Options{Where: c.where, Progress: progress}, fmt.Sprintf("+0 -0 ~0 of %d; both operands are the same…", c.left))
		if !strings.HasSuffix(last, fmt.Sprintf(" %d rows fetched", 2*c.fetched)) {
			t.Errorf("%s: want %d rows from each side, and the progress ended with %q", c.where, c.fetched, last)
		}
	}
	noStep := func(p lakediff.Progress) { t.Errorf("a mistyped filter got as far as %s", p.Step) }
	wantOutcome(t, orders, orders, lakediff.Options{Where: "dy = '2024-01-02'", Progress: noStep}, `error: …Where: Referenced column "dy" not found…`)
	set := []lakediff.Assignment{{Column: "id", SQL: "id + 10"}}
	wantOutcome(t, orders, orders, lakediff.Options{Where: "id = 11", Set: set}, "+0 -0 ~0 of 1; both operands are the same…")
	wantOutcome(t, orders, orders, lakediff.Options{Where: "region = 'n'"}, "+0 -0 ~0 of 1; both operands are the same…")
}
