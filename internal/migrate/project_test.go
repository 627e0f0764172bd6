package migrate_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/adapters/spark"
	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/testenv"
)

// project is a folder of migrations and a target of its own, used through the public API.
type project struct {
	*testing.T
	// home holds the databases, and in "migrations" the files. In SQL, {home} stands for it.
	home string
	opts lakediff.MigrateOptions
	// schema is the project's own on Spark.
	schema string
	notes  []string
}

func onDuckDB(t *testing.T) *project {
	p := &project{T: t, home: t.TempDir()}
	p.must(os.Mkdir(p.path("migrations"), 0o700))
	p.opts.Database = p.path("shop.duckdb")
	p.opts.Engine = lakediff.Engine{Threads: 1, Offline: true, Notify: func(note string) { p.notes = append(p.notes, note) }}
	return p
}

func onSpark(t *testing.T) *project {
	p := onDuckDB(t)
	p.opts.Database, p.opts.Engine = "", lakediff.Engine{Spark: testenv.Spark(t)}
	p.schema = "migrate_" + strings.ToLower(rand.Text()[:10])
	p.query("CREATE SCHEMA " + p.schema)
	p.opts.HistoryTable, p.opts.Engine.Init = p.schema+".history", "USE "+p.schema
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.home, name) }

func (p *project) expand(sql string) string { return strings.ReplaceAll(sql, "{home}", p.home) }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, sql string) {
	p.Helper()
	p.must(os.WriteFile(p.path("migrations/"+name), []byte(p.expand(sql)), 0o600))
}

func (p *project) remove(name string) { p.must(os.Remove(p.path("migrations/" + name))) }

// attach gives every DuckDB session a second database, named other.
func (p *project) attach() { p.opts.Engine.Init = p.expand("ATTACH '{home}/other.duckdb'") }

func (p *project) migrate() ([]lakediff.Migration, error) {
	return lakediff.Migrate(p.Context(), os.DirFS(p.path("migrations")), p.opts)
}

// applies runs the migrations, and expects exactly these versions.
func (p *project) applies(want ...int) {
	p.Helper()
	done, err := p.migrate()
	p.must(err)
	var got []int
	for _, m := range done {
		got = append(got, m.Version)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.Fatalf("applied %v, want %v", got, want)
	}
}

var kinds = []error{
	lakediff.ErrMigrationName, lakediff.ErrMigrationDuplicate, lakediff.ErrMigrationMalformed, lakediff.ErrMigrationEdited,
	lakediff.ErrMigrationMissing, lakediff.ErrMigrationOutOfOrder, lakediff.ErrMigrationUnfinished,
	lakediff.ErrMigrationLocked, lakediff.ErrMigrationFailed,
}

// refuses runs the migrations, and expects an error of that kind and no other, with these words.
func (p *project) refuses(kind error, words ...string) {
	p.Helper()
	_, err := p.migrate()
	p.isError(err, kind, words...)
}

func (p *project) isError(err, kind error, words ...string) {
	p.Helper()
	if err == nil {
		p.Fatalf("got no error, want %v %q", kind, words)
	}
	for _, other := range kinds {
		if errors.Is(err, other) != errors.Is(kind, other) {
			p.Fatalf("got %q, want the kind %v", err, kind)
		}
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			p.Fatalf("got %q, want %q in it", err, word)
		}
	}
}

func (p *project) resolve(resolution lakediff.MigrationResolution) error {
	return lakediff.ResolveMigration(p.Context(), os.DirFS(p.path("migrations")), resolution, p.opts)
}

