package render

import (
	"fmt"
	"io"
	"slices"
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
		rewritten := ""
		if c.Rewrites {
			rewritten = "yes"
		}
		rows = append(rows, append([]string{
			clip(c.Version), commitTime(c), clip(c.Operation), clip(c.Parent), clip(strings.Join(c.Refs, ", ")),
			known(c.AddedRows), known(c.RemovedRows), known(c.TotalRows), rewritten,
		}, provenanceCells(c)...))
	}
	header := append([]string{"Version", "Time", "Operation", "Parent", "Refs", "Added", "Removed", "Rows", "Rewritten"}, provenanceHeader...)
	header, rows = withoutEmptyColumns(header, rows, slices.Index(header, "Rewritten"))
	text, err := grid(header, rows, 5, 6, 7)
	if err != nil {
		return err
	}
	if slices.Contains(header, "Rewritten") {
		text += "Where files were rewritten, a row that was only copied counts as added and removed. --changes gives the true counts.\n"
	}
	_, err = io.WriteString(w, text)
	return err
}

var provenanceHeader = []string{"Predicate", "Message", "User", "Job", "Engine"}

func provenanceCells(c lakediff.Commit) []string {
	return []string{clip(c.Predicate), clip(c.Message), clip(c.User), clip(c.Job), clip(c.Engine)}
}

// withoutEmptyColumns drops the columns that have nothing in any row, from one column on.
func withoutEmptyColumns(header []string, rows [][]string, from int) ([]string, [][]string) {
	for column := len(header) - 1; column >= from; column-- {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		header = slices.Delete(header, column, column+1)
		for i, row := range rows {
			rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return header, rows
}

// commitJSON spells a missing parent or time as null.
type commitJSON struct {
	Version string  `json:"version"` // It is repeated here so that it comes first.
	Parent  *string `json:"parent"`
	Time    *string `json:"time"`
	lakediff.Commit
}

func commitAsJSON(c lakediff.Commit) commitJSON {
	c.Refs = append([]string{}, c.Refs...)
	return commitJSON{c.Version, jsonout.OrNull(c.Parent), jsonout.OrNull(commitTime(c)), c}
}

func historyJSON(w io.Writer, commits []lakediff.Commit) error {
	entries := make([]commitJSON, len(commits))
	for i, c := range commits {
		entries[i] = commitAsJSON(c)
	}
	return jsonout.WriteList(w, "commits", entries)
}
