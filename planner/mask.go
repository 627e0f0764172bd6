package planner

import (
	"regexp"
	"slices"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/fieldpath"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// applyMasks marks the values to hide.
func (c *Comparison) applyMasks() error {
	for _, text := range c.Options.Mask {
		found, err := c.Row.find(text)
		if err != nil {
			return fault.Errorf("%s: %w", option.Mask, err)
		}
		if found.inJSON != nil {
			c.note("all of %s is masked, because %s is inside it", found.node().Path, text)
		}
		found.node().mask(c.namesAreData())
	}
	for _, key := range c.Key {
		var err error
		key.Node.walk(func(n *Node) bool {
			if n.Masked {
				err = fault.Errorf("%s: %s is in the key, which names the rows and so cannot be hidden", option.Mask, n.Path)
			}
			return err == nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mask hides the values at the node and below, and with names also the names of the fields below.
func (n *Node) mask(names bool) {
	n.walk(func(at *Node) bool {
		at.Masked = true
		if names {
			at.hiddenSteps = max(at.hiddenSteps, at.Depth()-n.Depth())
		}
		return true
	})
}

// namesAreData reports whether the names of fields come from the rows, as the keys of a JSON file do.
func (c *Comparison) namesAreData() bool {
	return c.Snapshot(Left).Traits().NamesAreData || c.Snapshot(Right).Traits().NamesAreData
}

// shownPath is the node's path without the names that a mask hides.
func (n *Node) shownPath() fieldpath.Path {
	path := slices.Clone(n.Path)
	for i := len(path) - n.hiddenSteps; i < len(path); i++ {
		path[i].Name = "***"
	}
	return path
}

var (
	// unnamedColumns is SQL that picks columns by a pattern or a position.
	unnamedColumns = regexp.MustCompile(`(?i)\bcolumns\s*\(|#\d|[(.]\s*\*`)
	sqlLiteral     = regexp.MustCompile(`(?i)['"$]|\b(\d|true\b|false\b)`)
)

// FiltersByMasked reports whether the filter may hold a masked value.
func (c *Comparison) FiltersByMasked() bool {
	mentioned, anyColumn := wordsOf(c.Options.Where), unnamedColumns.MatchString(c.Options.Where)
	return c.Options.sqlMayTell && c.Options.Where != "" ||
		sqlLiteral.MatchString(c.Options.Where) && slices.ContainsFunc(c.Row.Fields, func(n *Node) bool {
			return (anyColumn || n.isMentioned(mentioned)) && n.holds(func(at *Node) bool { return at.Masked })
		})
}

// CheckMasksInScript fails if a script would have to spell out masked values. The filter is let through:
// it is the user's own SQL, and the script cannot run without it.
func (c *Comparison) CheckMasksInScript() error {
	if a := c.assignmentThatTells(); a != nil {
		return a.Blame(fault.Errorf("the column is masked, so a script could spell out its values").
			Advise("leave out %s or %s", option.Mask, option.Explain))
	}
	for _, n := range c.Row.Fields {
		for _, side := range n.sides() {
			partitions := func(file snapshot.File) bool {
				_, found := file.Partition[n.On(side).Name]
				return found
			}
			if n.Masked && slices.ContainsFunc(c.Snapshot(side).Files, partitions) {
				return fault.Errorf("%s: %s is a partition column, so a script could spell out its values", option.Mask, n.Path).
					Advise("leave out %s or %s", option.Mask, option.Explain)
			}
		}
	}
	return nil
}

// MaskedScript is the script, or a comment in its place if it could give masked values away.
func (p *Program) MaskedScript() string {
	if p.FiltersByMasked() {
		return "-- The SQL is left out because of --mask: --where could hold masked values.\n"
	}
	return p.RequestedScript()
}

// RequestedScript is MaskedScript for a user who asks for the script itself, and so gets their own filter back.
func (p *Program) RequestedScript() string {
	if p.assignmentThatTells() != nil {
		return "-- The SQL is left out because of --mask: --set could hold masked values.\n"
	}
	// A partition can be made from a masked column under any name, and then shows in the files' paths.
	partitioned := func(file snapshot.File) bool { return file.PartitionLabel != "" || len(file.Partition) > 0 }
	tells := len(p.Options.Mask) > 0 &&
		(slices.ContainsFunc(p.Snapshot(Left).Files, partitioned) || slices.ContainsFunc(p.Snapshot(Right).Files, partitioned))
	p.Row.walk(func(n *Node) bool {
		tells = tells || n.hiddenSteps > 0
		return !tells
	})
	if tells {
		return "-- The SQL is left out because of --mask: it names partitions or JSON keys, which could be masked values.\n"
	}
	return p.Script()
}
