package lakediff

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/migrate"
)

// MigrateOptions says where migrations are applied, and which. Give either Database or Engine.Spark.
type MigrateOptions struct {
	// Database is a DuckDB file, which is created if need be. ":memory:" is a database that lasts for one call.
	Database string
	// Engine names the Spark server, or gives DuckDB its resources. Its Init can attach other databases.
	Engine Engine
	// HistoryTable is "default.lakemigrate_history" on Spark and "main.lakemigrate_history" on DuckDB, unless set.
	HistoryTable string
	// Wait is how long to wait for another run, before failing with [ErrMigrationLocked].
	Wait time.Duration

	// To is the last version to apply, such as "007". Empty means all.
	To string
	// AllowOutOfOrder applies a new file that is numbered below an applied one.
	AllowOutOfOrder bool
	// DryRun changes nothing, and reports the migrations that would be applied.
	// With Diff, which only DuckDB then allows, it runs them and rolls them back.
	DryRun bool

	// OnMigration, if set, is called as each migration is done.
	OnMigration func(Migration)
	// Diff lists tables, as "TABLE" or "TABLE=KEY[,KEY]", to compare before and after each migration.
	Diff []string
	// OnDiff is then called for each that exists on either side, with nil changes if it is as it was.
	// The changes can be read until it returns, and need no closing. Its error stops the run.
	OnDiff func(m Migration, table string, changes *Result) error
}

// Migrate applies the files named NNN__description.sql at the top of fsys that have not been applied yet, in version
// order. It checks all the files against the history first. It returns what it applied, also when it fails.
func Migrate(ctx context.Context, fsys fs.FS, opts MigrateOptions) ([]Migration, error) {
	target, files, err := opts.load(fsys)
	if err != nil {
		return nil, err
	}
	run := migrate.Options{AllowOutOfOrder: opts.AllowOutOfOrder, DryRun: opts.DryRun}
	if run.To, err = optionalVersion(opts.To); err != nil {
		return nil, err
	}
	if opts.OnMigration != nil {
		run.Done = func(e migrate.Entry) { opts.OnMigration(migrationOf(e)) }
	}
	if len(opts.Diff) > 0 {
		watcher, err := newMigrationWatcher(opts, target, files)
		if err != nil {
			return nil, err
		}
		run.Watch = watcher.watch
	}
	done, err := migrate.Run(ctx, target, files, run)
	return migrationsOf(done), err
}

// MigrationStatus lists every version that has a file or a record, in order. It changes nothing.
// A migration that would stop [Migrate] is not an error here, but has a state that says so.
func MigrationStatus(ctx context.Context, fsys fs.FS, opts MigrateOptions) ([]Migration, error) {
	target, files, err := opts.load(fsys)
	if err != nil {
		return nil, err
	}
	entries, err := migrate.Status(ctx, target, files)
	return migrationsOf(entries), err
}

// MigrationResolution says what became of an unfinished migration: its version, and one of the next three fields.
type MigrationResolution struct {
	// Version is spelled as in the file's name, such as "007".
	Version string
	// ResumeAt is the first statement that has not taken effect, counted from one. [Migrate] will go on from there.
	ResumeAt int
	// Applied says that all of it has taken effect, and records it in the history.
	Applied bool
	// Reverted says that none of it is in effect. [Migrate] will run it from its start.
	Reverted bool
	// Force takes the lock from a run that is not known to have died. With no other field, it only frees the lock.
	Force bool
}

// ResolveMigration settles a migration that failed or was killed outside a transaction, so that [Migrate] can go on.
// It runs none of the migration's statements.
func ResolveMigration(ctx context.Context, fsys fs.FS, resolution MigrationResolution, opts MigrateOptions) error {
	if opts.DryRun {
		return errors.New("resolving a migration has no dry run; leave out --dry-run")
	}
	target, files, err := opts.load(fsys)
	if err != nil {
		return err
	}
	version, err := optionalVersion(resolution.Version)
	if err != nil {
		return err
	}
	return migrate.Resolve(ctx, target, files, migrate.Resolution{
		Version: version, ResumeAt: resolution.ResumeAt, Applied: resolution.Applied, Reverted: resolution.Reverted,
		Force: resolution.Force,
	})
}

func optionalVersion(text string) (*int, error) {
	if text == "" {
		return nil, nil
	}
	version, err := migrate.ParseVersion(text)
	return &version, err
}

func (o MigrateOptions) load(fsys fs.FS) (migrate.Target, []migrate.File, error) {
	target := migrate.Target{
		Dialect: migrate.DuckDB, Database: o.Database, Open: o.openSession, Init: o.Engine.Init,
		History: o.HistoryTable, TempDir: o.Engine.TempDir, Wait: o.Wait, Notify: o.Engine.Notify,
	}
	if (o.Database == "") == (o.Engine.Spark == "") {
		return target, nil, errors.New("give one target: --database FILE for DuckDB, or --engine sc://HOST:PORT for Spark")
	}
	if o.Engine.Spark != "" {
		target.Dialect = migrate.Spark
	}
	files, err := migrate.Load(fsys)
	if err == nil && len(files) == 0 {
		o.notify("the folder of migrations holds no .sql file")
	}
	return target, files, err
}

func (o MigrateOptions) notify(message string) {
	if o.Engine.Notify != nil {
		o.Engine.Notify(message)
	}
}

func (o MigrateOptions) openSession(ctx context.Context, database string, readOnly bool) (engine.Conn, error) {
	if o.Engine.Spark != "" {
		return connectSpark(ctx, o.Engine)
	}
	return duckdb.Open(ctx, duckdb.Config{
		Database: database, ReadOnly: readOnly,
		MemoryLimit: o.Engine.MemoryLimit, Threads: o.Engine.Threads, TempDir: o.Engine.TempDir,
	})
}
