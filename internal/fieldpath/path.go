// Package fieldpath spells and parses the paths that name a column or a part of one, such as items[*].qty.
package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Step is one move into a nested value: to a named field, or to every element of a list or map.
type Step struct {
	Name  string
	Every bool
}

// Path leads from a row to a column, or into one.
type Path []Step

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// QuoteName double-quotes a name unless it is a plain identifier.
func QuoteName(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Field returns the path to a field of the value at p.
func (p Path) Field(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Every returns the path to the elements of the list or map at p.
func (p Path) Every() Path { return append(slices.Clip(p), Step{Every: true}) }

// String spells the path so that Parse reads it back.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Every:
			text.WriteString("[*]")
		case i > 0:
			text.WriteString("." + QuoteName(step.Name))
		default:
			text.WriteString(QuoteName(step.Name))
		}
	}
	return text.String()
}

// Parse reads a path as options spell it.
func Parse(text string) (Path, error) {
	var path Path
	rest := text
	for {
		name, after, err := cutName(rest)
		if err != nil {
			return nil, fmt.Errorf("%q is not a path: %w", text, err)
		}
		path, rest = append(path, Step{Name: name}), after
		for strings.HasPrefix(rest, "[*]") {
			path, rest = append(path, Step{Every: true}), rest[len("[*]"):]
		}
		switch {
		case rest == "":
			return path, nil
		case rest[0] == '[':
			return nil, fmt.Errorf("%q is not a path: an option applies to every element, so write [*]", text)
		case rest[0] != '.':
			return nil, fmt.Errorf("%q is not a path: expected . or [*] before %q", text, rest)
		}
		rest = rest[1:]
	}
}

func cutName(text string) (name, rest string, err error) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text, ".[")
		if end < 0 {
			end = len(text)
		}
		if end == 0 {
			return "", "", errors.New("a name is missing")
		}
		return text[:end], text[end:], nil
	}
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i:], `""`) {
			return strings.ReplaceAll(text[1:i], `""`, `"`), text[i+1:], nil
		}
		i++
	}
	return "", "", errors.New("a quote is not closed")
}

// Split cuts text at each separator that is outside double quotes.
func Split(text string, separator byte) []string {
	var parts []string
	quoted, start := false, 0
	for i := range len(text) {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case text[i] == separator && !quoted:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
