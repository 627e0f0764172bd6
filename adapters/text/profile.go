package text

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/schema"
)

// maxLayouts bounds the date layouts of one column. A cell in yet another layout counts as text.
const maxLayouts = 16

// choice is one of the two ways to read a number or a date, both, or neither.
type choice uint8

const (
	neither choice = iota
	first          // A decimal point, or the day first.
	second         // A decimal comma, or the month first.
	either
)

// votes counts cells by the ways in which they can be read.
type votes struct {
	// alike counts the cells that have one value whichever way is chosen, and by all the others.
	alike int64
	by    [4]int64
}

func (v *votes) seen() int64 { return v.alike + v.by[first] + v.by[second] + v.by[either] }

// shown returns the ways for which there is a cell that can be read in no other.
func (v *votes) shown() (ways choice) {
	for _, way := range []choice{first, second} {
		if v.by[way] > 0 {
			ways |= way
		}
	}
	return ways
}

// settle picks a way by the option, or else the column's own cells, or else the rest of the file.
// It also counts the cells that can be read in that way.
func (v *votes) settle(given, inFile choice) (way choice, readable int64, doubtful bool) {
	way = cmp.Or(given, v.shown(), inFile, either)
	if way == either {
		way, doubtful = first, v.by[either] > 0
		if v.by[second] > v.by[first] {
			way = second
		}
	}
	return way, v.alike + v.by[way] + v.by[either], doubtful
}

// profile is what the cells of one column look like. Empty cells are not counted.
type profile struct {
	yearFirst bool

	cells, booleans      int64
	integers, plainDates int64
	numbers, dates       votes
	// dressed says that some number has grouped digits or an unusual minus.
	dressed      bool
	padded       bool
	booleanWords map[string]bool
	// The most characters in a number: before its mark, and after it.
	whole, scale int
	// beyondDouble says that some number has more digits, or a larger exponent, than a double does.
	beyondDouble bool
	// floats says that some number has an exponent, or is not finite.
	floats bool
	// Some date has a time of day, an offset from UTC, or nanoseconds.
	clocks, offsets, nanos bool
	// layouts have %1 and %2 for a day and a month whose order is open.
	layouts []string
}

func (p *profile) add(cell []byte) {
	if len(cell) == 0 {
		return
	}
	p.cells++
	if cell[0] != ' ' && cell[len(cell)-1] != ' ' {
		p.classify(cell)
	} else if cell = bytes.Trim(cell, " "); len(cell) > 0 && p.classify(cell) {
		p.padded = true
	}
}

func (p *profile) classify(cell []byte) bool {
	if c := cell[0]; c|0x20 >= 'a' && c|0x20 <= 'z' || c == 0xd0 {
		return p.addWord(cell)
	}
	return p.addPlainNumber(cell) || p.addISODate(cell) || p.addNumber(cell) || p.addDate(cell)
}

func (p *profile) addWord(cell []byte) bool {
	if p.addBoolean(cell) {
		return true
	}
	if c := cell[0] | 0x20; (c == 'n' || c == 'i') && isOneOf(cell, nonFiniteWords) {
		p.floats = true
		p.numbers.alike++
		return true
	}
	return len(cell) >= len("May 1 2024") && p.addDate(cell)
}

func isOneOf(cell []byte, words []string) bool {
	for _, word := range words {
		if len(cell) == len(word) && (cell[0]|0x20 == word[0] || cell[0] >= 0x80) && strings.EqualFold(string(cell), word) {
			return true
		}
	}
	return false
}

// spell settles how each column of a file is read.
func spell(profiles []profile, label func(column int) string, options Options, separator byte) []schema.Spelling {
	var marks, orders choice
	for i := range profiles {
		// A column that is mostly text says nothing about the others.
		if p := &profiles[i]; 2*p.numbers.seen() > p.cells {
			marks |= p.numbers.shown()
		} else if 2*p.dates.seen() > p.cells {
			orders |= p.dates.shown()
		}
	}
	spellings := make([]schema.Spelling, len(profiles))
	for i := range profiles {
		p, mark := &profiles[i], marks
		// Spreadsheets that write 1.234 for a thousand and more separate fields with semicolons or tabs.
		if mark == neither && separator != ';' && separator != '\t' && !p.dressed {
			mark = first
		}
		spellings[i] = p.spelling(label(i), options, mark, orders)
	}
	return spellings
}

