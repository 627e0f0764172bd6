package planner

import (
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/reserved"
)

// Counts are what the comparison found. InOneColumn counts the changed cells of the most changed column.
type Counts struct {
	Added, Removed, InOneColumn int64
	Columns                     ChangedCells
}

// FindingStep is a step that explains the differences. Planning one takes longer than running it on a few rows, so a
// run skips those that can find nothing, and still gives what the printed script does.
type FindingStep struct {
	Step
	// Needed says whether it can find anything, going by the counts.
	Needed func(Counts) bool
	// From, if set, names tables of earlier steps. The step finds nothing unless one of them was made, and has rows.
	From []string
	// ReadsSides is set if the step reads more than the differences.
	ReadsSides bool
}

func always(Counts) bool         { return true }
func unmatched(c Counts) bool    { return c.Added > 0 && c.Removed > 0 }
func severalCells(c Counts) bool { return c.InOneColumn >= minPattern }
func manyCells(c Counts) bool    { return c.InOneColumn >= minConcentration }
func manyOfAKind(c Counts) bool  { return max(c.Added, c.Removed, c.InOneColumn) >= minConcentration }

// findingSteps gathers the steps. Each is named for its template.
type findingSteps struct {
	*Findings
	program *Program
	steps   []*FindingStep
}

func (s *findingSteps) keep(step Step, needed func(Counts) bool) *FindingStep {
	s.steps = append(s.steps, &FindingStep{Step: step, Needed: needed})
	return s.steps[len(s.steps)-1]
}

func (s *findingSteps) add(template string, data any, needed func(Counts) bool) *FindingStep {
	return s.keep(Step{SQL: s.program.render(template, data)}, needed)
}

func (s *findingSteps) store(table string, needed func(Counts) bool) *FindingStep {
	return s.keep(s.program.store(Step{}, Table{Name: table, Small: true}, table, s.Findings), needed)
}

func (s *FindingStep) from(tables ...string) *FindingStep {
	for _, table := range tables {
		s.From = append(s.From, reserved.Prefix+table)
	}
	return s
}

// addFindings writes the steps that fill diff_findings. The first only makes it, and is always needed.
func (p *Program) addFindings() {
	if p.Options.SkipFindings || p.Options.SchemaOnly {
		return
	}
	f := p.findings()
	s := &findingSteps{Findings: f, program: p}
	if len(p.Key) > 0 {
		s.explainChanges()
		if len(f.KeyRemedies) > 0 {
			s.store("finding_near_keys", unmatched)
			s.add("finding_key_remedy", f, unmatched).from("finding_near_keys").ReadsSides = true
		}
	} else if search := p.KeySearch(); len(search.Columns) > 0 {
		s.add("finding_key", search, unmatched).ReadsSides = true
	}
	if len(f.OneSided(Left)) > 0 && len(f.OneSided(Right)) > 0 && len(f.Identity()) > 0 {
		s.add("finding_rename", f, always).ReadsSides = true
	}
	if pairs := p.NamesThatWouldMatch(); len(pairs) > 0 {
		s.add("finding_names", pairs, always)
	}

	p.Findings = []FindingStep{{Step: Step{SQL: p.render("findings", f)}, Needed: always}}
	var statements strings.Builder
	for _, step := range s.steps {
		statements.WriteString(step.SQL)
	}
	if macros := p.macros(statements.String()); macros != "" {
		p.Findings = append(p.Findings, FindingStep{Step: Step{SQL: macros}, Needed: func(c Counts) bool {
			return slices.ContainsFunc(s.steps, func(step *FindingStep) bool { return step.Needed(c) })
		}})
	}
	for _, step := range s.steps {
		p.Findings = append(p.Findings, *step)
	}
}

// explainChanges finds the causes of the changed cells, and the rows in which they and the other differences lie.
func (s *findingSteps) explainChanges() {
	f := s.Findings
	concentrates, segments := f.ChecksKeys() && len(f.Dimensions()) > 0, len(f.SegmentColumns) > 0
	placed := func(c Counts) bool { return concentrates && manyOfAKind(c) || segments && manyCells(c) }
	sampled := func(c Counts) bool { return severalCells(c) || placed(c) }

	s.add("finding_cells", f, sampled)
	s.store("finding_paths", sampled)
	s.store("finding_sample", sampled)
	s.store("finding_scales", severalCells)
	s.store("finding_guesses", severalCells)
	s.store("finding_fits", severalCells).Table.Small = false
	s.store("finding_causes", severalCells)
	s.add("finding_cause_cells", f, severalCells)
	s.store("finding_places", severalCells)

	if f.LooksAhead() {
		s.store("finding_heads", placed).ReadsSides = true
	}
	wanted := wantedDimensions{Prefix: f.Prefix}
	want := func(table string) {
		wanted.Tables = append(wanted.Tables, table)
		s.add("note_dimensions", wanted, placed).from(table)
	}
	if concentrates {
		s.store("finding_values", placed)
		want("finding_values")
	}
	if segments {
		s.add("finding_columns_view", f, manyCells).from("finding_causes")
		s.store("finding_members", manyCells).from("finding_causes")
		s.store("finding_conditions", manyCells).from("finding_members")
		want("finding_conditions")
	}
	if concentrates || segments {
		s.store("finding_usual", placed).from(wanted.Tables...).ReadsSides = true
	}
	if segments {
		s.store("finding_segments", manyCells).from("finding_conditions")
		s.keep(s.program.store(Step{}, Table{Name: "finding_places", Small: true}, "segment_places", f), manyCells).from("finding_segments")
	}

	s.add("finding_patterns", f, severalCells)
	if concentrates {
		s.add("finding_concentration", f, placed).from("finding_values")
	}
	if len(f.Remediable) > 0 {
		s.add("finding_remedies", f, func(c Counts) bool {
			return severalCells(c) && slices.ContainsFunc(f.Compared(), func(n *Node) bool { return n.isRemediable() && c.Columns[n.Column()] > 0 })
		})
	}
	if f.CellSample != nil {
		s.add("finding_estimates", f, severalCells)
	}
}

// wantedDimensions are the dimensions that some tables name.
type wantedDimensions struct {
	Prefix string
	Tables []string
}

// HasRows writes the query that gives a row if a table has any.
func (p *Program) HasRows(table string) (string, error) {
	return p.templates.Render("query_any_row", table)
}
