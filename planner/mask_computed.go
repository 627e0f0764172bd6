package planner

import (
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/sqltext"
)

// maskComputed hides all of each column that is computed from a masked value, directly or through others.
func (c *Comparison) maskComputed() error {
	// A mask covers both sides of a column, so one side's computation can pass it on to the other's.
	for spread := true; spread; {
		spread = false
		for _, side := range bothSides {
			for _, computation := range c.computations(side) {
				target := c.columnOn(side, computation.Target)
				i := slices.IndexFunc(computation.Operands, func(o Operand) bool { return c.columnOn(side, o.Field).hidesAny() })
				if i < 0 || target.Masked {
					continue
				}
				if target.holds(func(n *Node) bool { return n.isKey }) {
					return fault.Errorf("%s: %s is computed from the masked %s, and is in the key, which names the rows "+
						"and so cannot be hidden", option.Mask, target.Path, computation.Operands[i].Name)
				}
				target.mask(c.namesAreData())
				spread = true
			}
		}
	}
	return nil
}

// feedsMasked reports whether the result of a computation goes into a masked column, directly or through others.
func (c *Comparison) feedsMasked(side Side, wanted *Computation) bool {
	var feeding []*Node
	for _, computation := range slices.Backward(c.computations(side)) {
		target := c.columnOn(side, computation.Target)
		feeds := target.hidesAny() || slices.Contains(feeding, target)
		if computation == wanted {
			return feeds
		}
		for _, o := range computation.Operands {
			if feeds {
				feeding = append(feeding, c.columnOn(side, o.Field))
			}
		}
	}
	return false
}

// tellsMasked reports whether an assignment may spell out a masked value.
func (c *Comparison) tellsMasked(a Assignment) bool {
	return sqlLiteral.MatchString(a.SQL) && slices.ContainsFunc(a.sides(), func(side Side) bool {
		return c.Options.sqlMayTell || slices.ContainsFunc(c.computations(side), func(computation *Computation) bool {
			return computation.Assignment == a && c.feedsMasked(side, computation)
		})
	})
}

// assignmentThatTells returns the first assignment that may spell out a masked value, or nil.
func (c *Comparison) assignmentThatTells() *Assignment {
	if i := slices.IndexFunc(c.Options.Set, c.tellsMasked); i >= 0 {
		return &c.Options.Set[i]
	}
	return nil
}

// withoutLiterals cuts an expression's strings from an error, at a time when it is not yet known what is masked.
func withoutLiterals(err error, a Assignment, options Options, syntax sqltext.Syntax) error {
	tokens, _ := syntax.Tokens(a.SQL)
	for _, token := range tokens {
		if text := strings.Trim(token, "'"); len(options.Mask) > 0 && text != token && text != "" {
			err = fault.Edit(err, strings.NewReplacer(token, "'***'", `"`+text+`"`, `"***"`).Replace)
		}
	}
	return err
}
