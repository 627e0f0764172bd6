package text

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/lakediff/lakediff/internal/schema"
)

// doubleDigits is how many digits any number can have, and still be the shortest spelling of a double.
const doubleDigits = 15

// numberRange is what a type must hold to keep all the numbers at one place in a JSON file.
type numberRange struct {
	// whole and scale are the most digits before and after the point.
	whole, scale int
	// fractions says that some number is written with a point or an exponent.
	fractions             bool
	nonFinite             bool
	pastBigint, notDouble bool
	// rounded says that DuckDB's JSON parser would change some number.
	rounded bool
}

func (r *numberRange) add(n number) {
	isInteger := len(n.fraction)+len(n.exponent) == 0
	r.fractions = r.fractions || !isInteger
	if len(n.exponent) == 0 && len(n.whole)+len(n.fraction) <= doubleDigits {
		r.whole, r.scale = max(r.whole, len(n.whole)), max(r.scale, len(n.fraction))
		return
	}
	var buffer [48]byte
	significant, point := n.significant(buffer[:0])
	r.whole, r.scale = max(r.whole, point), max(r.scale, len(significant)-point)
	if isInteger && !r.pastBigint && len(n.whole) > 18 {
		_, err := strconv.ParseInt(string(n.text), 10, 64)
		r.pastBigint = err != nil
	}
	if r.rounded || isInteger && r.notDouble || isDouble(n, significant, point) {
		return
	}
	r.notDouble, r.rounded = true, !isInteger
}

// significant returns the digits with no zeros at either end, and where the point is, counted from the first of them.
func (n number) significant(buffer []byte) (digits []byte, point int) {
	all := append(append(buffer, n.whole...), n.fraction...)
	digits = bytes.TrimLeft(all, "0")
	if len(digits) == 0 {
		return nil, 0
	}
	var exponent int64
	if len(n.exponent) > 0 {
		exponent, _ = strconv.ParseInt(string(n.exponent), 10, 24) // Out of range, it is the nearest in range.
	}
	return bytes.TrimRight(digits, "0"), len(n.whole) - (len(all) - len(digits)) + int(exponent)
}

// isDouble reports whether a number is the shortest spelling of a double, so that it stands for no other number.
func isDouble(n number, significant []byte, point int) bool {
	if len(significant) <= doubleDigits && point > -300 && point < 300 {
		return true
	}
	value, err := strconv.ParseFloat(string(bytes.TrimPrefix(n.text, []byte("-"))), 64)
	var buffer [32]byte
	mantissa, _, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], value, 'e', -1, 64), []byte("e"))
	return err == nil && bytes.Equal(slices.DeleteFunc(mantissa, func(c byte) bool { return c == '.' }), significant)
}

// appendPlain writes the number with no exponent.
func (n number) appendPlain(out []byte) []byte {
	if len(n.exponent) == 0 {
		return append(out, n.text...)
	}
	if n.text[0] == '-' {
		out = append(out, '-')
	}
	digits, point := n.significant(nil)
	zeros := func(n int) []byte { return bytes.Repeat([]byte("0"), max(n, 0)) }
	digits, point = slices.Concat(zeros(1-point), digits, zeros(point+1-len(digits))), max(point, 1)
	return append(append(append(out, digits[:point]...), '.'), digits[point:]...)
}

func (r *numberRange) absorb(other numberRange) {
	*r = numberRange{
		whole: max(r.whole, other.whole), scale: max(r.scale, other.scale),
		fractions: r.fractions || other.fractions, nonFinite: r.nonFinite || other.nonFinite,
		pastBigint: r.pastBigint || other.pastBigint, notDouble: r.notDouble || other.notDouble,
		rounded: r.rounded || other.rounded,
	}
}

// exactType holds every number without loss. The last resort is JSON, which keeps the digits as text.
func (r numberRange) exactType() schema.Type {
	switch integers := !r.fractions && !r.nonFinite; {
	case integers && !r.pastBigint:
		return schema.Int(64)
	case integers && r.whole <= schema.MaxDigits:
		return schema.Int(128)
	case !integers && !r.notDouble:
		return schema.Real(64)
	case !r.nonFinite && r.whole+r.scale <= schema.MaxDigits:
		return schema.DecimalOf(r.whole+r.scale, r.scale)
	}
	return schema.Of(schema.JSON)
}
