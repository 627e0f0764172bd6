package text

import (
	"bytes"
	"strconv"

	"github.com/lakediff/lakediff/internal/schema"
)

// The spellings here are those that the SQL fragment standard_spelling rewrites.

var (
	nonFiniteWords = []string{"nan", "inf", "infinity"}
	// groupMarks can group digits whichever the decimal mark is: three kinds of space and two of apostrophe.
	groupMarks = []string{" ", "\u00a0", "\u202f", "'", "’"}
)

// What a double holds: any whole number of 15 digits, and no more digits than it takes to tell two doubles apart.
const (
	maxDoubleWhole, maxDoubleDigits = 15, 17
	minDoublePower, maxDoublePower  = -324, 308
)

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits counts the digits that text starts with.
func digits(text []byte) int {
	for i, c := range text {
		if !isDigit(c) {
			return i
		}
	}
	return len(text)
}

// addPlainNumber is the quick way for the usual numbers, such as 12 and -0.5.
func (p *profile) addPlainNumber(cell []byte) bool {
	rest := cell
	if rest[0] == '-' {
		rest = rest[1:]
	}
	whole := digits(rest)
	switch {
	case whole == 0 || rest[0] == '0' && len(cell) > 1 && (whole > 1 || len(rest) == 1):
		return false
	case whole == len(rest):
		p.integers++
		p.measure(rest, whole, 0)
		p.numbers.alike++
		return true
	}
	fraction := len(rest) - whole - 1
	if rest[whole] != '.' || fraction == 0 || digits(rest[whole+1:]) != fraction {
		return false
	}
	p.measure(rest, whole, fraction)
	if fraction == 3 && whole <= 3 && rest[0] != '0' {
		p.numbers.by[either]++
	} else {
		p.numbers.by[first]++
	}
	return true
}

func (p *profile) addNumber(cell []byte) bool {
	bare, oddSign := cutSign(cell)
	if !oddSign && isOneOf(bare, nonFiniteWords) {
		p.floats = true
		p.numbers.alike++
		return true
	}
	var fits choice
	withPoint, grouped := isNumber(bare, '.', ",")
	if withPoint {
		fits |= first
	}
	if withComma, _ := isNumber(bare, ',', "."); withComma {
		fits |= second
	}
	if fits == neither {
		return false
	}
	p.dressed = p.dressed || oddSign || grouped
	if exponent := bytes.IndexAny(bare, "eE"); exponent >= 0 {
		power, _ := strconv.Atoi(string(bare[exponent+1:])) // One that is too long comes back as the largest int.
		p.beyondDouble = p.beyondDouble || power > maxDoublePower || power < minDoublePower
		bare, p.floats = bare[:exponent], true
	}
	if mark := bytes.LastIndexAny(bare, ".,"); mark >= 0 {
		p.measure(bare, mark, len(bare)-mark-1)
		p.numbers.by[fits]++
	} else {
		p.measure(bare, len(bare), 0)
		p.numbers.alike++
	}
	return true
}

// measure notes how many characters a number has before and after its last point or comma.
func (p *profile) measure(number []byte, whole, scale int) {
	p.whole, p.scale = max(p.whole, whole), max(p.scale, scale)
	if whole+scale > maxDoubleDigits && !p.beyondDouble {
		significant := bytes.Trim(number, "0.,")
		p.beyondDouble = len(significant)-bytes.Count(significant, []byte("."))-bytes.Count(significant, []byte(",")) > maxDoubleDigits
	}
}

// numberType holds all the numbers of a column, or is text if no type does.
func (p *profile) numberType() schema.Type {
	const bigintDigits = 18
	// What was measured as a fraction can be a last group of three digits.
	switch precision := p.whole + 3 + p.scale; {
	case p.floats && !p.beyondDouble && p.whole <= maxDoubleWhole:
		return schema.Real(64)
	case p.floats || precision > schema.MaxDigits:
		return schema.Of(schema.Text)
	case p.scale == 0 && p.whole <= bigintDigits:
		return schema.Int(64)
	case precision <= bigintDigits:
		return schema.DecimalOf(bigintDigits, p.scale)
	}
	return schema.DecimalOf(schema.MaxDigits, p.scale)
}

// cutSign removes a minus. The odd ones are the typographer's −5, and the accountant's (5) and 5-.
// A plus stays, because it marks a telephone number more often than not.
func cutSign(cell []byte) (bare []byte, odd bool) {
	switch last := len(cell) - 1; {
	case cell[0] == '-':
		return cell[1:], false
	case cell[0] == '(' && cell[last] == ')':
		return cell[1:last], true
	case cell[last] == '-':
		return cell[:last], true
	}
	return bytes.CutPrefix(cell, []byte("−"))
}

// isNumber reports whether text with no sign is a number with this decimal mark. A code such as 007 is not.
func isNumber(text []byte, mark byte, groupMark string) (ok, grouped bool) {
	whole := digits(text)
	if whole > 1 && text[0] == '0' {
		return false, false
	}
	rest := text[whole:]
	if whole >= 1 && whole <= 3 && text[0] != '0' && len(rest) > 3 {
		rest = cutGroups(rest, groupMark)
		for i := 0; i < len(groupMarks) && len(rest) == len(text)-whole; i++ {
			rest = cutGroups(rest, groupMarks[i])
		}
		grouped = len(rest) < len(text)-whole
	}
	fraction := 0
	if len(rest) > 0 && rest[0] == mark {
		if fraction = digits(rest[1:]); fraction == 0 {
			return false, false
		}
		rest = rest[1+fraction:]
	}
	ok = whole+fraction > 0 && (len(rest) == 0 || !grouped && isExponent(rest))
	return ok, ok && grouped
}

// cutGroups removes groups of three digits. Commas can also set off pairs before the last three, as in India.
func cutGroups(text []byte, mark string) []byte {
	rest := text
	for pairs := false; len(rest) > len(mark) && string(rest[:len(mark)]) == mark; {
		switch n := digits(rest[len(mark):]); {
		case n == 3 && pairs:
			return rest[len(mark)+n:]
		case n == 3:
			rest = rest[len(mark)+n:]
			text = rest
		case n == 2 && mark == "," && (pairs || len(rest) == len(text)):
			rest, pairs = rest[len(mark)+n:], true
		default:
			return text
		}
	}
	return text
}

func isExponent(text []byte) bool {
	if text[0]|0x20 != 'e' {
		return false
	}
	if text = text[1:]; len(text) > 0 && (text[0] == '+' || text[0] == '-') {
		text = text[1:]
	}
	return len(text) >= 1 && len(text) <= 3 && digits(text) == len(text)
}
