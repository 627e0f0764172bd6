package repair

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lakediff/lakediff/internal/datum"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/visible"
	"github.com/lakediff/lakediff/planner"
)

// literal makes what was fetched of either side a value of the left side's column, and spells it.
func (s *script) literal(c *column, from *reader, fetched any, old datum.Value) (datum.Value, string, error) {
	if text, ok := fetched.(string); ok && from.within != nil {
		var items []any
		if err := json.Unmarshal([]byte(text), &items); err != nil {
			return datum.Value{}, "", fmt.Errorf("reading column %s: %w", c, err)
		}
		fetched = items
	}
	value, err := from.read(fetched, old)
	if err != nil {
		return value, "", fault.Errorf("column %s %w", c, err).Advise("change the column first, or leave it out with %s", option.Exclude)
	}
	literal, ok := s.dialect.Literal(c.Type, value)
	if !ok {
		return value, "", fault.Errorf("%s cannot hold %s in column %s", s.dialect.Title, shown(fetched), c).
			Advise("leave the column out with %s", option.Exclude)
	}
	return value, literal, nil
}

// reader converts the values of one side at one place in a column. Its errors go on from the column's name.
type reader struct {
	converter
	node *planner.Node
	side planner.Side
	from schema.Type
	// as is how the values are carried, and within has the readers of a struct's fields, a list's elements, or a map's
	// keys and values. A field that this side lacks has none.
	as     string
	within []*reader
	// isArray says that a document is spelled as the stand-in for a server's array is.
	isArray bool
	// refusal is set if no value but NULL can be converted.
	refusal error
}

// converter holds what is the same throughout a value.
type converter struct {
	onServer, ignoresPadding bool
	// blursNulls says that if the value is carried as JSON, a NULL within it and JSON's own null are both spelled null.
	blursNulls bool
}

func (c *column) reader(from planner.Value) *reader {
	n := from.Node
	r := &reader{node: n, side: from.Side, from: from.Type(), as: from.CarriedAs()}
	r.isArray = r.from.Declared != nil || from.MeetsArrayOfJSON()
	r.converter = converter{onServer: c.Server != nil, ignoresPadding: c.Loose.Trim, blursNulls: r.from.IsNested() && !r.isArray}
	if r.from.UnitDiffers(n.Left.Type) || r.from.MeaningDiffers(n.Left.Type) {
		r.refusal = errors.New("has values that mean something else on the right, in another unit or system")
	} else if r.from.Caveat != "" {
		r.refusal = fmt.Errorf("is not read exactly: %s", r.from.Caveat)
	}
	parts := map[string][]*planner.Node{"list": {n.Elem}, "map": {n.Key, n.Elem}}[r.as]
	if r.as == "struct" {
		parts = n.Fields[:len(n.Left.Type.Fields)] // The left side's come first.
	}
	for _, part := range parts {
		var within *reader
		if part.On(from.Side) != nil {
			within = c.reader(from.Within(part, ""))
		}
		r.within = append(r.within, within)
	}
	return r
}

// read takes what the template "carried" gives. Old has the fields that only the left side has, which stay as they are.
func (r *reader) read(fetched any, old datum.Value) (value datum.Value, err error) {
	n := r.node
	text, _ := fetched.(string)
	items, _ := fetched.([]any)
	switch {
	case fetched == nil:
		return value, nil
	case r.refusal != nil:
		return value, r.refusal
	case r.as == "struct":
		return r.readStruct(items, old)
	case r.as == "list" || r.as == "map":
		if r.side == planner.Right && hasOwnFields(n.Elem, old.Items, n.Key != nil) {
			return value, errors.New("has fields within a list or a map that the right side lacks, and a repair would lose their values")
		}
		value = datum.Value{Valid: true, IsList: r.as == "list", Items: make([]datum.Value, len(items))}
		for i := 0; i < len(items) && err == nil; i++ {
			value.Items[i], err = r.within[i%len(r.within)].read(items[i], datum.Value{})
		}
		return value, err
	case r.as == "document" && strings.TrimSpace(text) == "null": // It is not the same as NULL.
		return r.scalar(text, schema.Of(schema.Text), n.Left.Type)
	case r.as == "document" || r.as == "json":
		return r.readJSON(json.RawMessage(text), n.Left.Type, r.isArray)
	case n.Method == planner.MethodNumber && hasDecimalComma(n.Left.Type) && !hasDecimalComma(r.from):
		text = strings.Replace(text, ".", ",", 1)
	}
	return r.scalar(text, r.from, n.Left.Type)
}

func hasDecimalComma(t schema.Type) bool { return t.IsUntyped() && t.Spelling.DecimalMark == "," }

func (r *reader) readStruct(items []any, old datum.Value) (value datum.Value, err error) {
	value = datum.Value{Valid: true, Items: make([]datum.Value, len(r.within))}
	copy(value.Items, old.Items)
	for i, field := range r.within {
		if field != nil && err == nil {
			value.Items[i], err = field.read(items[0], value.Items[i])
			items = items[1:]
		}
	}
	return value, err
}

// hasOwnFields reports whether some element has a value in a field that only the left side has.
func hasOwnFields(n *planner.Node, values []datum.Value, areEntries bool) bool {
	for i, value := range values {
		switch {
		case !value.Valid || areEntries && i%2 == 0:
		case n.Right == nil || n.Elem != nil && hasOwnFields(n.Elem, value.Items, n.Key != nil):
			return true
		case n.Fields != nil:
			for j := range value.Items {
				if hasOwnFields(n.Fields[j], value.Items[j:j+1], false) {
					return true
				}
			}
		}
	}
	return false
}

func (c converter) scalar(text string, from, to schema.Type) (datum.Value, error) {
	value, ok := datum.Target{Type: datum.Declared(to), OnServer: c.onServer, IgnoresPadding: c.ignoresPadding}.Convert(text, from)
	if !ok {
		return value, cannotHold(to, text)
	}
	return value, nil
}

func cannotHold(t schema.Type, value any) error {
	return fmt.Errorf("cannot hold %s exactly, as its type is %s%s", shown(value), t.AsDeclared(), datum.Declared(t).Limits)
}

// shown is a fetched value for an error.
func shown(fetched any) string {
	const longest = 60
	if fetched == nil {
		return "NULL"
	}
	text := []rune(fmt.Sprint(fetched))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return "'" + visible.Text(string(text)) + "'"
}
