package planner

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/lakediff/lakediff/internal/snapshot"
)

// Scan says which files a comparison reads. Rows that both sides share cannot differ, so they are not compared.
type Scan struct {
	// Left and Right are what can differ.
	Left, Right []Piece
	// Consulted are shared rows that are still needed: for their keys, or because only reading them can count them.
	// Skipped are the other shared rows. Both are files of the right side.
	Consulted, Skipped []Piece
}

// Piece is some of the rows of a file.
type Piece struct {
	*snapshot.File
	// Within, if set, limits the piece to these rows. None of Except are in it.
	Within *snapshot.Positions
	Except []*snapshot.Positions
}

func wholeFile(f *snapshot.File) Piece {
	return Piece{File: f, Except: present(f.Deleted)}
}

func present(positions ...*snapshot.Positions) []*snapshot.Positions {
	return slices.DeleteFunc(positions, func(p *snapshot.Positions) bool { return p == nil })
}

// FullScan reads every file of both sides.
func (c *Comparison) FullScan() *Scan { return c.ScanExcept(nil) }

// CanSkip reports whether the rows of a file that both sides share are sure to compare equal.
// They are not if the two schemas take what is compared from different places in the file.
func (c *Comparison) CanSkip() bool {
	left, right := c.Snapshot(Left), c.Snapshot(Right)
	if left.Format != right.Format || len(left.Files) == 0 || len(right.Files) == 0 || c.Options.SchemaOnly {
		return false
	}
	if left.Table != nil && left.Table.FindByID != right.Table.FindByID {
		return false
	}
	if c.Options.Where != "" && !reflect.DeepEqual(left.Columns, right.Columns) {
		return false
	}
	return c.Row.readsAlike(left.Table != nil)
}

func (n *Node) readsAlike(inTable bool) bool {
	if n.skipped || !n.IsPaired() {
		return true
	}
	left, right := n.Left, n.Right
	samePlace := left.Name == right.Name && left.Type.IsUntyped() == right.Type.IsUntyped()
	if inTable {
		samePlace = left.Identity() == right.Identity() && slices.Equal(left.StoredAs, right.StoredAs) &&
			reflect.DeepEqual(left.Default, right.Default)
	}
	if n.Shape() == Scalar || n.Shape() == JSON {
		// A table widens a type only in ways that keep its values.
		widened := inTable && n.Shape() == Scalar && n.Method != MethodPrinted && !n.HasText()
		return samePlace && (widened || left.Type.String() == right.Type.String())
	}
	return samePlace && (n.Key == nil || n.Key.readsAlike(inTable)) &&
		!slices.ContainsFunc(n.children(), func(child *Node) bool { return !child.readsAlike(inTable) })
}

// SamePaths pairs the files that two versions of a table have in common, as ScanExcept takes them.
func (c *Comparison) SamePaths() map[int]int {
	onRight := map[string]int{}
	for j, f := range c.Snapshot(Right).Files {
		onRight[f.Path] = j
	}
	twins := map[int]int{}
	for i, f := range c.Snapshot(Left).Files {
		if j, ok := onRight[f.Path]; ok {
			twins[i] = j
			delete(onRight, f.Path)
		}
	}
	return twins
}

// ScanExcept reads only what can differ. Twins maps the index of a left file to that of a right one with the same
// bytes. It must be empty unless CanSkip.
func (c *Comparison) ScanExcept(twins map[int]int) *Scan {
	left, right := c.Snapshot(Left).Files, c.Snapshot(Right).Files
	scan := &Scan{}
	var shared []Piece
	paired := make([]bool, len(right))
	for i := range left {
		l := &left[i]
		j, ok := twins[i]
		if !ok || !c.samePartition(l, &right[j]) || !sameEqualityDeletes(l, &right[j]) {
			scan.Left = append(scan.Left, wholeFile(l))
			continue
		}
		r := &right[j]
		paired[j] = true
		if positionsID(l) == positionsID(r) {
			shared = append(shared, wholeFile(r))
			continue
		}
		// Only the deletes changed, so only the rows that one side has deleted can differ.
		shared = append(shared, Piece{File: r, Except: present(l.Deleted, r.Deleted)})
		if r.Deleted != nil {
			scan.Left = append(scan.Left, Piece{File: l, Within: r.Deleted, Except: present(l.Deleted)})
		}
		if l.Deleted != nil {
			scan.Right = append(scan.Right, Piece{File: r, Within: l.Deleted, Except: present(r.Deleted)})
		}
	}
	for j := range right {
		if !paired[j] {
			scan.Right = append(scan.Right, wholeFile(&right[j]))
		}
	}

	mayRepeatKey := c.keyOverlap(scan)
	for _, piece := range shared {
		if mayRepeatKey(piece.File) || c.Options.Where != "" || piece.Rows == snapshot.Unknown || piece.EqualityDeletes != nil {
			scan.Consulted = append(scan.Consulted, piece)
		} else {
			scan.Skipped = append(scan.Skipped, piece)
		}
	}
	return scan
}

