package many

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/nearest"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/internal/side"
	"github.com/lakediff/lakediff/internal/tablename"
)

// member is a table of one side.
type member struct {
	operand.Member
	// label is its name in a report, and short the one that it may also be paired by.
	label, short string
	taken        bool
}

// listed is the tables of one side. It is nil for a side with no set.
type listed struct {
	side    side.Side
	set     operand.Set
	members []*member
	// called has them by every name that a pair can give, in lower case.
	called map[string][]*member
}

func isGiven(s operand.Source) bool { return s.Kind != nil || s.Location != "" }

func list(ctx context.Context, host run.Host, of side.Side, source operand.Source) (*listed, error) {
	l := &listed{side: of, called: map[string][]*member{}}
	if !isGiven(source) {
		return l, nil
	}
	set, err := host.Tables(ctx, source)
	l.set = set
	for _, found := range set.Members {
		m := &member{Member: found, label: found.Name.String(), short: found.Name.String()}
		if set.InOneSchema {
			m.label = found.Name.Table
		}
		if set.InOneSchema || found.Name.InDefault {
			m.short = found.Name.Table
		}
		l.members = append(l.members, m)
		for _, name := range slices.Compact([]string{folded(found.Name.String()), folded(found.Name.Table)}) {
			l.called[name] = append(l.called[name], m)
		}
	}
	return l, of.Blame(err)
}