// status spells each migration as "VERSION:STATE", with "@STATEMENT/STATEMENTS" if it was started.
func (p *project) status() string {
	p.Helper()
	migrations, err := lakediff.MigrationStatus(p.Context(), os.DirFS(p.path("migrations")), p.opts)
	p.must(err)
	var words []string
	for _, m := range migrations {
		word := fmt.Sprintf("%d:%s", m.Version, m.State)
		if m.Statement > 0 {
			word += fmt.Sprintf("@%d/%d", m.Statement, m.Statements)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (p *project) hasStatus(want string) {
	p.Helper()
	if got := p.status(); got != want {
		p.Fatalf("the status is %q, want %q", got, want)
	}
}

func (p *project) connect() engine.Conn {
	p.Helper()
	var conn engine.Conn
	var err error
	if p.opts.Database != "" {
		conn, err = duckdb.Open(p.Context(), duckdb.Config{Database: p.opts.Database, Threads: 1})
	} else {
		conn, err = spark.Open(p.Context(), p.opts.Engine.Spark)
	}
	p.must(err)
	if p.opts.Engine.Init != "" {
		p.must(conn.Exec(p.Context(), p.opts.Engine.Init))
	}
	return conn
}

// query runs SQL behind the migrations' back, and spells the result as "[[1 a] [2 b]]".
func (p *project) query(sql string) string {
	p.Helper()
	conn := p.connect()
	rows, err := conn.Query(p.Context(), p.expand(sql))
	p.must(errors.Join(err, conn.Close()))
	return fmt.Sprint(rows)
}

func (p *project) holds(sql, want string) {
	p.Helper()
	if got := p.query(sql); got != want {
		p.Fatalf("%s gives %s, want %s", sql, got, want)
	}
}

func (p *project) noted(words string) {
	p.Helper()
	if !strings.Contains(strings.Join(p.notes, "\n"), words) {
		p.Fatalf("the notes are %q, want %q in them", p.notes, words)
	}
}

func (p *project) waitFor(name string) {
	p.Helper()
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(p.path(name)); err == nil {
			return
		}
	}
	p.Fatalf("%s never appeared", name)
}

// childOrder is what a run in a process of its own is told.
type childOrder struct {
	Folder, Database, Spark, Init, History, TempDir string
	Wait                                            time.Duration
}

const childVariable = "LAKEDIFF_TEST_MIGRATE_CHILD"

// TestMain lets the test binary stand in for the command, so that there is a process to kill or to race.
func TestMain(m *testing.M) {
	var order childOrder
	if json.Unmarshal([]byte(os.Getenv(childVariable)), &order) != nil {
		os.Exit(m.Run())
	}
	resources := lakediff.Engine{Spark: order.Spark, Init: order.Init}
	if order.Spark == "" {
		resources.TempDir, resources.Threads = order.TempDir, 1
	}
	done, err := lakediff.Migrate(context.Background(), os.DirFS(order.Folder), lakediff.MigrateOptions{
		Database: order.Database, HistoryTable: order.History, Wait: order.Wait,
		Engine: resources,
	})
	fmt.Printf("applied %d, error %v", len(done), err)
}

type child struct {
	*exec.Cmd
	output strings.Builder
}

func (p *project) start() *child {
	p.Helper()
	order, err := json.Marshal(childOrder{
		p.path("migrations"), p.opts.Database, p.opts.Engine.Spark, p.opts.Engine.Init, p.opts.HistoryTable, p.home, p.opts.Wait,
	})
	p.must(err)
	c := &child{Cmd: exec.CommandContext(p.Context(), os.Args[0])}
	c.Env = append(os.Environ(), childVariable+"="+string(order))
	c.Stdout, c.Stderr = &c.output, &c.output
	p.must(c.Start())
	return c
}

// kill sends SIGKILL, which must find the run still at work.
func (p *project) kill(c *child) {
	p.Helper()
	p.must(c.Process.Kill())
	if c.Wait() == nil {
		p.Fatalf("the run ended before the kill: %s", &c.output)
	}
}

// race starts several runs at once, and expects one to apply all that is due and the others to find nothing left.
func (p *project) race(runs, due int) {
	p.Helper()
	p.opts.Wait = 10 * time.Minute
	var children []*child
	for range runs {
		children = append(children, p.start())
	}
	outcomes := map[string]int{}
	for _, c := range children {
		p.must(c.Wait())
		outcomes[c.output.String()]++
	}
	if outcomes[fmt.Sprintf("applied %d, error <nil>", due)] != 1 || outcomes["applied 0, error <nil>"] != runs-1 {
		p.Fatalf("the runs ended with %v", outcomes)
	}
}
