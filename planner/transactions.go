package planner

import (
	"slices"
	"strconv"

	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/sql"
)

// maxConnections is how many may read one database at once. Its server has other work to do.
const maxConnections = 4

// CopyStep is a step that fetches rows from servers. Those that only start or end the transaction have no Copy.
type CopyStep struct {
	Step
	Copy *Copy
}

// Transaction is the steps that make some copies in one session. Hold takes the snapshots, and Read fetches the rows.
type Transaction struct {
	Hold, Read []CopyStep
	End        CopyStep
	// Followers read the other parts of large tables, each in a session that has begun with this one's snapshot.
	// Any of their reads can be made here instead.
	Followers []Transaction
}

// Reading is a statement that fetches the rows of a copy, or one of its parts.
type Reading struct {
	*Copy
	Range
}

// Transactions writes the steps that make some copies with about so many threads. Where it can, it gives each database a
// transaction of its own, so that they can be read at once.
func Transactions(copies []*Copy, threads int, counted bool, templates sql.Templates) (all []Transaction, err error) {
	p := &Program{Plan: &Plan{templates: templates}}
	var groups [][]*Copy
	for _, c := range inOrderOfReading(copies) {
		c.Counted = counted
		at := slices.IndexFunc(groups, func(group []*Copy) bool { return !c.Shared || group[0].Server == c.Server })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], c)
	}
	for _, group := range groups {
		for _, c := range group {
			c.cutIntoParts(min(threads/len(groups), maxConnections))
		}
		all = append(all, p.transaction(group))
	}
	return all, p.err
}

// inOrderOfReading lets one copy be read apart from the transaction, where that saves memory. It goes first, so that its
// snapshot is as old as the others, and it is the only one from its database, which has no two snapshots.
func inOrderOfReading(copies []*Copy) []*Copy {
	from := map[*snapshot.Attachment]int{}
	for _, c := range copies {
		from[c.Server], c.Apart = from[c.Server]+1, false
	}
	for i, c := range copies {
		if c.Server.StreamsApart && from[c.Server] == 1 {
			c.Apart = true
			return slices.Concat([]*Copy{c}, copies[:i], copies[i+1:])
		}
	}
	return copies
}

// cutIntoParts gives each connection a part. Where the extension would hold a whole result in memory, there is one
// connection, and the parts are small instead. The first and the last are open, so that they miss no row.
func (c *Copy) cutIntoParts(connections int) {
	// With a filter, the server may have a quicker way to the rows than through all the parts.
	if c.Parts = nil; c.Extent == nil || !c.Shared || c.Apart || c.Pushed != nil {
		return
	}
	width := c.Extent.High - c.Extent.Low + 1
	count := int(min(float64(c.Extent.Parts), width))
	if !c.Server.StreamsApart {
		count = min(count, connections)
	}
	if count < 2 {
		return
	}
	c.Parts = make([]Range, count)
	for i := 1; i < count; i++ {
		// Rounding can make a part empty, but never puts the edges out of order, as an integer's overflow would.
		edge := strconv.FormatFloat(c.Extent.Low+width/float64(count)*float64(i), 'f', 0, 64)
		c.Parts[i-1].To, c.Parts[i].From = &edge, &edge
	}
}

func (p *Program) transaction(copies []*Copy) (t Transaction) {
	step := func(title, template string, data any, of *Copy) CopyStep {
		return CopyStep{Step{Title: title, SQL: p.render(template, data), Role: RolePrinted}, of}
	}
	hold := func(c *Copy) CopyStep { return step("taking the snapshots", "hold_snapshot", c, c) }
	t.Hold = []CopyStep{step("taking the snapshots", "begin_copies", copies, nil)}
	t.End = step("letting go of the snapshots", "end_copies", nil, nil)
	for _, c := range copies {
		if !c.Apart {
			t.Hold = append(t.Hold, hold(c))
		}
		parts := c.Parts
		if parts == nil {
			parts = []Range{{}}
		}
		for i, part := range parts {
			reader := &t
			if i > 0 && !c.Server.StreamsApart {
				if i > len(t.Followers) {
					t.Followers = append(t.Followers, Transaction{Hold: []CopyStep{hold(c)}, End: t.End})
				}
				reader = &t.Followers[i-1]
			}
			reader.Read = append(reader.Read, step("reading "+c.Operand, "copy", Reading{c, part}, c))
		}
	}
	return t
}

// addCopies adds one transaction for them all, since a script has one session.
func (p *Program) addCopies(copies []*Copy) {
	if len(copies) == 0 {
		return
	}
	t := p.transaction(inOrderOfReading(copies))
	for _, step := range slices.Concat(t.Hold, t.Read, []CopyStep{t.End}) {
		p.Steps = append(p.Steps, step.Step)
	}
}
