package lakediff

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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
	case v.class == schema.ClassJSON && strings.ContainsFunc(v.text, isHighControl):
		return appendJSONEscaped(out, v.text)
	case v.class == schema.ClassJSON, v.class == schema.ClassNumber && isFinite(v.text):
		return append(out, v.text...)
	}
	return appendJSONString(out, v.text)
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

// isHighControl reports whether r is a control character that JSON allows unescaped, but that a terminal obeys.
func isHighControl(r rune) bool { return r >= 0x7f && r <= 0x9f }

func appendJSONEscaped(out []byte, json string) []byte {
	for _, r := range json {
		if isHighControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// appendJSONString is several times as fast as encoding/json, which counts over millions of cells.
func appendJSONString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ' || isHighControl(r):
			out = append(out, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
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
		out = r.Values[i].appendJSON(append(appendJSONString(out, column), ':'))
	}
	return append(out, '}')
}
