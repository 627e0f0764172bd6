package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/render"
)

// diffTables is the command for two sets of tables. The options have all but what its own flags add.
func (c *diffCommand) diffTables(ctx context.Context, console *console, parsed *kong.Context, left, right lakediff.Source, opts lakediff.TablesOptions) error {
	opts.Tables, opts.Export = c.Tables, c.Report.Export
	if c.Report.writesRepair() {
		return errRepairOfSets
	}
	if c.Report.Preview {
		return errors.New("--preview is for one pair of tables; name one on each side")
	}
	if c.Report.Explain {
		return c.explainTables(ctx, console, left, right, opts)
	}
	var verdict error
	err := withOpen(ctx, console, c.Report.destinations(), func(outs []openDestination) (err error) {
		result, err := lakediff.DiffTables(ctx, left, right, opts)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, result.Close()) }()
		for i := range result.Tables {
			result.Tables[i].Err = spelledAsFlags(parsed, result.Tables[i].Err)
		}
		noteTables(console, result)
		verdict = verdictOn(result)
		console.progress.update(lakediff.Progress{Step: "writing the report", Done: 1, Total: 1})
		return writeEach(outs, func(out openDestination) error {
			return render.WriteTables(ctx, out, result, c.renderOptions(console, out.destination))
		})
	})
	if err != nil {
		return err
	}
	return verdict
}

// explainTables writes the script even if some tables are missing from it.
func (c *diffCommand) explainTables(ctx context.Context, console *console, left, right lakediff.Source, opts lakediff.TablesOptions) error {
	opts.Dialect = lakediff.Dialect(c.Report.Dialect)
	script, failures := lakediff.ExplainTables(ctx, left, right, opts)
	if script == "" {
		return failures
	}
	return errors.Join(failures, withOpen(ctx, console, c.Report.destinations(), func(outs []openDestination) error {
		return writeEach(outs, func(out openDestination) error {
			_, err := io.WriteString(out, script)
			return err
		})
	}))
}

// few is how many tables a message names.
const few = 5

// noteTables gives a note that several tables share once.
func noteTables(console *console, result *lakediff.TablesResult) {
	for _, note := range result.Notes {
		console.note(note)
	}
	var notes []string
	tablesOf := map[string][]string{}
	for _, table := range result.Tables {
		if table.Result == nil {
			continue
		}
		for _, note := range table.Result.Notes {
			if tablesOf[note] == nil {
				notes = append(notes, note)
			}
			tablesOf[note] = append(tablesOf[note], table.Name)
		}
	}
	for _, note := range notes {
		names := tablesOf[note]
		subject := strings.Join(names[:min(len(names), few)], ", ")
		if len(names) > few {
			subject += fmt.Sprintf(" and %d more", len(names)-few)
		}
		console.note(subject + ": " + note)
	}
}

// verdictOn is the error that gives the exit code. It names the first tables that have no answer.
func verdictOn(result *lakediff.TablesResult) error {
	var failures []error
	for _, table := range result.Tables {
		if table.Err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", table.Name, table.Err))
		}
	}
	switch {
	case len(failures) == 1:
		return failures[0]
	case len(failures) > 1:
		return fmt.Errorf("%d of %d tables could not be compared\n%w", len(failures), len(result.Tables), errors.Join(failures[:min(len(failures), few)]...))
	case !result.Passed():
		return errDifferent
	}
	return nil
}
