package schema

// Spelling is what is known about the way that untyped text writes its values.
// The zero value is the standard spelling: a decimal point, no grouping, and ISO 8601.
type Spelling struct {
	// Holds is Decimal when every value is a number, Timestamp when every value is a date or a time on a date,
	// Boolean when every value is true or false, Null when there are no values, and empty otherwise.
	Holds Kind
	// Plain says that every value is a bare integer, or else that every value is a bare ISO date.
	// Two such texts are equal exactly when their values are.
	Plain bool
	// Padded says that some number, date or boolean has spaces around it.
	Padded bool
	// EmptyIsNull says that the reader gives NULL for the empty text.
	EmptyIsNull bool
	// Booleans has the words for true and false that are not English, in lower case.
	Booleans map[string]bool

	Reading
	// Doubt is set when the file does not show which of two readings it means.
	Doubt *Doubt
}

// Reading is one way to take the numbers and dates that are not in the standard spelling.
type Reading struct {
	// DecimalMark is "." or "," if some number has a decimal comma, grouped digits or an accountant's minus.
	DecimalMark string
	// DateLayouts are strptime formats, in the order to try them.
	DateLayouts []string
}

// Doubt is a second reading, which fits a column as well as the first.
type Doubt struct {
	Reading
	// Numbers and Dates are errors for a user, which name the column and the way out. One is empty if the two readings
	// agree on that kind of value.
	Numbers, Dates string
}

// Readings returns the two types, free of doubt, that untyped text with a Doubt can be.
func (t Type) Readings() []Type {
	first := *t.Spelling
	first.Doubt = nil
	second := first
	second.Reading = t.Spelling.Doubt.Reading
	return []Type{{Kind: Text, Spelling: &first}, {Kind: Text, Spelling: &second}}
}