func (p *profile) spelling(column string, options Options, fileMark, fileOrder choice) schema.Spelling {
	mark, numbers, markInDoubt := p.numbers.settle(map[string]choice{".": first, ",": second}[options.DecimalMark], fileMark)
	order, dates, orderInDoubt := p.dates.settle(map[string]choice{"dmy": first, "mdy": second}[options.DateOrder],
		cmp.Or(fileOrder, p.usualOrder()))
	s := schema.Spelling{Padded: p.padded, EmptyIsNull: true, Booleans: p.booleanWords, Reading: p.reading(mark, order)}
	switch p.cells {
	case 0:
		s.Holds = schema.Null
	case numbers:
		s.Holds, s.Plain = schema.Decimal, p.integers == p.cells && !p.padded
	case dates:
		s.Holds, s.Plain = schema.Timestamp, p.plainDates == p.cells && !p.padded
	case p.booleans:
		s.Holds = schema.Boolean
	}
	if markInDoubt || orderInDoubt {
		s.Doubt = &schema.Doubt{}
		if markInDoubt {
			mark, s.Doubt.Numbers = either^mark, column+" has numbers that could have decimals or thousands, like 1.234 "+
				"and 1,234; pass --decimal point or --decimal comma, with left= or right= before the word for one side"
		}
		if orderInDoubt {
			order, s.Doubt.Dates = either^order, column+" has dates that could have the day or the month first; "+
				"pass --date-order dmy or --date-order mdy, with left= or right= before the order for one side"
		}
		s.Doubt.Reading = p.reading(mark, order)
	}
	return s
}

// valueType is the type that holds every value of a column, for a user's SQL to compute with.
func (p *profile) valueType(holds schema.Kind) schema.Type {
	switch {
	case holds == schema.Decimal:
		return p.numberType()
	case holds == schema.Timestamp && !p.clocks:
		return schema.Of(schema.Date)
	case holds == schema.Timestamp && (!p.offsets || !p.nanos):
		return schema.Type{Kind: schema.Timestamp, Zoned: p.offsets, Nanos: p.nanos}
	case holds == schema.Boolean:
		return schema.Of(schema.Boolean)
	}
	return schema.Of(schema.Text)
}

// usualOrder puts the day first in dates with points, which no locale writes the other way.
func (p *profile) usualOrder() choice {
	if slices.ContainsFunc(p.layouts, func(l string) bool { return strings.HasPrefix(l, "%1") && l[2] != '.' }) {
		return neither
	}
	return first
}

func (p *profile) reading(mark, order choice) schema.Reading {
	var r schema.Reading
	if mark == second && (p.dressed || p.numbers.seen() > p.numbers.alike) {
		r.DecimalMark = ","
	} else if p.dressed {
		r.DecimalMark = "."
	}
	one, two := "%d", "%m"
	if order == second {
		one, two = two, one
	}
	for _, layout := range p.layouts {
		r.DateLayouts = append(r.DateLayouts, strings.Replace(strings.Replace(layout, "%1", one, 1), "%2", two, 1))
	}
	// %Y would take a year of two digits for one in the first century, so %y is tried before it.
	slices.SortFunc(r.DateLayouts, func(a, b string) int {
		return cmp.Or(strings.Count(b, "%y")-strings.Count(a, "%y"), cmp.Compare(a, b))
	})
	return r
}

// describeSpellings lists the spellings of a file that are not the standard ones.
func describeSpellings(spellings []schema.Spelling) (found []string) {
	for _, s := range spellings {
		var what string
		switch {
		case s.Doubt != nil:
		case s.Holds == schema.Decimal && s.DecimalMark == ",":
			what = "decimal commas"
		case s.Holds == schema.Timestamp && len(s.DateLayouts) > 0:
			what = map[string]string{"%d": "day-first dates", "%m": "month-first dates"}[s.DateLayouts[0][:2]]
		}
		if what != "" && !slices.Contains(found, what) {
			found = append(found, what)
		}
	}
	return found
}
