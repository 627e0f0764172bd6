package many

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/dbt"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/internal/tablename"
)

// UseProject makes the models of a dbt project the tables to compare. A pair that has a model's name stands in for it.
func (o *Options) UseProject(project *dbt.Project) {
	var models []*dbt.Model
	for _, m := range project.Models {
		if i := slices.IndexFunc(o.Pairs, func(p Pair) bool { return p.Name == m.Name }); i < 0 {
			models = append(models, m)
		} else {
			own := &o.Pairs[i]
			own.Key, own.Upstream, own.Edited, own.Problem = m.Key, m.Upstream, m.Edited, m.Err
		}
	}
	isChosen := slices.ContainsFunc(o.Tables, func(pattern string) bool { return !strings.HasPrefix(pattern, "!") })
	o.Discover = func(left, right operand.Set) ([]Pair, []string, error) {
		sides := [2]located{locate(project, side.Left, left), locate(project, side.Right, right)}
		if err := checkSides(project, sides); err != nil {
			return nil, nil, err
		}
		pairs, unchanged, outside := pairModels(models, sides, o.Pairs)
		notes := slices.Concat(sides[0].notes(), sides[1].notes())
		if unchanged > 0 && !isChosen {
			notes = append(notes, fmt.Sprintf("left out %d of %d models, which were not edited and are not downstream of an edit; "+
				"--tables '*' compares all", unchanged, len(project.Models)))
		}
		if len(outside) > 0 {
			notes = append(notes, fmt.Sprintf("left out %d of %d models, which neither operand takes in, such as %s",
				len(outside), len(project.Models), strings.Join(outside[:min(len(outside), 3)], ", ")))
		}
		return pairs, notes, nil
	}
}

// Group makes a pattern for an override that some models share. As with a wildcard, a column need only be in one of them.
func (o *Options) Group(models []string) string {
	if len(models) == 1 {
		return tablename.Exactly(models[0])
	}
	if o.groups == nil {
		o.groups = map[string][]string{}
	}
	pattern := fmt.Sprintf("the meta of %s and %d more", models[0], len(models)-1)
	o.groups[pattern] = models
	return pattern
}

// inGroup is named, for a pattern that can also be one of the groups.
func (x index) inGroup(pattern string, groups map[string][]string) (tables []*Table, err error) {
	if groups[pattern] == nil {
		return x.named(pattern)
	}
	for _, model := range groups[pattern] {
		found, err := x.named(tablename.Exactly(model))
		if err != nil {
			return nil, err
		}
		tables = append(tables, found...)
	}
	return tables, nil
}

// located is one side, and where a project's models are in it.
type located struct {
	side.Side
	set     operand.Set
	places  map[*dbt.Model]dbt.Place
	sources map[tablename.Name]operand.Source
}

func locate(project *dbt.Project, of side.Side, set operand.Set) located {
	listing := dbt.Listing{InOneSchema: set.InOneSchema}
	sources := map[tablename.Name]operand.Source{}
	for _, member := range set.Members {
		listing.Tables, sources[member.Name] = append(listing.Tables, member.Name), member.Source
	}
	return located{of, set, project.Locate(of, listing), sources}
}

// name is empty for a model that the side lacks.
func (l located) name(m *dbt.Model) string {
	if table := l.places[m].Table; table.Table != "" {
		return table.Quoted()
	}
	return ""
}

func (l located) isCalled(m *dbt.Model, name string) bool {
	return name != "" && tablename.Compile(name).Matches(l.places[m].Table)
}

// notes says which schemas were taken for those of the manifest, unless the user chose them.
func (l located) notes() []string {
	var schemas []string
	for _, place := range l.places {
		if place.Guessed && place.Table.Schema != "" && !l.set.InOneSchema {
			schemas = append(schemas, place.Table.Schema)
		}
	}
	if slices.Sort(schemas); schemas == nil {
		return nil
	}
	return []string{fmt.Sprintf("on the %s side, the models were found by their names in %s", l.Side, strings.Join(slices.Compact(schemas), ", "))}
}

// checkSides catches manifests that do not go with the operands, before that passes for a result.
func checkSides(project *dbt.Project, sides [2]located) error {
	if len(project.Models) == 0 {
		return errors.New("the dbt project has no models")
	}
	if len(sides[0].set.Members)+len(sides[1].set.Members) == 0 {
		return errNoTables
	}
	for _, l := range sides {
		if len(l.places) == 0 && len(l.set.Members) > 0 {
			return l.Blame(fault.Errorf("none of its tables, such as %s, is one that the manifest names", l.set.Members[0].Name).
				Advise("check which manifest %s gives for this side, and that dbt has built it", option.Manifest))
		}
	}
	compared := 0
	for m, left := range sides[0].places {
		if right, found := sides[1].places[m]; found && left.Err == nil && right.Err == nil {
			if compared++; sides[0].sources[left.Table].String() != sides[1].sources[right.Table].String() {
				return nil
			}
		}
	}
	if compared == 0 {
		return nil
	}
	return fault.Errorf("each model would be compared with itself").
		Advise("give each side its own manifest, or name each side's schema in its operand, as in 'analytics.*'")
}

// pairModels also tells of the models that it leaves out, for each reason.
func pairModels(models []*dbt.Model, sides [2]located, explicit []Pair) (pairs []Pair, unchanged int, outside []string) {
	isNarrowed := sides[0].set.IsPart || sides[1].set.IsPart
	for _, m := range models {
		pair := Pair{
			Name: m.Name, LeftName: sides[0].name(m), RightName: sides[1].name(m),
			Key: m.Key, Upstream: m.Upstream, Edited: m.Edited, Skip: !m.Affected,
			Problem: cmp.Or(m.Err, side.Left.Blame(sides[0].places[m].Err), side.Right.Blame(sides[1].places[m].Err)),
		}
		isNowhere := pair.Problem == nil && pair.LeftName == "" && pair.RightName == ""
		if isNowhere {
			pair.Problem = fault.Errorf("neither side has its table").Advise("build it with dbt, or leave it out with %s", option.Tables)
		}
		switch {
		case pair.Skip:
			unchanged++
		// A model that was renamed is in one of the user's pairs, and so is neither added nor removed.
		case pair.RightName == "" && slices.ContainsFunc(explicit, func(p Pair) bool { return sides[0].isCalled(m, p.LeftName) }),
			pair.LeftName == "" && slices.ContainsFunc(explicit, func(p Pair) bool { return sides[1].isCalled(m, p.RightName) }):
			pair.Skip = true
		case isNowhere && (isNarrowed || m.IsDeleted()):
			pair.Skip, outside = true, append(outside, m.Name)
		}
		pairs = append(pairs, pair)
	}
	return pairs, unchanged, outside
}
