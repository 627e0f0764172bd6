package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/sql"
)

// Copy is the table that the rows of a server's table are fetched into, once.
type Copy struct {
	*snapshot.ServerRows
	Name, Operand string
	// Of is the source's snapshot, and Side is empty for an input.
	Of   *snapshot.Snapshot
	Side Side
	// Columns are those that the comparison reads, and Pushed is the part of the filter that the server applies.
	Columns []CopiedColumn
	Pushed  *Pushed
	// Apart says that the rows are read outside the transaction, by one statement.
	Apart bool
	// Parts are what is read by one statement each, if the table is not read whole.
	Parts []Range
	// Counted has the rows counted in a sequence as they arrive.
	Counted bool
}

// CopiedColumn is a column of a copy.
type CopiedColumn struct {
	snapshot.ServerColumn
	SQLName string
	// Misfit names the column that has the text of the values which the type cannot hold.
	Misfit string
	// Widened says that the two are read as one. Otherwise Refusal, unless there are known to be none, is the error for a misfit.
	Widened bool
	Refusal string
}

// MisfitsHere reports whether the engine finds the misfits, and not the server.
func (c CopiedColumn) MisfitsHere() bool { return c.Misfits == snapshot.Unparsed && !c.IsArray() }

// ArrivesTyped reports whether the extension is sure to give the column's own type.
func (c CopiedColumn) ArrivesTyped() bool {
	isJSON := func(t schema.Type) bool { return t.Kind == schema.JSON }
	return c.Type.Kind == schema.Text || c.Sent == "value" && !c.Type.Contains(isJSON)
}

// CanMisfit reports whether any of the columns can.
func (c *Copy) CanMisfit() bool { return slices.ContainsFunc(c.Columns, CopiedColumn.CanMisfit) }

// Relation spells the copy's table in full.
func (c *Copy) Relation() string {
	if c.Shared {
		return "memory.main." + sql.DuckDB.Name(c.Name)
	}
	return "temp." + sql.DuckDB.Name(c.Name)
}

// planCopies gives each source that is on a server its copy.
func (p *Plan) planCopies() {
	for _, s := range p.AllSources() {
		rows := s.Traits().Server
		if rows == nil || s.Reader == readerEmpty {
			continue
		}
		s.Copy = &Copy{ServerRows: rows, Name: s.Helper("copy"), Operand: s.Operand, Of: s.Snapshot}
		if rows.Job > 0 {
			s.Copy.Name += "_" + strconv.Itoa(rows.Job)
		}
		if i := slices.Index(p.Sources, s); i >= 0 {
			s.Copy.Side = bothSides[i]
			s.Copy.Pushed = p.push(rows.Filter, s.Copy.Side)
		}
		for i, f := range schema.WithAliases(s.Columns) {
			if slices.ContainsFunc(s.Fields, func(read schema.Field) bool { return read.SQLName() == f.SQLName() }) {
				s.Copy.add(f, rows.Columns[i])
			}
		}
	}
}

func (c *Copy) add(f schema.Field, from snapshot.ServerColumn) {
	column := CopiedColumn{ServerColumn: from, SQLName: f.SQLName(), Misfit: "lakediff_misfit_" + strconv.Itoa(len(c.Columns)+1)}
	switch {
	case !from.CanMisfit():
	case f.Type.Kind != from.Type.Kind:
		column.Widened = true
	case c.Side == "":
		column.Refusal = fmt.Sprintf("%s: column %s has a value that %s cannot hold; leave it out of the query", c.Operand, f.Name, f.Type.AsDeclared())
	case c.CopiedTo == "":
		column.Refusal = fmt.Sprintf("%s side: column %s has a value that %s cannot hold; print this script again with --full-scan",
			c.Side, f.Name, f.Type.AsDeclared())
	}
	c.Columns = append(c.Columns, column)
}

// MeetsArrayOfJSON reports whether the value is a list of JSON, and the other side has a stand-in for one, which it must
// be spelled like.
func (v Value) MeetsArrayOfJSON() bool {
	isListOfJSON := func(t schema.Type) bool { return t.Kind == schema.List && t.Elem.Kind == schema.JSON }
	n := v.Node
	return n.IsPaired() && isListOfJSON(v.Type()) && isListOfJSON(n.Left.Type.AsDeclared()) && isListOfJSON(n.Right.Type.AsDeclared())
}

// copiedRows is the size of the larger side that has been copied from a server.
func (c *Comparison) copiedRows() (most int64) {
	for _, side := range bothSides {
		if rows := c.Snapshot(side).Traits().Server; rows != nil {
			most = max(most, rows.Count)
		}
	}
	return most
}

// Copies lists those of the inputs and the two sides.
func (p *Plan) Copies() (copies []*Copy) {
	for _, s := range p.AllSources() {
		if s.Copy != nil {
			copies = append(copies, s.Copy)
		}
	}
	return copies
}

// CopiesOf plans the copies of what a comparison reads from servers. The values in them decide what types their columns
// are compared in, so a command makes them first, and only prints their steps in its program.
func CopiesOf(c *Comparison, templates sql.Templates) ([]*Copy, error) {
	p := &Program{Plan: &Plan{Comparison: c, templates: templates}}
	for _, side := range bothSides {
		source := &Source{Snapshot: c.Snapshot(side), Reader: readerEmpty}
		if source.Traits().Server != nil {
			if source, p.err = c.source(string(side)+"_rows", side, nil, false); p.err != nil {
				return nil, p.err
			}
		}
		p.Sources = append(p.Sources, source)
	}
	for _, input := range c.Inputs() {
		if input.Traits().Server != nil && !c.Options.SchemaOnly {
			source := &Source{Snapshot: input.Snapshot, View: inputView(input), Fields: schema.WithAliases(input.Columns)}
			p.InputViews = append(p.InputViews, Input{Source: source})
		}
	}
	p.planCopies()
	return p.Copies(), nil
}

// CopyScript is the start of a script for many tables: it attaches the servers, and makes all the copies.
func CopyScript(copies []*Copy, extensionFolder string, templates sql.Templates) (string, error) {
	if len(copies) == 0 {
		return "", nil
	}
	var servers []*snapshot.Attachment
	for _, c := range copies {
		if c.Counted = false; !slices.Contains(servers, c.Server) {
			servers = append(servers, c.Server)
		}
	}
	p := &Program{Plan: &Plan{templates: templates}}
	if extensionFolder != "" {
		p.add(Step{}, "extension_folder", extensionFolder)
	}
	p.add(Step{}, "attachments", servers)
	p.addCopies(copies)
	return strings.TrimSpace(p.Script()), p.err
}

// Attachments lists the databases that the program reads through.
func (p *Plan) Attachments() (attachments []*snapshot.Attachment) {
	for _, s := range p.AllSources() {
		if attached := s.Traits().Attached; attached != nil && s.Reader != readerEmpty && !slices.Contains(attachments, attached) {
			attachments = append(attachments, attached)
		}
	}
	return attachments
}

// addAttachments adds what the command has done by the time that it plans.
func (p *Program) addAttachments() {
	if attachments := p.Attachments(); attachments != nil {
		p.add(Step{Title: "setting up", Role: RolePrinted}, "attachments", attachments)
	}
	madeBefore := func(c *Copy) bool { return c.Job > 0 }
	p.addCopies(slices.DeleteFunc(p.Copies(), madeBefore))
}
