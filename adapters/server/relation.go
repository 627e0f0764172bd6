package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/fieldpath"
	"github.com/lakediff/lakediff/internal/nearest"
)

// Relation is a table or a view.
type Relation struct {
	Schema, Name string
	// ID is its number in the catalog, if it has one.
	ID int64
	// PartOf is the ID of the table that it is a partition of, if any.
	PartOf int64
	// Bytes estimates its size, if it may be read in parts.
	Bytes int64
	// Visible says that the database takes its name alone to mean it.
	Visible bool
}

// String is the shortest name that an operand can have for it.
func (r Relation) String() string {
	if r.Visible {
		return fieldpath.QuoteName(r.Name)
	}
	return r.qualified()
}

func (r Relation) qualified() string {
	return fieldpath.QuoteName(r.Schema) + "." + fieldpath.QuoteName(r.Name)
}

// FindRelation finds what "[SCHEMA.]TABLE" names, in another letter case too where that is unambiguous.
// Its errors go on from the name of the database.
func FindRelation(relations []Relation, name string) (Relation, error) {
	spellings := []func(Relation) []string{
		func(r Relation) []string { return []string{r.qualified(), r.Schema + "." + r.Name, r.String()} },
		func(r Relation) []string { return []string{r.Name} },
	}
	same := func(a, b string) bool { return a == b }
	unquoted := func(a, b string) bool { return strings.ReplaceAll(a, `"`, "") == strings.ReplaceAll(b, `"`, "") }
	folded := func(a, b string) bool { return unquoted(strings.ToLower(a), strings.ToLower(b)) }
	for _, spell := range spellings {
		for _, equal := range []func(a, b string) bool{same, unquoted, folded} {
			found := slices.DeleteFunc(slices.Clone(relations), func(r Relation) bool {
				return !slices.ContainsFunc(spell(r), func(spelling string) bool { return equal(spelling, name) })
			})
			if len(found) == 1 {
				return found[0], nil
			} else if len(found) > 1 {
				return Relation{}, fault.Errorf("has several tables that %s could mean", name).
					Advise("write %s or %s", found[0].qualified(), found[1].qualified())
			}
		}
	}
	return Relation{}, notFound(relations, name)
}

func notFound(relations []Relation, name string) error {
	if len(relations) == 0 {
		return errors.New("has no tables that this user can see")
	}
	if name == "" {
		return fault.Errorf("is named with no table").Advise("add a slash and one, such as %s", relations[0])
	}
	names := make([]string, len(relations))
	for i, r := range relations {
		if names[i] = r.Name; strings.Contains(name, ".") {
			names[i] = r.qualified()
		}
	}
	closest := slices.Index(names, nearest.Name(name, names))
	return fmt.Errorf("has no table or view %s that this user can see; the nearest is %s", name, relations[closest])
}
