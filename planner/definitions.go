package planner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/reserved"
)

// Definition is a temporary TABLE, VIEW or MACRO of a program's own.
type Definition struct{ Kind, Name string }

var definition = regexp.MustCompile(`CREATE OR REPLACE TEMPORARY (TABLE|VIEW|MACRO) (\w+)[\s(]`)

// definitionsIn reads the statements themselves, so that no list has to be kept in step with the templates. It can name
// what does not exist, as when the user's text looks like a statement, but never what is the user's own.
func definitionsIn(statements string) (all []Definition) {
	for _, found := range definition.FindAllStringSubmatch(statements, -1) {
		if d := (Definition{found[1], found[2]}); reserved.Is(d.Name) && !slices.Contains(all, d) {
			all = append(all, d)
		}
	}
	return all
}

// resultDefinitions are those of the comparison, and the table that the findings end up in.
func (p *Program) resultDefinitions() []Definition {
	var statements strings.Builder
	for _, step := range p.Steps {
		statements.WriteString(step.SQL)
	}
	all := definitionsIn(statements.String())
	if p.Findings != nil {
		all = append(all, Definition{"TABLE", reserved.Findings})
	}
	return all
}

// ResultTables names the tables that a result may be read from.
func (p *Program) ResultTables() (names []string) {
	for _, d := range p.resultDefinitions() {
		if d.Kind == "TABLE" {
			names = append(names, d.Name)
		}
	}
	return names
}

// OnlyForFindings lists what nothing reads once the findings have been made.
func (p *Program) OnlyForFindings() []Definition {
	var statements strings.Builder
	for _, step := range p.Findings {
		statements.WriteString(step.SQL)
	}
	kept := p.resultDefinitions()
	return slices.DeleteFunc(definitionsIn(statements.String()), func(d Definition) bool { return slices.Contains(kept, d) })
}

// WorkingTables spells the tables that hold whole sides, which nothing reads once the program has run.
func (p *Plan) WorkingTables() (tables []string) {
	for _, s := range p.AllSources() {
		switch {
		case s.Copy != nil:
			tables = append(tables, s.Copy.Relation())
		case s.Traits().Stored:
			tables = append(tables, "temp."+p.templates.Name(s.Helper("result")))
		}
	}
	return tables
}
