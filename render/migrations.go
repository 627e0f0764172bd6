package render

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/visible"
)

// MigrationStatus writes where each migration stands, as JSON or else as a table.
func MigrationStatus(w io.Writer, migrations []lakediff.Migration, format Format) error {
	switch {
	case format == JSON:
		return migrationsJSON(w, migrations)
	case format != Table && format != Text && format != "":
		return fmt.Errorf("a status cannot be written as %s; choose table or json", format)
	case len(migrations) == 0:
		_, err := io.WriteString(w, "There are no migrations.\n")
		return err
	}
	var rows [][]string
	for _, m := range migrations {
		appliedAt := ""
		if !m.AppliedAt.IsZero() {
			appliedAt = m.AppliedAt.UTC().Format(time.RFC3339)
		}
		rows = append(rows, []string{fmt.Sprintf("%03d", m.Version), clip(m.Description), migrationState(m), appliedAt})
	}
	text, err := grid([]string{"Version", "Description", "State", "Applied"}, rows, 0)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

func migrationState(m lakediff.Migration) string {
	reached := fmt.Sprintf(" at statement %d of %d", m.Statement, m.Statements)
	switch {
	case m.Statement == 0:
		return strings.ReplaceAll(string(m.State), "_", " ")
	case m.State == lakediff.MigrationPending:
		return "pending: resumes" + reached
	case m.Failure != "":
		return "unfinished: failed" + reached
	case m.State == lakediff.MigrationUnfinished:
		return "unfinished: stopped" + reached
	}
	return string(m.State) + reached
}

func migrationsJSON[M any](w io.Writer, migrations []M) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Version    int `json:"version"`
		Migrations []M `json:"migrations"`
	}{1, append([]M{}, migrations...)})
}

// MigrationLog writes the account of one call to [lakediff.Migrate], as its callbacks tell it. Close completes it.
type MigrationLog struct {
	w    io.Writer
	opts Options
	// told is all that has been logged. JSON is written from it at the end, so that it is whole even after a failure.
	told []loggedMigration
	// afterReport says that the last thing written was a report, which a blank line must set off.
	afterReport bool
	err         error
}

type loggedMigration struct {
	lakediff.Migration
	Diffs []loggedDiff `json:"diffs,omitempty"`
}

type loggedDiff struct {
	Table   string          `json:"table"`
	Changes json.RawMessage `json:"changes"`
}

// NewMigrationLog starts a log in any format but HTML.
func NewMigrationLog(w io.Writer, opts Options) *MigrationLog {
	return &MigrationLog{w: w, opts: opts}
}

// Migration logs one that was applied, or that a dry run would apply.
func (l *MigrationLog) Migration(m lakediff.Migration) {
	l.told = append(l.told, loggedMigration{Migration: m})
	line := "Would apply " + l.name(m.File)
	if m.State == lakediff.MigrationApplied {
		line = "Applied " + l.name(m.File)
	} else if m.Statement > 0 {
		line += fmt.Sprintf(", from statement %d", m.Statement)
	}
	if l.opts.Format == Markdown {
		line = "## " + line
	}
	l.line(line)
}

// Diff logs what the last migration did to a table. Nil changes mean none.
func (l *MigrationLog) Diff(ctx context.Context, table string, changes *lakediff.Result) error {
	switch {
	case l.opts.Format == JSON && len(l.told) > 0:
		var report bytes.Buffer
		if changes == nil {
			report.WriteString("null")
		} else if err := Write(ctx, &report, changes, l.opts); err != nil {
			return err
		}
		last := &l.told[len(l.told)-1]
		last.Diffs = append(last.Diffs, loggedDiff{table, report.Bytes()})
	case changes == nil:
		l.line("  " + l.name(table) + " is unchanged")
	default:
		l.write("\n")
		l.afterReport = true
		return Write(ctx, l.w, changes, l.opts)
	}
	return l.err
}

// Close ends the log, and reports the first failure to write it.
func (l *MigrationLog) Close() error {
	if l.opts.Format == JSON {
		return migrationsJSON(l.w, l.told)
	}
	if len(l.told) == 0 {
		l.line("No migration is due.")
	}
	return l.err
}

func (l *MigrationLog) name(text string) string {
	if l.opts.Format == Markdown {
		return code(visible.Text(text))
	}
	return visible.Text(text)
}

func (l *MigrationLog) line(text string) {
	if l.afterReport {
		l.write("\n")
	}
	l.afterReport = false
	l.write(text + "\n")
}

func (l *MigrationLog) write(text string) {
	if l.err == nil && l.opts.Format != JSON {
		_, l.err = io.WriteString(l.w, text)
	}
}
