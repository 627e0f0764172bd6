package planner

import (
	"slices"

	"github.com/lakediff/lakediff/internal/reserved"
)

// Turning a changed cell into text costs far more than finding it, and a report shows only a few. So where there are
// many, they are counted with aggregates, the findings look at a sample, and the others are spelled when they are read.

const (
	// batchColumns is how many columns one query finds the changed cells of. The engine slows down past it.
	batchColumns = 250
	// manyChanges is the most changed values that are all spelled at once. Past it, a column gives about sampledChanges.
	manyChanges    = 100_000
	sampledChanges = 10_000
	// maxRankedColumns is the most columns whose first changes a query looks for one by one.
	maxRankedColumns = 500
)

// cellBatch finds the changed cells of some columns, in the relation Rows. Batches count from zero.
type cellBatch struct {
	Plan    *Plan
	Batch   int
	Columns []*Node
	Rows    string
}

// CellBatches cover the compared columns. There is always one, which may have none.
func (p *Plan) CellBatches(rows string) []cellBatch {
	if len(p.Key) == 0 || len(p.Compared()) == 0 {
		return []cellBatch{{Plan: p, Rows: rows}}
	}
	var batches []cellBatch
	for columns := range slices.Chunk(p.Compared(), batchColumns) {
		batches = append(batches, cellBatch{p, len(batches), columns, rows})
	}
	return batches
}

// Drawn names the differing rows that the findings can draw on.
func (p *Plan) Drawn() string {
	if p.CellSample != nil {
		return reserved.Prefix + "drawn_rows"
	}
	return p.Differing()
}

// CellSample holds the limits on the cells that are spelled at once.
type CellSample struct{ Above, Size int }

// planCellSample leaves it out where the sides are too small to need it, which keeps their program plain.
func (p *Plan) planCellSample() {
	isSmall := func(s *Source) bool { return p.hasAtMost(s, sampledChanges) }
	if p.Shortcuts && len(p.Key) > 0 && len(p.Compared()) > 0 && !slices.ContainsFunc(p.Sources, isSmall) {
		p.CellSample = &CellSample{manyChanges, sampledChanges}
	}
}

func (p *Program) addCells() {
	step := Step{Title: "finding the changed cells"}
	if p.CellSample != nil {
		p.add(step, "cell_sample", p.Plan)
		return
	}
	batches := p.CellBatches(p.Differing())
	p.Steps = append(p.Steps, p.store(step, Table{Name: "changed_cells"}, "changed_cells", batches[0]))
	for _, batch := range batches[1:] {
		step.Work = p.render("changed_in", columnQuery{p.Plan, batch.Columns})
		p.add(step, "more_changed_cells", batch)
	}
}

// ChangedCells counts the changed cells of each column that has any, by the column's name.
type ChangedCells map[string]int64

// rankedColumns lists the changed columns if a sample of the cells is best taken from the first rows of each.
func (p *Plan) rankedColumns(changed ChangedCells, limit int) []*Node {
	var total, most int64
	for _, cells := range changed {
		total, most = total+cells, max(most, cells)
	}
	if p.CellSample == nil || total <= manyChanges || most <= sampledChanges || limit < 0 || limit > manyChanges ||
		len(changed) > maxRankedColumns {
		return nil
	}
	return slices.DeleteFunc(p.Compared(), func(n *Node) bool { return changed[n.Column()] == 0 })
}
