package acceptance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/testenv"
)

func TestMySQL(t *testing.T) {
	s := newSQLServer(t, "mysql", testenv.MySQL(t), "MYSQL_PWD")
	s.client = func() *exec.Cmd {
		return exec.Command(testenv.Tool(t, "mysql/bin/mysql"), "--no-defaults", "--host=127.0.0.1", "--port="+s.uri.Port(), "--user=lake",
			"--password="+s.password(), "--default-character-set=utf8mb4", "--init-command=SET sql_mode = 'ALLOW_INVALID_DATES'", "shop")
	}
	s.run(t, "SET GLOBAL time_zone = '+05:45';")
	checkServer(t, s)
	none := lakediff.Options{}

	t.Run("against Parquet", func(t *testing.T) {
		s.run(t, `CREATE TABLE flags (id int PRIMARY KEY, flag tinyint(1), at timestamp NULL, day date, wide decimal(65,30), j json);
			INSERT INTO flags VALUES (1, 2, '2024-01-01 05:45', '0000-00-00', 1.5, '{"a": [1]}'), (2, 1, NULL, '2024-01-01', 0, NULL);`)
		file := filepath.Join(t.TempDir(), "flags.parquet")
		writeParquet(t, openDuckDB(t), file, `FROM (VALUES (1, 1::TINYINT, TIMESTAMPTZ '2024-01-01 00:00:00+00', NULL, 1.5, '{"a": [2]}'::JSON),
			(2, 1::TINYINT, NULL, DATE '2024-01-01', 0.0, NULL)) t(id, flag, "at", day, wide, j)`)
		wantOutcome(t, s.table("flags"), lakediff.Parquet(file), none,
			"+0 -0 ~1 of 2; wide DECIMAL(65,30)>DECIMAL(2,1); flag 2>1; day 0000-00-00>NULL; j.a[0] 1>2")
		wantOutcome(t, s.table("flags"), s.table("flags"), lakediff.Options{Where: `"at" = '2024-01-01 00:00:00Z'`}, "+0 -0 ~0 of 1; both operands are the same…")
	})

	t.Run("keys that the collation merges", func(t *testing.T) {
		s.run(t, "CREATE TABLE names (name varchar(5), n int); INSERT INTO names VALUES ('a', 1), ('A', 1), ('á', 1), ('a ', 1), ('b', 1);")
		wantOutcome(t, s.table("names"), s.table("names"), lakediff.Options{Key: []string{"name"}}, "+0 -0 ~0 of 5; both operands are the same…")
	})

	t.Run("large tables in parts", func(t *testing.T) {
		s.run(t, `CREATE TABLE big (id bigint PRIMARY KEY, day date, filler varchar(5000)) CHARACTER SET latin1;
			INSERT INTO big SELECT filler - 7000, '2024-01-01', repeat('x', 5000) FROM many WHERE filler < 15000;
			INSERT INTO big VALUES (-9223372036854775808, '0000-00-00', ''), (9223372036854775807, NULL, '');
			CREATE TABLE small AS SELECT id, day, '' AS filler FROM big; UPDATE small SET day = '2024-01-02' WHERE id = 7000; ANALYZE TABLE big;`)
		reads := 0
		count := func(progress lakediff.Progress) {
			if strings.HasPrefix(progress.Step, "reading") {
				reads = progress.Total - 1
			}
		}
		wantParts := func(when string, want bool) {
			wantOutcome(t, s.table("big"), s.table("small"), lakediff.Options{Exclude: []string{"filler"}, Progress: count},
				"+0 -0 ~1 of 15002; day 2024-01-01>2024-01-02")
			if reads > 2 != want {
				t.Errorf("%s, the two tables took %d reads", when, reads)
			}
		}
		wantParts("with one snapshot", true)
		// Parts with no snapshot in common could lose a row whose key changes, or read it twice.
		s.run(t, "SET GLOBAL transaction_isolation = 'READ-COMMITTED';")
		wantParts("with a snapshot for each statement", false)
		s.run(t, "SET GLOBAL transaction_isolation = DEFAULT; ALTER TABLE big ENGINE MyISAM; ANALYZE TABLE big;")
		wantParts("with no snapshots", false)
	})

	t.Run("a server that cuts results short", func(t *testing.T) {
		s.run(t, "SET GLOBAL sql_select_limit = 1;")
		wantOutcome(t, s.table("orders"), s.table("copies"), none, "+0 -0 ~1 of 3; amount 2.50>9.00")
	})

	t.Run("connections", func(t *testing.T) {
		t.Setenv("MYSQL_PWD", s.password())
		database := "mysql://lake@" + s.uri.Host + "/shop"
		wantOutcome(t, lakediff.MySQL(database+"?ssl-mode=DISABLED", "orders"), lakediff.MySQL(database+"?ssl-mode=PREFERRED", "copies"), none,
			"+0 -0 ~1 of 3; amount 2.50>9.00")
		s.run(t, "ALTER USER lake REQUIRE SSL;")
		wantOutcome(t, lakediff.MySQL(database+"?ssl-mode=REQUIRED", "orders"), lakediff.MySQL(database+"?ssl-mode=DISABLED", "copies"), none,
			"error: right side: cannot connect …")
	})
}
