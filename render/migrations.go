package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/jsonout"
)

// MigrationStatus writes where each migration stands, as JSON or else as a table.
func MigrationStatus(w io.Writer, migrations []lakediff.Migration, format Format) error {
	switch {
	case format == JSON:
		return jsonout.WriteList(w, "migrations", migrations)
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
