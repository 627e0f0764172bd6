// Package planner turns two schemas and the options into a SQL program. It does no I/O.
// It is not part of the supported API.
//
// Align decides what to compare, Comparison.Scan which files that takes, and Compile has the templates spell it.
package planner

import (
	"fmt"
	"slices"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Options are the options of the public API that bear on what is compared. They are documented there.
type Options struct {
	Key, Columns, Exclude         []string
	Rename                        map[string]string
	Where                         string
	Tolerances, Unordered, Mask   []string
	IgnoreCase, Trim, EmptyAsNull bool
	AllowDuplicates               bool
	SchemaOnly, StructuralOnly    bool
	SkipFindings, Totals          bool

	Set                    []Assignment
	MatchNames, ByPosition bool
	// bound is what Bind makes of Set and ByPosition.
	bound map[Side]*boundSide
	// A Naming sets leftWhere if the left side needs other names in its filter, and sqlMayTell if the filter or an
	// assignment may hold a value of a masked column that the sides lack.
	leftWhere  string
	sqlMayTell bool
}

// Side is one of the two datasets.
type Side = side.Side

// The sides.
const (
	Left  = side.Left
	Right = side.Right
)

var bothSides = side.Both

// Comparison is the two schemas aligned into one tree, with the options resolved into a rule on each node.
type Comparison struct {
	Options Options
	// Row is the root of the tree. Its fields are the columns.
	Row *Node
	Key []Key
	// SchemaChanges cover the whole of both schemas, whatever is compared.
	SchemaChanges []SchemaChange
	// Notes are what a reader of the report should know.
	Notes []string

	snapshots map[Side]*snapshot.Snapshot
}

// Align decides what to compare, and how. Its errors are about the options, or about what cannot be read exactly.
func Align(left, right *snapshot.Snapshot, options Options) (*Comparison, error) {
	if options.SchemaOnly || options.StructuralOnly {
		options = Options{
			SchemaOnly: true, StructuralOnly: options.StructuralOnly, Rename: options.Rename, MatchNames: options.MatchNames,
			Set: options.Set, bound: options.bound,
		}
	}
	c := &Comparison{Options: options, snapshots: map[Side]*snapshot.Snapshot{Left: left, Right: right}}
	for _, s := range []*snapshot.Snapshot{left, right} {
		for _, note := range s.Notes {
			c.note("%s", note)
		}
	}
	steps := []func() error{
		c.alignSchemas, c.markComputed, c.chooseKey, c.narrow, c.applyMasks, c.maskComputed,
		c.applyRules, c.checkDepth, c.checkWidth, c.checkReadable,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.addPlaceholders()
	c.Row.settle()
	for i := range c.Key {
		c.Key[i].Node = c.Key[i].Node.Strict()
	}
	c.noteSpoiledColumns()
	c.noteUnits()
	c.noteUnnamedIndex()
	return c, c.checkComparable()
}

// Snapshot returns the facts about one side.
func (c *Comparison) Snapshot(side Side) *snapshot.Snapshot { return c.snapshots[side] }

// Compared lists the columns whose values are compared. A column that is a key is not among them.
func (c *Comparison) Compared() []*Node {
	return slices.DeleteFunc(c.Row.Compared(), func(n *Node) bool { return n.isKey })
}

// Shown lists the columns that the rows of one side are reported with, in that side's order.
func (c *Comparison) Shown(side Side) []*Node { return c.Row.shownFields(side) }

func (c *Comparison) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// checkReadable refuses what would have to be compared but cannot be read exactly, and notes lost precision.
func (c *Comparison) checkReadable() error {
	var refusal error
	cutShort := map[string][]string{}
	var caveats []string
	c.Row.walk(func(n *Node) bool {
		if n.skipped {
			return false
		}
		if n.Shape() != Scalar && n.Shape() != JSON {
			return true
		}
		for _, side := range n.sides() {
			n.On(side).Type.Contains(func(t schema.Type) bool {
				switch {
				case t.Kind == schema.Unreadable && (c.Options.SchemaOnly || !n.IsPaired()):
					n.skipped = true // The schema change is all there is to say.
				case t.Kind == schema.Unreadable && refusal == nil:
					refusal = fault.Errorf("%s side: column %s is %s: %s", side, n.Path, t, t.Caveat).
						Advise("leave it out with %s", option.Exclude)
				case t.Caveat != "" && n.IsPaired() && !c.Options.SchemaOnly:
					if cutShort[t.Caveat] == nil {
						caveats = append(caveats, t.Caveat)
					}
					cutShort[t.Caveat] = append(cutShort[t.Caveat], n.Path.String())
				}
				return false
			})
		}
		return false
	})
	for _, caveat := range caveats {
		c.note("%s: %s", listOfFew(slices.Compact(cutShort[caveat])), caveat)
	}
	c.Row.skipEmptyContainers()
	return refusal
}

// skipEmptyContainers leaves out the lists and maps whose elements are left out.
func (n *Node) skipEmptyContainers() {
	for _, child := range n.children() {
		child.skipEmptyContainers()
	}
	n.skipped = n.skipped || n.Elem != nil && n.Elem.skipped
}

// addPlaceholders lets schemas be compared even if a side has no column that can be read. A view needs one.
func (c *Comparison) addPlaceholders() {
	if c.Options.SchemaOnly && (len(c.Shown(Left)) == 0 || len(c.Shown(Right)) == 0) {
		left, right := &Part{Field: placeholder}, &Part{Field: placeholder}
		c.Row.Fields = append(c.Row.Fields, new(aligner).node(c.Row.Path.Field(placeholder.Name), left, right))
	}
}

func (c *Comparison) checkComparable() error {
	for _, side := range bothSides {
		if len(c.Shown(side)) == 0 {
			return fault.Errorf("no column is left to compare").
				Advise("give a key with %s, or leave out fewer columns", option.Key)
		}
	}
	return nil
}
