package iceberg

import (
	"encoding/hex"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	iceberggo "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// partition is a spec with a value for each of its fields.
type partition struct {
	// key is equal for equal partitions, even if a source column was promoted in between.
	key    string
	fields []iceberggo.PartitionField
	values []any
	// global is set for an unpartitioned spec, whose equality deletes reach every partition.
	global bool
}

// partitions gives the files of a manifest that are in one partition the same value.
type partitions struct {
	spec   *iceberggo.PartitionSpec
	fields []iceberggo.PartitionField
	seen   map[string]*partition
}

func newPartitions(spec *iceberggo.PartitionSpec) partitions {
	p := partitions{spec: spec, seen: map[string]*partition{}}
	for _, field := range spec.Fields() {
		if _, dropped := field.Transform.(iceberggo.VoidTransform); !dropped {
			p.fields = append(p.fields, field)
		}
	}
	return p
}

func (p partitions) of(byFieldID map[int]any) (*partition, error) {
	key, values := strconv.Itoa(p.spec.ID()), make([]any, len(p.fields))
	for i, field := range p.fields {
		value, ok := byFieldID[field.FieldID]
		if !ok {
			return nil, fmt.Errorf("it has no value for the partition field %q", field.Name)
		}
		values[i] = value
		key += fmt.Sprintf("/%#v", plain(value))
	}
	if p.seen[key] == nil {
		p.seen[key] = &partition{key: key, fields: p.fields, values: values, global: len(p.fields) == 0}
	}
	return p.seen[key], nil
}

// plain reduces a partition value to nil, a bool, an int64, a float64, a string or a []byte.
func plain(value any) any {
	if decimal, ok := value.(iceberggo.DecimalLiteral); ok {
		return scaled(decimal.Val.BigInt(), decimal.Scale).FloatString(decimal.Scale)
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return v.Int()
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.Array: // Avro's fixed, of any length.
		bytes := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(bytes), v)
		return bytes
	}
	return value
}

func (p *partition) label() string {
	parts := make([]string, len(p.fields))
	for i, field := range p.fields {
		parts[i] = field.Name + "=" + field.Transform.ToHumanStrType(nil, p.values[i])
	}
	return strings.Join(parts, "/")
}

// identities lists the ids of the fields whose own values the partition holds.
func (p *partition) identities() (ids []int) {
	for _, field := range p.fields {
		if _, identity := field.Transform.(iceberggo.IdentityTransform); identity {
			ids = append(ids, field.SourceIDs[0])
		}
	}
	return ids
}

// columns returns the values that identity fields give to the columns of a schema.
func (p *partition) columns(s *tableSchema) (map[string]snapshot.Literal, error) {
	var values map[string]snapshot.Literal
	for i, field := range p.fields {
		_, identity := field.Transform.(iceberggo.IdentityTransform)
		source, inSchema := s.byID[field.SourceIDs[0]]
		if !identity || !inSchema {
			continue
		}
		if values == nil {
			values = map[string]snapshot.Literal{}
		}
		values[source.Name] = nil
		if p.values[i] != nil {
			text, ok := spell(p.values[i], source.Type)
			if !ok {
				return nil, fmt.Errorf("its partition value %v does not fit the %s column %q", p.values[i], source.Type, source.Name)
			}
			values[source.Name] = &text
		}
	}
	return values, nil
}

// spell writes a partition value as a snapshot.Literal. Writers need not annotate the Avro type,
// so it is the column that says what a number means.
func spell(value any, t schema.Type) (string, bool) {
	switch v := plain(value).(type) {
	case bool:
		return strconv.FormatBool(v), t.Kind == schema.Boolean
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64), t.Kind == schema.Float
	case string:
		return v, t.Kind == schema.Text || t.Kind == schema.Decimal || t.Kind == schema.UUID
	case []byte:
		switch t.Kind {
		case schema.UUID:
			id, err := uuid.FromBytes(v)
			return id.String(), err == nil
		case schema.Decimal:
			return scaled(twosComplement(v), t.Scale).FloatString(t.Scale), true
		}
		return hex.EncodeToString(v), t.Kind == schema.Blob
	case int64:
		_, isDate := value.(iceberggo.Date) // Its column can have been promoted to a timestamp.
		switch {
		case t.Kind == schema.Date || isDate:
			return time.Unix(v*secondsPerDay, 0).UTC().Format(time.DateOnly), t.IsInstant()
		case t.Kind == schema.Time:
			return time.UnixMicro(v).UTC().Format("15:04:05.999999"), true
		case t.Kind == schema.Timestamp:
			return spellTimestamp(v, t), true
		}
		return strconv.FormatInt(v, 10), t.Kind == schema.Integer
	}
	return "", false
}

func spellTimestamp(ticks int64, t schema.Type) string {
	instant := time.UnixMicro(ticks)
	if inNanos(t) {
		instant = time.Unix(0, ticks)
	}
	if t.Zoned {
		return instant.UTC().Format("2006-01-02T15:04:05.999999-07:00")
	}
	return instant.UTC().Format("2006-01-02T15:04:05.999999999")
}

// inNanos reports whether Iceberg counts a timestamp in nanoseconds, whatever it is read as.
func inNanos(t schema.Type) bool { return t.Nanos || t.Caveat == schema.ZonedNanos().Caveat }
