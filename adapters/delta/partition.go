package delta

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// partitionOf turns a file's partition values into literals by column name, and into a label.
func (l *layout) partitionOf(values map[string]*string) (map[string]snapshot.Literal, string, error) {
	if len(l.partitions) == 0 {
		return nil, "", nil
	}
	literals := make(map[string]snapshot.Literal, len(l.partitions))
	labels := make([]string, len(l.partitions))
	for i, column := range l.partitions {
		text, ok := lookUp(values, physicalName(column))
		// Some writers leave a NULL out. With a value under another name, it is more likely that they misnamed it.
		if !ok && l.hasStrayValue(values) {
			return nil, "", fmt.Errorf("it has no value for the partition column %q, and has one for a column that is not a partition",
				column.Name)
		}
		if text == nil || *text == "" || *text == "__HIVE_DEFAULT_PARTITION__" && column.Type.Kind != schema.Text {
			literals[column.Name], labels[i] = nil, column.Name+"=NULL"
			continue
		}
		literal, ok := partitionLiteral(*text, column.Type)
		if !ok {
			return nil, "", fmt.Errorf("the value %q of the partition column %q is not a %s", *text, column.Name, column.Type)
		}
		literals[column.Name], labels[i] = &literal, column.Name+"="+*text
	}
	return literals, strings.Join(labels, "/"), nil
}

// lookUp finds a column's value. Delta's names match in any letter case.
func lookUp(values map[string]*string, name string) (*string, bool) {
	if value, ok := values[name]; ok {
		return value, true
	}
	for key, value := range values {
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return nil, false
}

func (l *layout) hasStrayValue(values map[string]*string) bool {
	for key := range values {
		if !slices.ContainsFunc(l.partitions, func(f schema.Field) bool { return strings.EqualFold(physicalName(f), key) }) {
			return true
		}
	}
	return false
}

// partitionLiteral gives each value one spelling, whichever writer spelled it.
func partitionLiteral(text string, t schema.Type) (string, bool) {
	switch t.Kind {
	case schema.Boolean:
		text = strings.ToLower(text)
		return text, text == "true" || text == "false"
	case schema.Integer, schema.Decimal:
		number, ok := parseNumber(text)
		if !ok {
			return "", false
		}
		digits, _ := number.FloatPrec()
		return number.FloatString(t.Scale), digits <= t.Scale
	case schema.Float:
		number, err := strconv.ParseFloat(text, t.Bits)
		// With all its digits, so that a FLOAT 0.1 is not taken for the DOUBLE 0.1 that it reads as once widened.
		return strings.TrimPrefix(strconv.FormatFloat(number, 'g', -1, 64), "+"), err == nil
	case schema.Date:
		instant, _, ok := parseInstant(text)
		return instant.Format(time.DateOnly), ok
	case schema.Timestamp:
		instant, _, ok := parseInstant(text)
		if t.Zoned {
			return instant.Format("2006-01-02 15:04:05.999999-07"), ok
		}
		return instant.Format("2006-01-02 15:04:05.999999"), ok
	case schema.Blob:
		return hex.EncodeToString([]byte(text)), true
	default:
		return text, true
	}
}

var decimalNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func parseNumber(text string) (*big.Rat, bool) {
	if !decimalNumber.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// parseInstant reads a date or a time as writers spell them, and returns it in UTC. With no zone, it is UTC already.
func parseInstant(text string) (instant time.Time, zoned, ok bool) {
	if instant, err := time.Parse("2006-1-2", text); err == nil {
		return instant, false, true
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, zone := range []string{"", "Z07:00", "Z07", "Z0700", "Z07:00:00"} {
		if instant, err := time.Parse("2006-1-2 15:04:05"+zone, text); err == nil {
			return instant.UTC(), zone != "", true
		}
	}
	return time.Time{}, false, false
}
