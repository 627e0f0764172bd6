package planner

import (
	"slices"
	"strings"

	"github.com/lakediff/lakediff/sql"
)

// TablesScript is the programs of many tables, which one shell runs in turn.
type TablesScript struct {
	Left, Right string
	// Fetching copies the tables of servers.
	Fetching string
	Tables   []TableScript
}

// TableScript is one table's part. It has a Program, or a Failure, or else the Status of a table on one side only.
type TableScript struct {
	Name, Status, Failure string
	*Program
	// Leftovers are the relations that its program defines.
	Leftovers []Definition
}

// Write spells the script.
func (s TablesScript) Write(templates sql.Templates) (string, error) {
	spell := &Program{Plan: &Plan{templates: templates}}
	parts := []string{spell.render("tables_header", s), s.Fetching}
	for _, table := range s.Tables {
		parts = append(parts, spell.render("table_header", table))
		if table.Program == nil {
			continue
		}
		script := strings.TrimSuffix(table.RequestedScript(), table.Footer+"\n")
		// A shell that goes on after an error must not find the relations of the table before.
		table.Leftovers = slices.DeleteFunc(definitionsIn(script), func(d Definition) bool { return d.Kind == "MACRO" })
		parts = append(parts, strings.TrimSpace(script), spell.render("table_footer", table))
	}
	parts = append(parts, spell.render("tables_footer", s))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n", spell.err
}
