package planner

import (
	"fmt"

	"github.com/lakediff/lakediff/internal/schema"
)

const (
	// maxDepth is how deeply values may nest. The engine takes seconds to plan for that many levels.
	maxDepth = 32
	// maxContainers is how many lists and maps may lie within one another. The engine's time to plan doubles with each.
	maxContainers = 10
	// maxFields is how many fields one column may hold. One statement finds their changed cells, in over 1 MB for each.
	maxFields = 2000
)

func (c *Comparison) checkDepth() error {
	if c.Options.SchemaOnly {
		return nil
	}
	for _, n := range c.Row.Fields {
		for _, side := range n.sides() {
			switch depth, containers := nesting(n.On(side).Type); {
			case n.skipped:
			case depth > maxDepth:
				return fmt.Errorf("%s side: column %s nests %d levels deep, and the limit is %d; leave it out with -x",
					side, n.Path, depth, maxDepth)
			case containers > maxContainers:
				return fmt.Errorf("%s side: column %s has %d lists or maps within one another, and the limit is %d; "+
					"leave it out with -x", side, n.Path, containers, maxContainers)
			}
		}
	}
	return nil
}

func (c *Comparison) checkWidth() error {
	if c.Options.SchemaOnly {
		return nil
	}
	for _, column := range c.Row.Fields {
		fields := 0
		column.walk(func(n *Node) bool {
			if !n.skipped && len(n.children()) == 0 {
				fields++
			}
			return !n.skipped
		})
		if fields > maxFields {
			return fmt.Errorf("column %s has %d fields, and the limit is %d; choose some with -c, or leave it out with -x",
				column.Path, fields, maxFields)
		}
	}
	return nil
}

func nesting(t schema.Type) (depth, containers int) {
	if t.Elem != nil {
		depth, containers = nesting(*t.Elem)
		return depth + 1, containers + 1
	}
	for _, f := range t.Fields {
		fieldDepth, fieldContainers := nesting(f.Type)
		depth, containers = max(depth, fieldDepth+1), max(containers, fieldContainers)
	}
	return depth, containers
}
