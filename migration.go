package lakediff

import (
	"time"

	"github.com/lakediff/lakediff/internal/migrate"
)

// Migration is one version, as its file and the history together describe it.
type Migration struct {
	Version     int    `json:"version"`
	Description string `json:"description"`
	// File is the file's name, or empty if it has gone.
	File  string         `json:"file,omitempty"`
	State MigrationState `json:"state"`
	// Checksum is the SHA-256 of the file in hex: as recorded once it is applied, and until then as it stands.
	Checksum  string    `json:"checksum,omitempty"`
	AppliedAt time.Time `json:"applied_at,omitzero"`
	// Statement, counted from one, is the one that a started migration reached or will resume at, of Statements.
	Statement  int `json:"statement,omitempty"`
	Statements int `json:"statements,omitempty"`
	// Failure is the engine's message, if that statement failed.
	Failure string `json:"failure,omitempty"`
}

// MigrationState is where a migration stands.
type MigrationState string

// The states of a migration.
const (
	// MigrationApplied is in the history, and its file is unchanged.
	MigrationApplied MigrationState = "applied"
	// MigrationPending is due.
	MigrationPending MigrationState = "pending"
	// MigrationOutOfOrder is new, and numbered below an applied one.
	MigrationOutOfOrder MigrationState = "out_of_order"
	// MigrationEdited is in the history, and its file has changed since.
	MigrationEdited MigrationState = "edited"
	// MigrationMissing is in the history, and its file has gone.
	MigrationMissing MigrationState = "missing"
	// MigrationRunning was started by a run that still holds the lock, and is not known to have died.
	MigrationRunning MigrationState = "running"
	// MigrationUnfinished ran in part, outside a transaction, and waits for [ResolveMigration].
	MigrationUnfinished MigrationState = "unfinished"
)

// The errors of [Migrate], to be tested with errors.Is. One error can match several, since the checks report all that
// they find.
var (
	// ErrMigrationName is a ".sql" file that is not named NNN__description.sql.
	ErrMigrationName = migrate.ErrName
	// ErrMigrationDuplicate is two files with one version.
	ErrMigrationDuplicate = migrate.ErrDuplicate
	// ErrMigrationMalformed is a file that is not UTF-8, or that leaves a quote, comment or transaction open.
	ErrMigrationMalformed = migrate.ErrMalformed
	// ErrMigrationEdited is an applied file that has changed in more than its line ends and BOM.
	ErrMigrationEdited = migrate.ErrEdited
	// ErrMigrationMissing is an applied file that has gone.
	ErrMigrationMissing = migrate.ErrMissing
	// ErrMigrationOutOfOrder is a new file numbered below an applied one.
	ErrMigrationOutOfOrder = migrate.ErrOutOfOrder
	// ErrMigrationUnfinished is a migration that an earlier run left half done.
	ErrMigrationUnfinished = migrate.ErrUnfinished
	// ErrMigrationLocked is another run that holds the lock.
	ErrMigrationLocked = migrate.ErrLocked
	// ErrMigrationFailed is a migration that was started and did not reach the history.
	ErrMigrationFailed = migrate.ErrFailed
)

func migrationOf(e migrate.Entry) Migration {
	return Migration{
		Version: e.Version, Description: e.Description, File: e.File, State: MigrationState(e.State),
		Checksum: e.Checksum, AppliedAt: e.AppliedAt, Statement: e.Statement, Statements: e.Statements, Failure: e.Failure,
	}
}

func migrationsOf(entries []migrate.Entry) []Migration {
	migrations := make([]Migration, len(entries))
	for i, e := range entries {
		migrations[i] = migrationOf(e)
	}
	return migrations
}
