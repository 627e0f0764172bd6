package planner

import (
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
)

// A remedy is a flag that makes the two sides spell their values alike. A finding offers it once it has counted the
// differences that it would remove.

// maxNearKeyColumns keeps the search small for a key of many columns.
const maxNearKeyColumns = 3

// keyRemedies each have a template remedy_NAME, which spells the expression. The mildest comes first.
var keyRemedies = []struct{ name, message string }{
	{"trim", "removed and added rows would match without the spaces around this key"},
	{"lower", "removed and added rows would match with this key in lower case"},
	{"lower_trim", "removed and added rows would match with this key trimmed and in lower case"},
	{"zeros", "removed and added rows would match without the leading zeros of this key"},
	{"uuid", "removed and added rows would match with this key read as a UUID"},
}

// KeyRemedy is an expression for one column of the key, under which more rows might match.
type KeyRemedy struct {
	// Number tells it from the others.
	Number        int
	Column        *Node
	Message, Flag string

	template string
}

// keyRemedies lists those that suit the types of the key.
func (p *Program) keyRemedies() (remedies []KeyRemedy) {
	if !p.ChecksKeys() {
		return nil
	}
	columns := slices.DeleteFunc(slices.Clone(p.Key), func(key Key) bool { return len(key.Chain) > 1 || key.Node.wordySides() == nil })
	for _, key := range columns[:min(len(columns), maxNearKeyColumns)] {
		for _, remedy := range keyRemedies {
			template := "remedy_" + remedy.name
			expression := p.render(template, p.templates.Name(key.Node.Right.SQLName()))
			flag := flagWith(setFlag(key.Node.wordySides()), key.Node.Path.String()+"="+expression)[0]
			remedies = append(remedies, KeyRemedy{len(remedies) + 1, key.Node, remedy.message, flag, template})
		}
	}
	return remedies
}

// wordySides are those on which the node is text, and not only numbers or dates that are written as text.
func (n *Node) wordySides() (sides []Side) {
	for _, side := range n.sides() {
		if t := n.On(side).Type; t.Kind == schema.Text && (!t.IsUntyped() || t.Spelling.Holds == "") {
			sides = append(sides, side)
		}
	}
	return sides
}

// RemediedPart is a part of a key. If it has a Template, that spells the value under a remedy.
type RemediedPart struct {
	Value
	Template string
}

// RemediedKey is a row's key under the remedy of that Number.
type RemediedKey struct {
	Number int
	Parts  []RemediedPart
}

// KeysOf gives a row's key under each remedy.
func (f *Findings) KeysOf(row SideRow) (keys []RemediedKey) {
	for _, remedy := range f.KeyRemedies {
		key := RemediedKey{Number: remedy.Number}
		for _, value := range row.Key() {
			part := RemediedPart{Value: value}
			if value.Node == remedy.Column && slices.Contains(value.Node.wordySides(), row.Side) {
				part.Template = remedy.template
			}
			key.Parts = append(key.Parts, part)
		}
		keys = append(keys, key)
	}
	return keys
}

// RemediableColumn is a column whose changed cells a remedy could remove.
type RemediableColumn struct {
	Path string
	// Reference is the column as an expression names it.
	Reference string
	// Old and New say what it is on each side: text, csv for text that can have markers for NULL, float, number or other.
	Old, New string
}

func (n *Node) isRemediable() bool {
	return n.Shape() == Scalar && !n.Masked && (n.HasText() || n.HasFloat())
}

// remediableColumns are those that hold text or floats. An expression sets a whole column, so fields are not among them.
func (p *Plan) remediableColumns() (columns []RemediableColumn) {
	holds := func(n *Node, side Side) string {
		switch t := n.On(side).Type; {
		case t.IsUntyped() && p.Snapshot(side).Traits().Detected && !n.IsComputed():
			return "csv"
		case t.Kind == schema.Text || t.Kind == schema.Float:
			return string(t.Kind)
		case t.IsNumber():
			return "number"
		}
		return "other"
	}
	for _, n := range p.Compared() {
		if n.isRemediable() {
			columns = append(columns, RemediableColumn{n.Path.String(), p.templates.Name(n.Right.SQLName()), holds(n, Left), holds(n, Right)})
		}
	}
	return columns
}
