package lakediff

import (
	"slices"

	"github.com/lakediff/lakediff/internal/jsonout"
	"github.com/lakediff/lakediff/internal/schema"
)

// Value is one cell, rendered without loss. The zero Value is NULL.
type Value struct {
	text  string
	class schema.Class
}

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return v.class == "" }

// IsText reports whether the value is text, which a report should quote to tell '1' from 1 and 'NULL' from NULL.
func (v Value) IsText() bool { return v.class == schema.ClassText }

// String returns text as it is, times in ISO 8601, blobs in hexadecimal, nested values as JSON, and NULL as "NULL".
func (v Value) String() string {
	if v.IsNull() {
		return "NULL"
	}
	return v.text
}

// MarshalJSON writes decimals, times, blobs, NaN and the infinities as strings, so that no reader rounds them.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(out []byte) []byte {
	switch {
	case v.IsNull():
		return append(out, "null"...)
	case v.class == schema.ClassJSON:
		return jsonout.AppendRaw(out, v.text)
	case v.class == schema.ClassNumber && isFinite(v.text):
		return append(out, v.text...)
	}
	return jsonout.AppendString(out, v.text)
}

// apartFrom keeps the JSON value null from printing as the NULL that it changed from, or to.
func (v Value) apartFrom(other Value) Value {
	if other.IsNull() && v == (Value{"null", schema.ClassJSON}) {
		return Value{"JSON null", schema.ClassWord}
	}
	return v
}

func isFinite(number string) bool {
	return number != "NaN" && number != "Infinity" && number != "-Infinity"
}

// Row is a row, or a row's key. Rows of one result share their Columns, so do not change them.
type Row struct {
	Columns []string
	Values  []Value
}

// Get returns the value in the column of exactly this name.
func (r Row) Get(column string) (Value, bool) {
	if i := slices.Index(r.Columns, column); i >= 0 {
		return r.Values[i], true
	}
	return Value{}, false
}

// MarshalJSON writes an object with the columns in their order.
func (r Row) MarshalJSON() ([]byte, error) { return r.appendJSON(nil), nil }

func (r Row) appendJSON(out []byte) []byte {
	out = append(out, '{')
	for i, column := range r.Columns {
		if i > 0 {
			out = append(out, ',')
		}
		out = r.Values[i].appendJSON(append(jsonout.AppendString(out, column), ':'))
	}
	return append(out, '}')
}