func folded(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// find is the table that a pair names, or nil.
func (l *listed) find(text string) (*member, error) {
	name := tablename.Unquoted(text)
	candidates := l.called[folded(name)]
	for _, fits := range []func(*member) bool{
		func(m *member) bool { return m.Name.Quoted() == text },
		func(m *member) bool { return m.Name.String() == name || m.short == name },
		func(m *member) bool {
			return folded(m.Name.String()) == folded(name) || folded(m.short) == folded(name)
		},
		func(*member) bool { return true },
	} {
		if found := slices.DeleteFunc(slices.Clone(candidates), func(m *member) bool { return !fits(m) }); len(found) == 1 {
			return found[0], nil
		}
	}
	if len(candidates) > 1 {
		return nil, l.side.Blame(errAmbiguous(text, candidates))
	}
	return nil, nil
}

func errAmbiguous(name string, candidates []*member) error {
	return fault.Errorf("%s could be %s or %s", name, candidates[0].Source, candidates[1].Source).
		Advise("compare the one that is meant by itself, or pair it in a configuration")
}

func (l *listed) free() []*member {
	return slices.DeleteFunc(slices.Clone(l.members), func(m *member) bool { return m.taken })
}

// shortenFor lets the tables of a database with one schema go by their own names, if those of the other side do.
func (l *listed) shortenFor(other *listed) {
	inAnother := func(m *member) bool { return m.Name.Schema != l.members[0].Name.Schema }
	hasSchema := func(m *member) bool { return m.label != m.Name.Table }
	if !slices.ContainsFunc(l.members, inAnother) && !slices.ContainsFunc(other.members, hasSchema) {
		for _, m := range l.members {
			m.short = m.Name.Table
		}
	}
}

// pairUp makes the explicit pairs, and then pairs the rest by name.
func pairUp(left, right *listed, opts Options) (tables []*Table, err error) {
	left.shortenFor(right)
	right.shortenFor(left)
	names := map[string]bool{}
	for _, pair := range opts.Pairs {
		if pair.Name == "" || names[pair.Name] {
			return nil, fmt.Errorf("each pair of tables needs a name of its own, and %q is not one", pair.Name)
		}
		names[pair.Name], tables = true, append(tables, explicit(pair, left, right))
	}
	if opts.Discover == nil {
		for _, t := range byTheirNames(left, right, opts.MatchNames) {
			// Two files can differ only in their endings.
			for first, n := t.Name, 2; names[t.Name]; n++ {
				t.Name = fmt.Sprintf("%s (%d)", first, n)
			}
			names[t.Name], tables = true, append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(folded(a.Name), folded(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return inLineageOrder(tables), nil
}

func explicit(pair Pair, left, right *listed) *Table {
	t := &Table{Pair: pair, Err: pair.Problem}
	if !isGiven(t.Left) && !isGiven(t.Right) && t.LeftName == "" && t.RightName == "" {
		t.LeftName, t.RightName = t.Name, t.Name
	}
	lookUp := func(in *listed, name string, source *operand.Source) {
		if isGiven(*source) {
			name = ""
			for _, m := range in.members {
				m.taken = m.taken || m.Source.String() == source.String()
			}
		}
		if name == "" {
			return
		}
		m, err := in.find(name)
		if t.Err = cmp.Or(t.Err, err); m != nil {
			*source, m.taken, t.names = m.Source, true, append(t.names, m.Name)
		}
	}
	lookUp(left, t.LeftName, &t.Left)
	lookUp(right, t.RightName, &t.Right)
	if t.Err == nil && !isGiven(t.Left) && !isGiven(t.Right) {
		t.Err = fmt.Errorf("neither side has the table %s", strings.Trim(strings.Join(slices.Compact([]string{t.LeftName, t.RightName}), ", "), ", "))
	}
	return t
}

// noteMissing tells of a name that a pair gives for this side alone and that is not there, since a misspelled one passes
// for a table that was added or removed.
func (l *listed) noteMissing(t *Table, name string, found operand.Source) []string {
	if t.Err != nil || name == "" || isGiven(found) || t.LeftName == t.RightName {
		return nil
	}
	var names []string
	for _, m := range l.members {
		names = append(names, m.short)
	}
	note := fmt.Sprintf("%s: the %s side has no table %s", t.Name, l.side, name)
	if closest := nearest.Name(name, names); closest != "" {
		note += "; the nearest is " + closest
	}
	return []string{note}
}

// byTheirNames tries ever looser spellings. A name that two tables of a side share is an error for all that have it.
func byTheirNames(left, right *listed, matchNames bool) (tables []*Table) {
	spellings := []func(*member) string{
		func(m *member) string { return m.label },
		func(m *member) string { return m.short },
		func(m *member) string { return m.Name.String() },
		func(m *member) string { return folded(m.label) },
		func(m *member) string { return folded(m.short) },
	}
	if matchNames {
		spellings = append(spellings,
			func(m *member) string { return schema.BareName(m.label) }, func(m *member) string { return schema.BareName(m.short) })
	}
	for _, spell := range spellings {
		groups := map[string]*[2][]*member{}
		var order []string
		for i, of := range []*listed{left, right} {
			for _, m := range of.free() {
				name := spell(m)
				if groups[name] == nil {
					groups[name], order = new([2][]*member), append(order, name)
				}
				groups[name][i] = append(groups[name][i], m)
			}
		}
		for _, name := range order {
			if group := groups[name]; len(group[0]) > 0 && len(group[1]) > 0 {
				tables = append(tables, tableOf(group[0], group[1]))
			}
		}
	}
	for _, m := range left.free() {
		tables = append(tables, tableOf([]*member{m}, nil))
	}
	for _, m := range right.free() {
		tables = append(tables, tableOf(nil, []*member{m}))
	}
	return tables
}

// tableOf goes by the name on the right, as a renamed column does.
func tableOf(left, right []*member) *Table {
	t := &Table{}
	for i, members := range [][]*member{left, right} {
		for _, m := range members {
			m.taken, t.Name, t.names = true, m.label, append(t.names, m.Name)
			*[]*operand.Source{&t.Left, &t.Right}[i] = m.Source
		}
		if len(members) > 1 {
			t.Err = side.Both[i].Blame(errAmbiguous(t.Name, members))
		}
	}
	return t
}

func (t *Table) isNamed(pattern tablename.Pattern) bool {
	return pattern.MatchString(t.Name) || slices.ContainsFunc(t.names, pattern.Matches)
}

// index finds tables by name. A configuration can name thousands, so one with no wildcard is looked up.
type index struct {
	tables []*Table
	called map[string][]*Table
}

func newIndex(tables []*Table) index {
	called := map[string][]*Table{}
	for _, t := range tables {
		names := []string{folded(t.Name)}
		for _, name := range t.names {
			names = append(names, folded(name.Table), folded(name.String()))
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			called[name] = append(called[name], t)
		}
	}
	return index{tables, called}
}

// named lists the tables that a pattern matches, of which there must be one.
func (x index) named(text string) ([]*Table, error) {
	tables, found := x.tables, x.called[folded(tablename.Unquoted(text))]
	// A whole name in quotes is that pair alone, though the table of another may be called so too.
	if i := slices.IndexFunc(found, func(t *Table) bool { return tablename.Exactly(t.Name) == text }); i >= 0 {
		return []*Table{found[i]}, nil
	}
	if tablename.IsPattern(text) {
		pattern := tablename.Compile(text)
		found = slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return !t.isNamed(pattern) })
	}
	if len(found) > 0 {
		return found, nil
	}
	var names []string
	for _, t := range tables {
		if names = append(names, t.Name); len(t.names) > 0 && !strings.Contains(text, ".") {
			names[len(names)-1] = t.names[len(t.names)-1].Table
		}
	}
	return nil, fmt.Errorf("no table matches %s; the nearest is %s", text, nearest.Name(text, names))
}

// choose leaves out the tables that no pattern matches, and those that one with a ! does.
func choose(tables []*Table, patterns []string) error {
	wanted, unwanted := map[*Table]bool{}, map[*Table]bool{}
	index := newIndex(tables)
	for _, pattern := range patterns {
		text, negated := strings.CutPrefix(pattern, "!")
		found, err := index.named(text)
		if err != nil && !negated {
			return fault.Errorf("%s: %w", option.Tables, err)
		}
		for _, t := range found {
			if negated {
				unwanted[t] = true
			} else {
				wanted[t] = true
			}
		}
	}
	for _, t := range tables {
		t.Skip = unwanted[t] || len(wanted) > 0 && !wanted[t] || len(wanted) == 0 && t.Skip
	}
	if len(patterns) > 0 && !slices.ContainsFunc(tables, func(t *Table) bool { return !t.Skip }) {
		return fault.Errorf("%s leaves no table to compare", option.Tables)
	}
	return nil
}
