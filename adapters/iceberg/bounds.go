package iceberg

import (
	"encoding/binary"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

const secondsPerDay = 24 * 60 * 60

// bounds returns a file's statistics for a column. Iceberg writers round a truncated text's upper bound up.
func (t *Table) bounds(e *entry, c column) (snapshot.Bounds, bool) {
	// An imported file can count milliseconds, and some importers copy its statistics as they are.
	// Its own values in a partition column are not the ones that are read.
	if t.meta.nameMapping != nil && (c.Type.Kind == schema.Timestamp || slices.Contains(e.partition.identities(), c.id)) {
		return snapshot.Bounds{}, false
	}
	lower, hasLower := e.LowerBoundValues()[c.id]
	upper, hasUpper := e.UpperBoundValues()[c.id]
	if !hasLower || !hasUpper {
		return snapshot.Bounds{}, false
	}
	nulls, counted := e.NullValueCounts()[c.id]
	b := snapshot.Bounds{NoNulls: counted && nulls == 0}
	if c.Type.Kind == schema.Text {
		b.Min.Text, b.Max.Text = string(lower), string(upper)
		return b, utf8.Valid(lower) && utf8.Valid(upper) && b.Min.Text <= b.Max.Text
	}
	b.Min.Number, b.Max.Number = boundNumber(lower, c.Type, -1), boundNumber(upper, c.Type, +1)
	return b, b.Min.Number != nil && b.Max.Number != nil && b.Min.Number.Cmp(b.Max.Number) <= 0
}

// boundNumber decodes a bound, or returns nil. What has to be rounded moves in the direction of outward.
func boundNumber(data []byte, t schema.Type, outward int64) *big.Rat {
	if t.Kind == schema.Decimal && len(data) > 0 {
		return scaled(twosComplement(data), t.Scale)
	}
	if t.Kind != schema.Integer && !t.IsInstant() {
		return nil
	}
	// Promotion does not rewrite bounds, so their length tells the type that they were written as.
	switch len(data) {
	case 4:
		n := big.NewRat(int64(int32(binary.LittleEndian.Uint32(data))), 1)
		if t.IsInstant() {
			n.Mul(n, big.NewRat(secondsPerDay*1e6, 1))
		}
		return n
	case 8:
		n := int64(binary.LittleEndian.Uint64(data))
		if t.Kind == schema.Date {
			return nil
		}
		if inNanos(t) {
			n = n/1000 + outward
		}
		return big.NewRat(n, 1)
	}
	return nil
}

func twosComplement(bigEndian []byte) *big.Int {
	n := new(big.Int).SetBytes(bigEndian)
	if len(bigEndian) > 0 && bigEndian[0]&0x80 != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
	}
	return n
}

func scaled(unscaled *big.Int, scale int) *big.Rat {
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
}

// disjoint reports whether no value, NULL included, can be within both bounds.
func disjoint(a, b snapshot.Bounds) bool {
	return (a.NoNulls || b.NoNulls) && (below(a.Max, b.Min) || below(b.Max, a.Min))
}

func below(a, b snapshot.Bound) bool {
	switch {
	case a.Number == nil:
		return a.Text < b.Text
	case a.Number.IsInt() && b.Number.IsInt(): // Cmp allocates.
		return a.Number.Num().Cmp(b.Number.Num()) < 0
	}
	return a.Number.Cmp(b.Number) < 0
}
