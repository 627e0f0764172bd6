package planner

import (
	"slices"

	"github.com/lakediff/lakediff/internal/reserved"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Paired is the part of a plan that compares rows side by side.
type Paired struct {
	// Batches are the stretches that can differ, as many at a time as one statement reads.
	Batches [][]PairedScan
	// Rest are the two sides without any of the rows that line up.
	Rest []*Source
	// Undecoded counts the bytes on each side that need not be decoded, since the other side has the same.
	Undecoded map[Side]int64

	// same holds the columns that are proven equal in every batch.
	same     map[*Node]bool
	restRows int64
}

// PairedScan reads one stretch.
type PairedScan struct {
	Stretch
	Columns []PairedColumn
}

// PairedColumn is a column of a side's row, and where it is read from.
type PairedColumn struct {
	Name string
	From FileColumn
}

// planPairs leaves the plan as it is unless some rows line up.
func (p *Plan) planPairs() error {
	if len(p.Lined) == 0 {
		return nil
	}
	paired := &Paired{Undecoded: map[Side]int64{}}
	for _, side := range bothSides {
		pieces, rows := restOf(p.Scan.Of(side), p.Lined, side)
		source, err := p.source(reserved.Prefix+string(side)+"_rest", side, pieces, false)
		if err != nil {
			return err
		}
		paired.Rest, paired.restRows = append(paired.Rest, source), max(paired.restRows, rows)
	}

	// The engine reads a stretch with one thread, so each thread gets a few.
	compared, perBatch := len(p.Row.Compared()), 4*max(p.Threads, 1)
	var open []Stretch
	for _, s := range p.Lined {
		if len(s.Same) < compared {
			open = append(open, s)
			continue
		}
		paired.Undecoded[Left] += s.sameBytes()
		paired.Undecoded[Right] += s.sameBytes()
	}
	if open = joinStretches(open, perBatch, rowsPerRange(compared)); rereadsMuch(open) {
		return nil
	}
	paired.same = map[*Node]bool{}
	for _, n := range p.Row.Compared() {
		paired.same[n] = !slices.ContainsFunc(open, func(s Stretch) bool { return s.canDiffer(n) })
	}
	var scans []PairedScan
	for _, s := range open {
		scan, err := p.pairedScan(s, paired)
		if err != nil {
			return err
		}
		scans = append(scans, scan)
		paired.Undecoded[Right] += s.sameBytes()
	}
	paired.Batches, p.Paired = slices.Collect(slices.Chunk(scans, perBatch)), paired
	return nil
}

// restOf returns the pieces without the stretches, which are at the start of their files.
func restOf(pieces []Piece, stretches []Stretch, side Side) (rest []Piece, rows int64) {
	lined := map[*snapshot.File]int64{}
	for _, s := range stretches {
		lined[s.On(side).File] += s.Rows
	}
	for _, piece := range pieces {
		if piece.After = lined[piece.File]; piece.After == 0 || piece.After < piece.Rows {
			rest, rows = append(rest, piece), rows+max(piece.Rows-piece.After, 0)
		}
	}
	return rest, rows
}

func (s Stretch) canDiffer(column *Node) bool {
	_, same := s.Same[column]
	return !same
}

func (s Stretch) sameBytes() (total int64) {
	for _, size := range s.Same {
		total += size
	}
	return total
}

// pairedScan takes from the left file what the right one is proven to have too.
func (p *Plan) pairedScan(s Stretch, paired *Paired) (PairedScan, error) {
	scan := PairedScan{Stretch: s}
	onLeft, err := p.columnsOfFile(Left, s.Left.File)
	if err != nil {
		return scan, err
	}
	onRight, err := p.columnsOfFile(Right, s.Right.File)
	if err != nil {
		return scan, err
	}
	for _, value := range slices.Concat(p.DifferingAs(Left, "").Shown(), p.DifferingAs(Right, "").Shown()) {
		if value.Side == Right && paired.IsSame(value.Node) {
			continue
		}
		from := onLeft[value.Node].In("l", nil)
		if value.Side == Right && s.canDiffer(value.Node) {
			from = onRight[value.Node].In("r", nil)
		}
		scan.Columns = append(scan.Columns, PairedColumn{value.DifferingName(), from})
	}
	return scan, nil
}

// IsSame reports whether a column is proven equal in all the rows that line up. Only its left values are then stored.
func (p *Paired) IsSame(column *Node) bool { return p.same[column] }

// PairedRow gives a side's values among the stored pairs.
func (p *Plan) PairedRow(side Side) []Value {
	values, old := p.DifferingAs(side, "").Shown(), p.DifferingAs(Left, "")
	for i, value := range values {
		if p.Paired.IsSame(value.Node) {
			values[i] = old.Value(value.Node)
		}
	}
	return values
}

// Differing names the relation that all counts and cells come from. A view has a name of its own, since it could
// not replace the table that another program left in the session.
func (p *Plan) Differing() string {
	if p.KeepsPairs() {
		return reserved.Prefix + "all_differing_rows"
	}
	return reserved.Prefix + "differing_rows"
}

// KeepsPairs reports whether some changed rows are found side by side, and never get to the join.
func (p *Plan) KeepsPairs() bool { return p.ChecksKeys() && p.Paired != nil && p.Paired.Batches != nil }

// ToJoin names the view of a side's rows that are still to be paired by their values.
func (p *Plan) ToJoin(side Side) string {
	if p.Paired == nil && !p.CancelsText {
		return string(side) + "_rows"
	}
	return reserved.Prefix + string(side) + "_unpaired"
}

// pairedBatch is one statement that reads stretches.
type pairedBatch struct {
	Plan  *Plan
	Scans []PairedScan
	First bool
}

// IsSame reports whether a column is proven equal in all of the batch.
func (b pairedBatch) IsSame(column *Node) bool {
	return !slices.ContainsFunc(b.Scans, func(s PairedScan) bool { return s.canDiffer(column) })
}

// IsLarge reports whether each thread could fill row groups of its own. The engine copies smaller shares once more.
func (b pairedBatch) IsLarge() bool {
	var rows int64
	for _, s := range b.Scans {
		rows += s.Rows
	}
	return rows >= smallRows*int64(max(b.Plan.Threads, 1))
}

// OpenKey lists the parts of the key that are not proven equal.
func (b pairedBatch) OpenKey() []Key {
	return slices.DeleteFunc(slices.Clone(b.Plan.Key), func(key Key) bool { return b.IsSame(key.Chain[0]) })
}

// OpenCancelling lists the columns that rows cancel out by, except those that are proven equal.
func (b pairedBatch) OpenCancelling() (open []*Node) {
	compared := b.Plan.Row.Compared() // The others may be strict copies of these.
	for i, column := range b.Plan.Cancelling() {
		if !b.IsSame(compared[i]) {
			open = append(open, column)
		}
	}
	return open
}

func (p *Program) addPairs() {
	if p.Paired == nil {
		return
	}
	step := Step{Title: "comparing the rows"}
	for i, scans := range p.Paired.Batches {
		p.add(step, "paired_rows", pairedBatch{p.Plan, scans, i == 0})
	}
	for i, side := range bothSides {
		p.add(Step{Title: step.Title, Role: RoleSource, Side: side}, "source", p.Paired.Rest[i])
	}
	p.add(step, "unpaired_rows", p.Plan)
}
