package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/reserved"
	"github.com/lakediff/lakediff/sql"
)

// Program is a comparison as SQL. Running it and printing it use the same text.
type Program struct {
	*Plan
	// Header and Footer open and close the printed script. The footer shows the result.
	Header, Footer string
	Steps          []Step
	// Findings follow the steps.
	Findings []FindingStep
	// ChangedCells may be set once the steps have run. It lets a query take a sample without spelling every cell.
	ChangedCells ChangedCells

	err error
}

// Step is one or more statements, after a comment that says what they do.
type Step struct {
	// Title says what the step does, for a progress display.
	Title string
	SQL   string
	// Role says what a failure of the step means.
	Role Role
	// Side is set for a step with RoleSource.
	Side Side
	// Table is set if all that the step does is to store it. An engine may do that in a way of its own, in place of SQL.
	Table *Table
	// Work, if set, is a query that counts the rows which the step acts on. With none, a run spares itself the step's planning.
	Work string
}

// Table is a helper that holds the rows of a query.
type Table struct {
	Name, Query string
	// Small says that its size does not depend on that of the data.
	Small bool
}

// Role is the part that a step plays.
type Role int

// The roles.
const (
	// RoleWork is a step that fails only if the data cannot be read, or the engine runs out of room.
	RoleWork Role = iota
	// RoleSource defines one side's view.
	RoleSource
	// RoleKeyCheck fails if a key is repeated, with a message for the user.
	RoleKeyCheck
	// RolePrinted does for a shell what the engine that planned the program has done or knows already, so it is only printed.
	RolePrinted
)

// Compile writes the program in the dialect of the templates.
func Compile(c *Comparison, facts Facts, templates sql.Templates) (*Program, error) {
	plan, err := newPlan(c, facts, templates)
	if err != nil {
		return nil, err
	}
	p := &Program{Plan: plan}
	p.Header, p.Footer = p.render("header", plan), p.render("footer", plan)

	if facts.ExtensionFolder != "" && len(facts.Access.Extensions)+len(plan.Extensions())+len(plan.Attachments()) > 0 {
		p.add(Step{Title: "setting up", Role: RolePrinted}, "extension_folder", facts.ExtensionFolder)
	}
	if len(facts.Access.Extensions) > 0 {
		p.add(Step{Title: "setting up", Role: RolePrinted}, "access", facts.Access)
	}
	p.add(Step{Title: "setting up", Role: RolePrinted}, "session_defaults", plan)
	p.add(Step{Title: "setting up"}, "settings", plan)
	if plan.QueriesReadFiles() {
		p.add(Step{Title: "setting up"}, "statistics_in_queries", plan)
	}
	p.addAttachments()
	p.addPreparations()
	for i, side := range bothSides {
		p.add(Step{Title: "opening the " + string(side) + " side", Role: RoleSource, Side: side}, "source", p.Sources[i])
	}
	if p.Shared != nil {
		p.add(Step{Title: "opening the shared files", Role: RoleSource, Side: Right}, "source", p.Shared)
	}
	sourcesEnd := len(p.Steps)
	if plan.DisablesOptimizers() {
		p.add(Step{Title: "counting the rows"}, "statistics", plan)
	}
	p.addChecks()
	p.addComparison()
	p.add(Step{Title: "counting"}, "relations", plan)
	p.addTotals()
	p.addMacros(sourcesEnd)
	p.addFindings()
	return p, p.err
}

func (p *Program) addChecks() {
	p.add(Step{Title: "checking the keys"}, "no_problems", p.Plan)
	if !p.Options.SchemaOnly {
		p.add(Step{Role: RolePrinted}, "script_checks", p.Plan)
	}
	p.add(Step{Title: "checking the keys"}, "problems", p.Plan)
	if p.ChecksKeys() || p.ForLater {
		p.add(Step{Title: "checking the keys", Role: RoleKeyCheck}, "stop_on_problems", p.Plan)
	}
}

