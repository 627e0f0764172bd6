package acceptance

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/testenv"
)

func TestPostgres(t *testing.T) {
	s := newSQLServer(t, "postgres", testenv.Postgres(t), "PGPASSWORD")
	owner := s.uri.String()
	s.client = func() *exec.Cmd {
		return exec.Command(testenv.Tool(t, "conda/bin/psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", owner)
	}
	// Each of these settings would bend or blur some value's text.
	s.run(t, `ALTER DATABASE postgres SET extra_float_digits = -10; ALTER DATABASE postgres SET bytea_output = 'escape';
		ALTER DATABASE postgres SET TimeZone = 'Asia/Kathmandu'; ALTER DATABASE postgres SET DateStyle = 'SQL, DMY';
		CREATE TYPE mood AS ENUM ('ok', 'OK', ''); CREATE TYPE pair AS (n int, t text);
		CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN numbers AS int[];
		CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);`)
	checkServer(t, s)
	none := lakediff.Options{}

	t.Run("values, and not their spellings", func(t *testing.T) {
		s.run(t, `CREATE TABLE v1 (id numeric PRIMARY KEY, n numeric, p price, j json, list int[], at timestamptz, "Odd ""name""" char(3));
			CREATE TABLE v2 (LIKE v1);
			INSERT INTO v1 VALUES (1.0, 1.50, 'NaN', '{"a": 1.0, "b": [1, 2]}', '{{1,2}}', '294276-01-01 00:00+00', 'a');
			INSERT INTO v2 VALUES (1, 1.5, 0, '{"b": [1, 3], "a": 1}', '{{1,3}}', '2024-01-01 00:00+00', 'b');`)
		wantOutcome(t, s.table("v1"), s.table("v2"), none,
			`+0 -0 ~1 of 1; p NaN>0.00; j.b[1] 2>3; list[0][1] 2>3; at 294276-01-01T00:00:00Z>2024-01-01T00:00:00Z; "Odd ""name""" a  >b  `)
		file := filepath.Join(t.TempDir(), "v.parquet")
		writeParquet(t, openDuckDB(t), file, "SELECT 1 AS id, 1.5::DOUBLE AS n, 0::DECIMAL(6,2) AS p, [[1, 2]] AS list")
		wantOutcome(t, s.table("v1"), lakediff.Parquet(file), lakediff.Options{Where: "n > 1.25"},
			"+0 -0 ~1 of 1; id NUMERIC>INTEGER; n NUMERIC>DOUBLE; j JSON>; at TIMESTAMP WITH TIME ZONE>; \"Odd \"\"name\"\"\" VARCHAR>; p NaN>0.00")

		script, err := lakediff.Explain(t.Context(), s.table("v1"), s.table("v2"), none)
		if err != nil {
			t.Fatal(err)
		}
		t.Setenv("PGPASSWORD", s.password())
		if err := openDuckDB(t).Exec(t.Context(), script); err == nil || !strings.Contains(err.Error(), "print this script again with --full-scan") {
			t.Errorf("the script must stop at a misfit that it is not ready for, and gave %v", err)
		}
	})

	t.Run("both kinds of null, with a misfit on one side", func(t *testing.T) {
		s.run(t, `CREATE TABLE n1 (id int PRIMARY KEY, v jsonb[]); CREATE TABLE n2 (LIKE n1);
			INSERT INTO n1 VALUES (1, '{NULL}'), (2, '{"null"}'), (3, '{NULL}'), (4, '{{1}}');
			INSERT INTO n2 VALUES (1, '{"null"}'), (2, '{"null"}'), (3, '{NULL}');`)
		wantOutcome(t, s.table("n1"), s.table("n2"), none, "+0 -1 ~1 of 4; v …")
		wantOutcome(t, s.table("n2"), s.table("n1"), lakediff.Options{Key: []string{"id"}, Where: "id IN (2, 3) OR id % 4 = 0"}, "+1 -0 ~0 of 2")
		wantOutcome(t, s.table("n2"), s.table("n1"), lakediff.Options{Key: []string{"id"}, Where: "id % 3 = 1"}, "+1 -0 ~1 of 1; v …")
	})

	t.Run("offsets with seconds", func(t *testing.T) {
		s.run(t, `CREATE TABLE z1 (id int PRIMARY KEY, at timetz); CREATE TABLE z2 (LIKE z1);
			INSERT INTO z1 VALUES (1, '12:00+01:00:30'), (2, '12:00-00:00:30'); INSERT INTO z2 VALUES (1, '12:00+01:30'), (2, '12:00-00:00:31');`)
		wantOutcome(t, s.table("z1"), s.table("z2"), none, "+0 -0 ~2 of 2; at 12:00:00+01:00:30>12:00:00+01:30; at 12:00:00-00:00:30>12:00:00-00:00:31")
	})

	t.Run("a large table on several connections", func(t *testing.T) {
		// Each row has a page to itself, and those pages make two parts.
		s.run(t, `CREATE TABLE big (id int PRIMARY KEY, at timestamptz, during tstzrange, filler char(900)) WITH (fillfactor = 10, autovacuum_enabled = off);
			INSERT INTO big SELECT i, CASE i WHEN 8000 THEN timestamptz '294276-01-01' END, '[2024-01-01,)', '' FROM generate_series(1, 9000) i;
			CREATE TABLE small AS SELECT id, at, during, text '' AS filler FROM big; ANALYZE big;
			CREATE USER single PASSWORD 'single' CONNECTION LIMIT 1; GRANT SELECT ON big, small TO single;`)
		for user, connections := range map[*url.Userinfo]string{s.uri.User: "2", url.UserPassword("single", "single"): "1"} {
			var seen []byte
			write := func(progress lakediff.Progress) {
				if strings.HasPrefix(progress.Step, "reading") && seen == nil {
					client := s.client()
					client.Stdin = strings.NewReader(`\pset tuples_only
						SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'; DELETE FROM big WHERE id IN (1, 9000);`)
					seen, _ = client.Output()
				}
			}
			opts := lakediff.Options{Exclude: []string{"filler"}, Progress: write, Engine: lakediff.Engine{Threads: 2}}
			wantOutcome(t, s.as(user).table("big"), s.as(user).table("small"), opts, "+0 -0 ~0 of 9000")
			if got := strings.TrimSpace(string(seen)); got != connections {
				t.Errorf("%s has %s connections, want %s", user.Username(), got, connections)
			}
			s.run(t, "INSERT INTO big SELECT * FROM small WHERE id IN (1, 9000);")
		}
		pooled := s.behindPoolOfOne(t)
		wantOutcome(t, pooled.table("big"), pooled.table("small"), lakediff.Options{Exclude: []string{"filler"}, Engine: lakediff.Engine{Threads: 2}},
			"+0 -0 ~0 of 9000")
	})

	t.Run("tables that are reloaded as the snapshot is taken", func(t *testing.T) {
		s.run(t, "CREATE TABLE loaded (id int PRIMARY KEY); CREATE VIEW over_loaded AS TABLE loaded; CREATE TABLE vacant (LIKE loaded);")
		for _, test := range []struct{ name, reload string }{
			{"over_loaded", "TRUNCATE loaded"},
			{"loaded", "DROP TABLE loaded CASCADE; CREATE TABLE loaded (id int)"},
		} {
			loader := s.client()
			var once sync.Once
			start := func(progress lakediff.Progress) {
				if progress.Step == "taking the snapshots" {
					once.Do(func() { startAndAwaitOutput(t, loader) })
				}
			}
			loader.Stdin = strings.NewReader("BEGIN; " + test.reload + `; INSERT INTO loaded VALUES (1); SELECT 'locked'; SET statement_timeout = '1min';
				DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.02); END LOOP; END $$; COMMIT;`)
			wantOutcome(t, s.table(test.name), s.table("vacant"), lakediff.Options{Key: []string{"id"}, Progress: start},
				"error: …loaded was truncated or rewritten as the snapshot was taken; try again")
			if err := loader.Wait(); err != nil {
				t.Error(err)
			}
		}
	})

	t.Run("connections as psql makes them", func(t *testing.T) {
		want := "+0 -0 ~1 of 3; amount 2.50>9.00"
		file := func(variable, text string) {
			path := filepath.Join(t.TempDir(), "file")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv(variable, path)
		}
		file("PGPASSFILE", "*:*:*:lake:"+s.password()+"\n")
		file("PGSERVICEFILE", fmt.Sprintf("[shop]\nhost=127.0.0.1\nport=%s\nuser=lake\n", s.uri.Port()))
		wantOutcome(t, lakediff.Operand("postgres:postgres/public.orders?service=shop"), lakediff.Postgres(s.as(url.User("lake")).uri.String(), "copies"), none, want)
		t.Setenv("PGHOST", "127.0.0.1")
		t.Setenv("PGPORT", s.uri.Port())
		t.Setenv("PGUSER", "lake")
		wantOutcome(t, lakediff.Postgres("postgres", "ORDERS"), s.table("copies?sslmode=disable"), none, want)
		wantOutcome(t, s.table("orders?sslmode=require"), s.table("copies"), none, "error: left side: cannot connect …SSL was required")
	})

	t.Run("as the catalog of a DuckLake", func(t *testing.T) {
		s.run(t, "CREATE DATABASE lake;")
		settings := fmt.Sprintf("postgres:dbname=lake host=127.0.0.1 port=%s user=lake password=%s", s.uri.Port(), s.password())
		writeLake(t, t.TempDir(), settings, lakeCommits)
		uri := strings.TrimSuffix(s.uri.String(), "postgres") + "lake"
		wantOutcome(t, lakediff.Operand("ducklake:"+settings+"/orders@5"), lakediff.DuckLake(uri, "orders"), none, "+0 -1 ~0 of 100…")
		checkLake(t, uri)
	})

	t.Run("row-level security", func(t *testing.T) {
		s.run(t, `CREATE TABLE guarded AS SELECT * FROM orders; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
			CREATE POLICY own ON guarded USING (id = 1); CREATE USER tenant PASSWORD 'tenant'; GRANT SELECT ON guarded TO tenant;`)
		guarded := s.as(url.UserPassword("tenant", "tenant")).table("guarded")
		wantOutcome(t, guarded, s.table("guarded"), none, "+2 -0 ~0 of 1; row-level security applies to guarded …")
	})

	t.Run("a masked value in the server's error", func(t *testing.T) {
		s.run(t, "CREATE VIEW failing AS SELECT id, region::int AS region FROM orders WHERE id = 3;")
		wantOutcome(t, s.table("failing"), s.table("orders"), none, `error: left side: …: invalid input syntax for type integer: "s"`)
		wantOutcome(t, s.table("failing"), s.table("orders"), lakediff.Options{Key: []string{"id"}, Mask: []string{"region"}},
			"error: left side: …: the rows could not be read; …")
	})
}

func startAndAwaitOutput(t *testing.T, cmd *exec.Cmd) {
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = output.Read(make([]byte, 1))
	}
	if err != nil {
		t.Error(err)
	}
}

// writerFunc is told of all that is written.
type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

// behindPoolOfOne is the same database, through a relay that keeps a transaction waiting while another is open.
func (s *sqlServer) behindPoolOfOne(t *testing.T) *sqlServer {
	pool := make(chan struct{}, 1)
	return s.through(t, func(client, server net.Conn) {
		takeTurns := writerFunc(func(sent []byte) {
			if bytes.Contains(sent, []byte("BEGIN TRANSACTION")) {
				pool <- struct{}{}
			}
			if bytes.Contains(sent, []byte("COMMIT\x00")) || bytes.Contains(sent, []byte("ROLLBACK\x00")) {
				<-pool
			}
		})
		go func() { _, _ = io.Copy(server, io.TeeReader(client, takeTurns)); _ = server.Close() }()
		go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
	})
}
