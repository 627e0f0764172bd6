package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/jsonout"
)

// History writes a table's commits to w, as JSON or else as a table.
func History(w io.Writer, commits []lakediff.Commit, format Format) error {
	switch format {
	case JSON:
		return historyJSON(w, commits)
	case Table, Text, "":
		return historyTable(w, commits)
	}
	return fmt.Errorf("a history cannot be written as %s; choose table or json", format)
}

// commitTime keeps the milliseconds, so that the time can be given back as a ref to that very commit.
func commitTime(c lakediff.Commit) string {
	if c.Time.IsZero() {
		return ""
	}
	return c.Time.UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

func historyTable(w io.Writer, commits []lakediff.Commit) error {
	if len(commits) == 0 {
		_, err := io.WriteString(w, "The table has no commits.\n")
		return err
	}
	known := func(rows *int64) string {
		if rows == nil {
			return ""
		}
		return count(*rows)
	}
	var rows [][]string
	for _, c := range commits {
		rows = append(rows, []string{
			clip(c.Version), commitTime(c), clip(c.Operation), clip(c.Parent), clip(strings.Join(c.Refs, ", ")),
			known(c.AddedRows), known(c.RemovedRows), known(c.TotalRows),
		})
	}
	text, err := grid([]string{"Version", "Time", "Operation", "Parent", "Refs", "Added", "Removed", "Rows"}, rows, 5, 6, 7)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

func historyJSON(w io.Writer, commits []lakediff.Commit) error {
	// Versions are strings because snapshot ids pass 2^53, which many readers of JSON round.
	type entry struct {
		Version     string   `json:"version"`
		Parent      *string  `json:"parent"`
		Time        *string  `json:"time"`
		Operation   string   `json:"operation"`
		Refs        []string `json:"refs"`
		AddedRows   *int64   `json:"added_rows"`
		RemovedRows *int64   `json:"removed_rows"`
		TotalRows   *int64   `json:"total_rows"`
	}
	entries := make([]entry, len(commits))
	for i, c := range commits {
		entries[i] = entry{
			c.Version, jsonout.OrNull(c.Parent), jsonout.OrNull(commitTime(c)), c.Operation, append([]string{}, c.Refs...),
			c.AddedRows, c.RemovedRows, c.TotalRows,
		}
	}
	return jsonout.WriteList(w, "commits", entries)
}
