package delta

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// recordCount returns the number of rows in a file's statistics, or snapshot.Unknown.
func recordCount(stats string) int64 {
	// Writers put the count first, which saves parsing the bounds of every column of every file.
	if rest, ok := strings.CutPrefix(stats, `{"numRecords":`); ok {
		digits, _, _ := strings.Cut(rest, ",")
		if count, err := strconv.ParseUint(digits, 10, 63); err == nil {
			return int64(count)
		}
	}
	parsed := struct{ NumRecords int64 }{snapshot.Unknown}
	if json.Unmarshal([]byte(stats), &parsed) != nil {
		return snapshot.Unknown
	}
	return max(parsed.NumRecords, snapshot.Unknown)
}

// bounds encloses the values of a column in one file.
func (l *layout) bounds(name, stats string, partition map[string]snapshot.Literal) (snapshot.Bounds, bool) {
	i := slices.IndexFunc(l.columns, func(f schema.Field) bool { return f.Name == name })
	if i < 0 {
		return snapshot.Bounds{}, false
	}
	column := l.columns[i]
	if value, ok := partition[name]; ok {
		if value == nil {
			return snapshot.Bounds{}, false
		}
		bound, ok := exactBound(*value, column.Type)
		return snapshot.Bounds{Min: bound, Max: bound, NoNulls: true}, ok
	}

	var parsed struct{ MinValues, MaxValues, NullCount map[string]json.RawMessage }
	if json.Unmarshal([]byte(stats), &parsed) != nil {
		return snapshot.Bounds{}, false
	}
	key := physicalName(column)
	low, hasLow := safeBound(parsed.MinValues[key], column.Type, -1)
	high, hasHigh := safeBound(parsed.MaxValues[key], column.Type, +1)
	if !hasLow || !hasHigh || low.Text > high.Text || low.Number != nil && low.Number.Cmp(high.Number) > 0 {
		return snapshot.Bounds{}, false
	}
	return snapshot.Bounds{Min: low, Max: high, NoNulls: string(parsed.NullCount[key]) == "0"}, true
}

func exactBound(text string, t schema.Type) (snapshot.Bound, bool) {
	switch t.Kind {
	case schema.Text:
		return snapshot.Bound{Text: text}, true
	case schema.Integer, schema.Decimal:
		number, ok := parseNumber(text)
		return snapshot.Bound{Number: number}, ok
	case schema.Date, schema.Timestamp:
		instant, _, ok := parseInstant(text)
		return snapshot.Bound{Number: big.NewRat(instant.UnixMicro(), 1)}, ok
	default:
		return snapshot.Bound{}, false
	}
}

// safeBound reads a minimum (outward is -1) or a maximum (+1), and moves it outward by all that a writer can have lost.
func safeBound(raw json.RawMessage, t schema.Type, outward int64) (snapshot.Bound, bool) {
	text := string(raw)
	if quoted := strings.HasPrefix(text, `"`); quoted && json.Unmarshal(raw, &text) != nil || !quoted && t.Kind == schema.Text {
		return snapshot.Bound{}, false
	}
	bound, ok := exactBound(text, t)
	if !ok {
		return bound, false
	}
	switch {
	case t.Kind == schema.Text:
		// Text is cut to a prefix of any length. U+FFFD is half a character, or Spark's old mark for the cut.
		bound.Text, _, _ = strings.Cut(text, string(unicode.ReplacementChar))
		if outward > 0 {
			bound.Text += string(unicode.MaxRune)
		}
	case t.Kind == schema.Timestamp:
		instant, zoned, _ := parseInstant(text)
		if t.Zoned && !zoned {
			return bound, false
		}
		slack := time.Millisecond
		if instant.Year() <= lastYearOfOddZones {
			slack = time.Minute
		}
		bound.Number.Add(bound.Number, big.NewRat(outward*slack.Microseconds(), 1))
	case t.Kind == schema.Decimal, t.Kind == schema.Integer && strings.ContainsAny(text, ".eE"):
		// Some writers pass these through a double.
		slack := new(big.Rat).Abs(bound.Number)
		bound.Number.Add(bound.Number, slack.Mul(slack, big.NewRat(outward, 1<<48)))
	}
	return bound, true
}

// lastYearOfOddZones is when the last UTC offset with seconds in it ended. Spark's statistics drop those seconds.
const lastYearOfOddZones = 1972