func positionsID(f *snapshot.File) string {
	if f.Deleted == nil {
		return ""
	}
	return "." + f.Deleted.ID
}

func (c *Comparison) samePartition(left, right *snapshot.File) bool {
	if len(left.Partition) == 0 && len(right.Partition) == 0 {
		return true
	}
	// A column that was renamed has its value under another name on each side.
	return !slices.ContainsFunc(c.Row.Fields, func(n *Node) bool {
		if !n.IsPaired() {
			return false
		}
		l, onLeft := left.Partition[n.Left.Name]
		r, onRight := right.Partition[n.Right.Name]
		return onLeft != onRight || !reflect.DeepEqual(l, r)
	})
}

func sameEqualityDeletes(left, right *snapshot.File) bool {
	return slices.EqualFunc(left.EqualityDeletes, right.EqualityDeletes,
		func(l, r *snapshot.EqualityDelete) bool { return l.Path == r.Path })
}

// Shares reports whether the sides have any rows in common that are not compared.
func (s *Scan) Shares() bool { return len(s.Consulted)+len(s.Skipped) > 0 }

// Of returns what can differ on one side.
func (s *Scan) Of(side Side) []Piece {
	if side == Left {
		return s.Left
	}
	return s.Right
}

// Positions lists the deletes of the pieces that must be loaded before they can be read.
func Positions(pieces []Piece) []*snapshot.Positions {
	needed := map[*snapshot.Positions]bool{}
	for _, piece := range pieces {
		for _, p := range present(append(slices.Clone(piece.Except), piece.Within)...) {
			needed[p] = true
		}
	}
	return slices.SortedFunc(maps.Keys(needed), func(a, b *snapshot.Positions) int { return cmp.Compare(a.ID, b.ID) })
}

// Uncounted lists the skipped pieces whose deletes must be loaded to count their rows.
func (s *Scan) Uncounted() []Piece {
	return slices.DeleteFunc(slices.Clone(s.Skipped), func(p Piece) bool { return p.countsItself() })
}

func (p Piece) countsItself() bool {
	return len(p.Except) == 0 || len(p.Except) == 1 && p.Except[0].Count != snapshot.Unknown
}

// SkippedRows counts the rows that are not read at all.
func (s *Scan) SkippedRows() int64 {
	var rows int64
	for _, p := range s.Skipped {
		switch {
		case !p.countsItself():
			rows += p.Rows - int64(p.excepted().Rank(uint64(max(p.Rows, 1)-1)))
		case len(p.Except) == 1:
			rows += p.Rows - p.Except[0].Count
		default:
			rows += p.Rows
		}
	}
	return rows
}

func (p Piece) excepted() *roaring64.Bitmap {
	all := roaring64.New()
	for _, positions := range p.Except {
		all.Or(positions.Rows)
	}
	return all
}

// DropEmpty removes the pieces that turn out to have no rows, once their deletes are loaded.
func (s *Scan) DropEmpty() {
	empty := func(p Piece) bool { return p.Within != nil && roaring64.AndNot(p.Within.Rows, p.excepted()).IsEmpty() }
	s.Left, s.Right = slices.DeleteFunc(s.Left, empty), slices.DeleteFunc(s.Right, empty)
}
