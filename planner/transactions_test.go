package planner

import (
	"math"
	"math/big"
	"testing"

	"github.com/lakediff/lakediff/internal/snapshot"
)

// Parts whose edges are out of order would overlap, and so read some rows twice.
func TestPartsAreInOrder(t *testing.T) {
	for _, test := range []struct {
		low, high float64
		parts     int
	}{
		{1, 1000, 6}, {1, 2, 2}, {7, 7, 0}, {math.MinInt64, math.MaxInt64, 6}, {0, math.MaxUint64, 6},
		{math.MaxInt64 - 3, math.MaxInt64, 0}, {math.MaxInt64 - 2048, math.MaxInt64, 6},
	} {
		c := &Copy{ServerRows: &snapshot.ServerRows{
			Server: &snapshot.Attachment{StreamsApart: true}, Shared: true, Extent: &snapshot.Extent{Low: test.low, High: test.high, Parts: 6},
		}}
		if c.cutIntoParts(1); len(c.Parts) != test.parts {
			t.Errorf("%v: %d parts", test, len(c.Parts))
		}
		last, _ := big.NewFloat(test.low).Int(nil)
		for i := 1; i < len(c.Parts); i++ {
			edge, ok := new(big.Int).SetString(*c.Parts[i].From, 10)
			if !ok || edge.Cmp(last) < 0 || *c.Parts[i-1].To != *c.Parts[i].From {
				t.Fatalf("%v: part %d starts at %s, after %s", test, i, *c.Parts[i].From, last)
			}
			last = edge
		}
	}
}
