package planner

import (
	"reflect"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fieldpath"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Naming lets one set of options serve for all the commits of a table, whatever its columns were called at the time.
type Naming struct {
	// Versions are those whose names the options may use. The first is the newest, and the first to have a name wins.
	Versions []*snapshot.Snapshot
	Binder   Binder

	// met has the schemas of the commits that have been compared under a mask, newest first.
	met []*snapshot.Snapshot
}

// Meet is told of each version that is compared, newest first. A column that has a masked name there stays masked in the
// commits before, whatever it was called in those.
func (n *Naming) Meet(version *snapshot.Snapshot, o Options) {
	isMet := func(other *snapshot.Snapshot) bool {
		return other.Version.Table == version.Version.Table && reflect.DeepEqual(other.Columns, version.Columns)
	}
	if len(o.Mask) > 0 && !slices.ContainsFunc(n.met, isMet) {
		outline := *version
		outline.Files = nil
		n.met = append(n.met, &outline)
	}
}

// maskedLater spells, as a version has them, the columns that had a masked name in some commit that has been met.
func (n Naming) maskedLater(version *snapshot.Snapshot, o Options) (paths []string) {
	for _, later := range n.met {
		g := Naming{Versions: []*snapshot.Snapshot{later}}.glossary(version, o)
		for _, text := range o.Mask {
			if t, _ := g.lookUp(text); t.here != nil {
				paths = append(paths, slices.Concat(t.here, t.inJSON).String())
			}
		}
	}
	return paths
}

// Translation is the options for one commit.
type Translation struct {
	Options Options
	// Void says that none of the chosen columns exists, so there is nothing to compare.
	Void  bool
	Notes []string
	// Renamed gives the newest name of each of the commit's columns that has another by then.
	Renamed map[string]string
}

// Translate spells the options with the names that two versions have, and leaves out what is about columns that they
// lack. A name that no version has is left for Align to refuse.
func (n Naming) Translate(sides snapshot.Pair, o Options) Translation {
	isNewest := func(s *snapshot.Snapshot) bool { return reflect.DeepEqual(s.Columns, n.Versions[0].Columns) }
	if len(n.Versions) == 1 && len(o.Rename) == 0 && isNewest(sides.Left) && isNewest(sides.Right) {
		return Translation{Options: o}
	}
	g := glossaries{n.glossary(sides.Left, o), n.glossary(sides.Right, o)}
	t := Translation{Options: o, Renamed: g.right.renamed()}
	to := &t.Options
	to.Rename = renamesBetween(sides.Left, sides.Right, o.Rename)
	for old, name := range o.Rename {
		if _, known := g.right.lookUp(name); !known {
			to.Rename[old] = name
		}
	}
	to.Columns, to.Exclude = each(o.Columns, g.onEither), each(o.Exclude, g.onEither)
	to.Tolerances, to.Unordered = each(o.Tolerances, g.tolerance), each(o.Unordered, g.unordered)
	if to.Key = each(o.Key, g.onBoth); len(to.Key) < len(o.Key) {
		to.Key, to.Tolerances = nil, nil
		t.Notes = append(t.Notes, "some commits are compared with no key, because they lack a column of "+strings.Join(o.Key, ","))
	}
	// What had a masked column's name before may well hold the same kind of values.
	to.Mask = slices.Concat(each(o.Mask, g.left.spell), each(o.Mask, g.right.spell), each(o.Mask, g.asWritten),
		n.maskedLater(sides.Left, o), n.maskedLater(sides.Right, o))
	to.Mask = slices.Compact(slices.Sorted(slices.Values(to.Mask)))
	g.translateSQL(to)
	isRespelled := to.Where != o.Where || to.leftWhere != "" || !slices.Equal(to.Set, o.Set)
	to.sqlMayTell = len(o.Mask) > 0 && (isRespelled || len(each(o.Mask, g.onBoth)) < len(o.Mask)) && n.mentionsMasked(o)

	t.Void = len(o.Columns) > 0 && len(to.Columns) == 0
	if len(o.Columns) > 0 && len(each(o.Columns, g.onBoth))+len(to.Key) == 0 {
		to.SchemaOnly = true
	}
	return t
}

// mentionsMasked reports whether the filter or an assignment reads or sets a masked column, under any name that it has had.
// It asks of the options as they were written, since a translation loses the name of a column that a version lacks.
func (n Naming) mentionsMasked(o Options) bool {
	written := o.Where
	for _, a := range o.Set {
		written += "\n" + a.SQL + "\n" + fieldpath.QuoteName(a.Column)
	}
	masks := slices.Clone(o.Mask)
	for _, version := range n.Versions {
		masks = slices.Concat(masks, each(o.Mask, n.glossary(version, o).spell))
	}
	mentioned := wordsOf(written)
	return unnamedColumns.MatchString(o.Where) || slices.ContainsFunc(masks, func(text string) bool {
		path, err := fieldpath.Parse(text)
		return err != nil || mentioned[strings.ToLower(text)] || mentioned[strings.ToLower(path[0].Name)]
	})
}

// each translates some options, and leaves out those that become empty.
func each(texts []string, translate func(string) string) (translated []string) {
	for _, text := range texts {
		if text = translate(text); text != "" {
			translated = append(translated, text)
		}
	}
	return translated
}

func rowOfSchema(s *snapshot.Snapshot) *Part {
	return (&Comparison{snapshots: map[Side]*snapshot.Snapshot{Left: s}}).rowOf(Left)
}

func treeOf(s *snapshot.Snapshot) *Node { return new(aligner).node(nil, nil, rowOfSchema(s)) }

// renamesBetween keeps the declared renames that happened between two versions.
func renamesBetween(earlier, later *snapshot.Snapshot, declared map[string]string) map[string]string {
	renames := map[string]string{}
	for old, name := range declared {
		_, invalid := new(aligner).readRenames(map[string]string{old: name}, rowOfSchema(earlier), rowOfSchema(later))
		if _, gone := treeOf(later).find(old); invalid == nil && gone != nil {
			renames[old] = name
		}
	}
	return renames
}

// glossary says what the columns of a naming are called in one version.
type glossary struct {
	Naming
	own *Node
	// For each version of the naming, names has its schema alone, and pairs has it as the right side of this version.
	names, pairs []*Node
}

func (n Naming) glossary(version *snapshot.Snapshot, o Options) *glossary {
	g := &glossary{Naming: n, own: treeOf(version)}
	for _, other := range n.Versions {
		a := &aligner{byID: version.Version.Table == other.Version.Table, matchNames: o.MatchNames}
		_, _ = a.readRenames(renamesBetween(version, other, o.Rename), rowOfSchema(version), rowOfSchema(other)) // Each has been tried.
		g.names, g.pairs = append(g.names, treeOf(other)), append(g.pairs, a.node(nil, rowOfSchema(version), rowOfSchema(other)))
	}
	return g
}

// term is what a name in an option stands for.
type term struct {
	target
	// here is the path in the glossary's version. It is nil if that has no such column or field.
	here fieldpath.Path
}

func (t term) isAsWritten() bool { return slices.Equal(t.here, t.node().Path) }

func (g *glossary) lookUp(text string) (t term, known bool) {
	for i, names := range g.names {
		var err error
		if t.target, err = names.find(text); err != nil {
			continue
		}
		at := g.pairs[i]
		for _, step := range t.node().Path {
			if at = at.below(step); at == nil || at.Left == nil {
				return t, true
			}
		}
		t.here = at.Left.path
		return t, true
	}
	return t, false
}

// below takes one step of a path on the right side, if there is anything there.
func (n *Node) below(step fieldpath.Step) *Node {
	if step.Every {
		return n.Elem
	}
	if i := slices.IndexFunc(n.Fields, func(f *Node) bool { return f.Right != nil && f.Right.Name == step.Name }); i >= 0 {
		return n.Fields[i]
	}
	return nil
}

// spell gives a path as the version has it, or nothing if it lacks it.
func (g *glossary) spell(text string) string {
	switch t, known := g.lookUp(text); {
	case !known || t.isAsWritten() && len(g.names) == 1:
		return text
	case t.here == nil:
		return ""
	default:
		return slices.Concat(t.here, t.inJSON).String()
	}
}

func (g *glossary) renamed() map[string]string {
	names := map[string]string{}
	for _, n := range g.pairs[0].Fields {
		if n.IsPaired() && n.Left.Name != n.Right.Name {
			names[n.Left.Name] = n.Right.Name
		}
	}
	return names
}

// glossaries are those of a commit's parent and of the commit. Each method translates one option, or returns nothing.
type glossaries struct{ left, right *glossary }

func (g glossaries) onEither(text string) string {
	if path := g.right.spell(text); path != "" {
		return path
	}
	return g.left.spell(text)
}

func (g glossaries) onBoth(text string) string {
	if g.left.spell(text) == "" {
		return ""
	}
	return g.right.spell(text)
}

func (g glossaries) asWritten(text string) string {
	for _, side := range []*glossary{g.left, g.right} {
		if _, err := side.own.find(text); err == nil {
			return text
		}
	}
	return ""
}

func (g glossaries) tolerance(text string) string {
	cut := strings.LastIndexByte(text, '=')
	if cut < 0 {
		return text
	}
	if path := g.onBoth(text[:cut]); path != "" {
		return path + text[cut:]
	}
	return ""
}

func (g glossaries) unordered(text string) string {
	parts := fieldpath.Split(text, '=')
	list, known := g.right.lookUp(parts[0])
	if _, isName := g.right.lookUp(text); isName || !known || len(parts) != 2 {
		return g.onBoth(text)
	}
	by := list.node().Path.Every().String() + "." + parts[1]
	field, known := g.right.lookUp(by)
	switch {
	case g.onBoth(parts[0]) == "":
		return ""
	case !known:
		return g.onBoth(parts[0]) + "=" + parts[1]
	case g.onBoth(by) == "":
		return g.onBoth(parts[0])
	}
	return g.onBoth(parts[0]) + "=" + field.here[len(list.here)+1:].String()
}

// ChangesChosenSchema reports whether a schema change concerns a column or field that the options choose.
// They must be given, since a comparison of schemas forgets them.
func (c *Comparison) ChangesChosenSchema(o Options) bool {
	startsWith := func(path, start fieldpath.Path) bool {
		return len(start) <= len(path) && slices.Equal(path[:len(start)], start)
	}
	return slices.ContainsFunc(c.SchemaChanges, func(change SchemaChange) bool {
		changed, _ := fieldpath.Parse(change.Path) // It was spelled from a path.
		covers := func(text string) bool {
			found, err := c.Row.find(text)
			return err == nil && found.inJSON == nil && startsWith(changed, found.node().Path)
		}
		isWithin := func(text string) bool {
			found, err := c.Row.find(text)
			return err == nil && startsWith(found.node().Path, changed)
		}
		isChosen := len(o.Columns) == 0 || slices.ContainsFunc(o.Columns, covers) || slices.ContainsFunc(o.Columns, isWithin)
		return isChosen && !slices.ContainsFunc(o.Exclude, covers)
	})
}