func (p *Program) addComparison() {
	p.addPairs()
	if len(p.Key) == 0 || p.PairsCopies() {
		if p.CancelsText {
			p.add(Step{Title: "comparing the rows"}, "unequal_texts", p.Plan)
		}
		p.addInRanges("surplus")
		step := Step{Title: "finding the unmatched rows"}
		p.add(step, "unmatched_rows", p.Plan)
		p.Steps = append(p.Steps, p.store(step, Table{Name: "differing_rows"}, "unmatched_as_differing", p.Plan))
	} else {
		p.addInRanges("differing_rows")
		if p.KeepsPairs() {
			p.add(Step{Title: "comparing the rows"}, "with_paired_rows", p.Plan)
		}
	}
	p.add(Step{Title: "counting the rows"}, "row_counts", p.Plan)
	if p.RightByCounts {
		p.add(Step{Title: "checking the keys"}, "right_key_check", p.Plan)
		p.add(Step{Title: "checking the keys", Role: RoleKeyCheck}, "stop_on_problems", p.Plan)
	}
	p.addCells()
}

// addInRanges fills a table from the template of its name: at once, or with a step for each range or part.
func (p *Program) addInRanges(table string) {
	step := Step{Title: "comparing the rows"}
	for part := range p.Parts {
		p.add(step, "fill_part", tableFill{Plan: p.Plan, Table: table, First: part == 0, Part: part})
	}
	if p.Parts > 0 {
		return
	}
	if p.Ranges == nil {
		p.Steps = append(p.Steps, p.store(step, Table{Name: table}, "whole_table", tableFill{Plan: p.Plan, Table: table}))
		return
	}
	p.add(step, "fill_table", tableFill{Plan: p.Plan, Table: table})
	for i, r := range p.Ranges {
		p.add(step, "fill_range", tableFill{Plan: p.Plan, Table: table, Range: r, First: i == 0})
	}
	if p.Ranges != nil {
		p.add(step, "check_ranges", tableFill{Plan: p.Plan, Table: table})
	}
}

// store makes the step that fills a helper table from a template. The template of that name with "_comment" explains it.
func (p *Program) store(step Step, table Table, template string, data any) Step {
	table.Name, table.Query = reserved.Prefix+table.Name, p.render(template, data)
	step.Table = &table
	step.SQL = p.render(template+"_comment", data) + "\n" + p.render("table_start", table) + "\n" + table.Query + p.render("table_end", table)
	return step
}

// addMacros defines the macros that the steps and the queries of the result turn out to use.
// The sources are what a reader looks for first, so the macros come after them unless they call one.
func (p *Program) addMacros(sourcesEnd int) {
	macrosOf := func(steps []Step, more string) string {
		texts := []string{more}
		for _, step := range steps {
			texts = append(texts, step.SQL)
		}
		return p.macros(strings.Join(texts, "\n"))
	}
	at := sourcesEnd
	if macrosOf(p.Steps[:sourcesEnd], "") != "" {
		at = 0
	}
	if macros := macrosOf(p.Steps, p.render("rows_shown", p.Plan)); macros != "" {
		p.Steps = slices.Insert(p.Steps, at, Step{Title: "setting up", SQL: macros})
	}
}

func (p *Program) macros(statements string) string {
	macros, err := p.templates.Macros(statements)
	p.err = cmp.Or(p.err, err)
	return macros
}

func (p *Program) add(step Step, template string, data any) {
	if step.SQL = p.render(template, data); step.SQL != "" {
		p.Steps = append(p.Steps, step)
	}
}

func (p *Program) render(template string, data any) string {
	text, err := p.templates.Render(template, data)
	p.err = cmp.Or(p.err, err)
	return text
}

// Script is the whole program, for a shell.
func (p *Program) Script() string {
	var script strings.Builder
	script.WriteString(p.Header)
	for _, step := range p.Steps {
		// A step with no comment of its own goes on from the one before.
		if strings.HasPrefix(step.SQL, "--") {
			script.WriteString("\n")
		}
		script.WriteString("\n" + step.SQL)
	}
	for _, step := range p.Findings {
		script.WriteString("\n\n" + step.SQL)
	}
	return script.String() + "\n\n" + p.Footer + "\n"
}

// Query writes one of the queries that read a result. A negative limit means all rows.
func (p *Program) Query(name string, limit int) (string, error) {
	return p.templates.Render("query_"+name, resultQuery{Plan: p.Plan, Limit: limit, Ranked: p.rankedColumns(p.ChangedCells, limit)})
}
