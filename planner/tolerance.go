package planner

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lakediff/lakediff/internal/schema"
)

// Tolerance is how far apart two values may be. They are equal if they are within any of its parts that is set.
type Tolerance struct {
	// Amount is absolute, and Share is relative to the larger magnitude.
	Amount, Share *big.Rat
	// Nanos is for dates and times.
	Nanos *big.Int

	// depth is the length of the path that it was given for.
	depth int
}

var toleranceSyntax = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?) ?(%|ns|us|µs|ms|s|m|min|h|d)?$`)

var timeUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
	"s": time.Second, "m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

func parseTolerance(text string) (Tolerance, error) {
	parts := toleranceSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		if span, err := time.ParseDuration(text); err == nil && span >= 0 {
			return Tolerance{Nanos: big.NewInt(span.Nanoseconds())}, nil
		}
		return Tolerance{}, errors.New("expected an amount that is not negative, such as 0.01, 0.5% or 2s")
	}
	amount, _ := new(big.Rat).SetString(parts[1])
	switch unit := parts[2]; unit {
	case "":
		return Tolerance{Amount: amount}, nil
	case "%":
		if amount.Num().BitLen() > 56 || amount.Denom().BitLen() > 56 {
			return Tolerance{}, errors.New("a percentage can have at most 16 digits")
		}
		return Tolerance{Share: amount.Quo(amount, big.NewRat(100, 1))}, nil
	default:
		amount.Mul(amount, big.NewRat(int64(timeUnits[unit]), 1))
		nanos := new(big.Int).Quo(amount.Num(), amount.Denom())
		if !nanos.IsInt64() {
			return Tolerance{}, errors.New("a time tolerance can be at most 292 years")
		}
		return Tolerance{Nanos: nanos}, nil
	}
}

// IsSet reports whether there is any tolerance.
func (t Tolerance) IsSet() bool { return t.Amount != nil || t.Share != nil || t.Nanos != nil }

// with lays a tolerance over one that is no more specific.
// An amount and a share for one path are both kept, and either suffices.
func (t Tolerance) with(over Tolerance) Tolerance {
	// Untyped text can hold both numbers and times.
	if over.Nanos != nil {
		t.Nanos = over.Nanos
		return t
	}
	if over.Nanos = t.Nanos; over.depth == t.depth && over.Amount == nil {
		over.Amount = t.Amount
	}
	if over.depth == t.depth && over.Share == nil {
		over.Share = t.Share
	}
	return over
}

// AmountAt is the largest decimal of the given scale that is within the amount.
// A difference of that scale is within the one exactly when it is within the other.
func (t Tolerance) AmountAt(scale int) string {
	ten := big.NewInt(10)
	unit := new(big.Int).Exp(ten, big.NewInt(int64(scale)), nil)
	units := new(big.Int).Mul(t.Amount.Num(), unit)
	units.Quo(units, t.Amount.Denom())
	if limit := new(big.Int).Exp(ten, big.NewInt(schema.MaxDigits), nil); units.Cmp(limit) >= 0 {
		units = limit.Sub(limit, big.NewInt(1))
	}
	return new(big.Rat).SetFrac(units, unit).FloatString(scale)
}

// Double spells an amount or a share as a floating-point literal.
func (Tolerance) Double(value *big.Rat) string {
	f, _ := value.Float64()
	return strconv.FormatFloat(f, 'e', -1, 64)
}
