package planner

import (
	"fmt"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// checkFiles refuses for an extension what would be refused if the files were read directly. It would round their
// values or read them as NULL without a word.
func checkFiles(s *snapshot.Snapshot, wanted []schema.Field, pieces []Piece) error {
	undeleted := make([]Piece, len(pieces))
	for i, p := range pieces {
		undeleted[i].File = &snapshot.File{Path: p.Path, Written: p.Written, Partition: p.Partition}
	}
	_, err := groupFiles(s, wanted, undeleted)
	return err
}

// check refuses a file that does not hold what its table says it does. A folder's types come from its files, where a
// table's are declared and can be too narrow for them.
func (c *Conversion) check(declared bool) error {
	if c == nil {
		return nil
	}
	if c.Action == "cast" && (c.From.IsNested() || c.To.IsNested() || c.From.Kind == schema.Unreadable || declared && merges(c.From, c.To)) {
		return fmt.Errorf("the file has %s where the table has %s", c.From, c.To)
	}
	within := []*Conversion{c.Key, c.Elem}
	for _, f := range c.Fields {
		within = append(within, f.Conversion)
	}
	for _, inner := range within {
		if err := inner.check(declared); err != nil {
			return err
		}
	}
	return nil
}

// merges reports whether a cast can make two values one.
func merges(from, to schema.Type) bool {
	switch to.Kind {
	case schema.Integer, schema.Decimal:
		return from.Kind == schema.Float || from.Kind == schema.Text || from.Scale > to.Scale
	case schema.Float:
		return from.Kind == schema.Float && from.Bits > to.Bits || from.Kind == schema.Integer && from.Bits >= to.Bits ||
			from.Kind == schema.Decimal || from.Kind == schema.Text
	case schema.Boolean, schema.Date, schema.Time:
		return from.Kind != to.Kind
	default:
		return to.Kind == schema.Timestamp && from.Kind == schema.Text
	}
}
