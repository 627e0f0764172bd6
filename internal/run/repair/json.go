package repair

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/datum"
	"github.com/lakediff/lakediff/internal/schema"
)

// readJSON reads a document into any type. One that stands in for a server's array can be that array's own text.
func (c converter) readJSON(document json.RawMessage, to schema.Type, isArray bool) (value datum.Value, err error) {
	to, document = datum.Declared(to), json.RawMessage(strings.TrimSpace(string(document)))
	var text string
	isString := json.Unmarshal(document, &text) == nil
	from := schema.Type{Kind: schema.Text, Inferred: true}
	switch {
	case string(document) == "null" && to.Kind == schema.JSON && c.blursNulls:
		return value, errors.New("has an element that may be NULL or JSON's null, which cannot be told apart in a value that is compared as JSON")
	case string(document) == "null" && (to.Kind != schema.JSON || isArray):
		return value, nil
	case to.Kind == schema.JSON || to.Kind == schema.Text && !isString && !isArray:
		return c.scalar(string(document), from, to)
	case to.Kind == schema.List && isArray && isString && c.onServer:
		return datum.Value{Valid: true, Text: text}, nil
	case to.Kind == schema.List:
		return c.readArray(document, *to.Elem, isArray)
	case isArray && c.onServer && document[0] == '[':
		return c.readArray(document, to, isArray)
	case to.IsNested():
		return c.readObject(document, to)
	case !isString:
		text = string(document)
	}
	if isArray {
		from = schema.StandInFor(to)
	}
	return c.scalar(text, from, to)
}

func (c converter) readArray(document json.RawMessage, elem schema.Type, isArray bool) (value datum.Value, err error) {
	var items []json.RawMessage
	if json.Unmarshal(document, &items) != nil {
		return value, cannotHold(schema.ListOf(elem), string(document))
	}
	value = datum.Value{Valid: true, IsList: true, Items: make([]datum.Value, len(items))}
	for i := 0; i < len(items) && err == nil; i++ {
		value.Items[i], err = c.readJSON(items[i], elem, isArray)
	}
	return value, err
}

func (c converter) readObject(document json.RawMessage, to schema.Type) (datum.Value, error) {
	value := datum.Value{Valid: true}
	var members map[string]json.RawMessage
	if json.Unmarshal(document, &members) != nil {
		return value, cannotHold(to, string(document))
	}
	var errs []error
	add := func(item datum.Value, err error) { value.Items, errs = append(value.Items, item), append(errs, err) }
	for _, field := range to.Fields {
		member, found := members[field.Name]
		if delete(members, field.Name); !found {
			member = json.RawMessage("null")
		}
		add(c.readJSON(member, field.Type, false))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if to.Kind == schema.Map {
			add(c.scalar(name, schema.Of(schema.Text), *to.Key))
			add(c.readJSON(members[name], *to.Elem, false))
		} else if string(members[name]) != "null" {
			return value, cannotHold(to, string(document))
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return value, errs[i]
	}
	return value, nil
}
