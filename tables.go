package lakediff

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/lakediff/lakediff/internal/dbt"
	"github.com/lakediff/lakediff/internal/jsonout"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/redact"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/run/many"
	"github.com/lakediff/lakediff/sql"
)

// TablesOptions says which tables of two sets to compare, and how.
type TablesOptions struct {
	// Options are for every table. One that names a column applies to the tables that have it, and it is an error if
	// none does. Accept also takes "table:added" and "table:removed". Progress counts tables.
	Options

	// Tables chooses among the tables by their names, in which * stands for any text. A leading ! leaves tables out.
	Tables []string
	// Pairs are made first, and the other tables then pair up by name.
	Pairs []TablePair
	// LeftManifest and RightManifest are the paths of dbt's manifest.json for each side. With either, the tables are the
	// project's models, with their keys, their lineage and the options in their meta.lakediff. With both, they are only
	// the edited models and those downstream, unless Tables chooses others.
	LeftManifest, RightManifest string
	// Overrides give some tables options of their own, such as a key. They are applied in order.
	Overrides []TableOverride
	// Export names a folder, which gets a folder for each table that is compared, as [Result.Export] writes it.
	// On DuckDB, none of them is in place until every table has been tried.
	Export string
}

// TablePair names two tables to compare that would not pair up by their names.
type TablePair struct {
	// Name is what the report calls the pair. If no side is given, it is also looked up in both sets.
	Name string
	// LeftName and RightName are looked up in the sets, as "[SCHEMA.]TABLE". A table on one side only is added or removed.
	LeftName, RightName string
	// Left and Right are sources from anywhere, in place of those names.
	Left, Right Source
}

// TableOverride gives some tables options of their own.
type TableOverride struct {
	// Tables is a name or a pattern, which must match a table. A column that Apply names must be in one that it matches.
	Tables string
	// Apply changes the options for one table, and perhaps the settings of its sources. It cannot change the engine.
	Apply func(left, right *Source, opts *Options) error
}

// TablesResult is the outcome of comparing two sets of tables.
type TablesResult struct {
	// Left and Right are the operands, or empty where there were only pairs.
	Left, Right string
	// Tables are in the order of their names, except that each comes after those that it is built from.
	Tables []TableResult
	// LeftOut counts the tables that were not chosen.
	LeftOut int
	// Notes are about the whole run. Each table's result has its own.
	Notes []string
	// Started and Duration say when the comparison ran.
	Started  time.Time
	Duration time.Duration

	session session
}

// TableResult is the outcome for one table.
type TableResult struct {
	// Name is the pair's, the dbt model's, or else the one that the table has in the sets.
	Name string
	// Left and Right are its operands. One is empty for a table that was added or removed.
	Left, Right string
	Status      TableStatus
	// Passed is set if it is the same, or if its differences, its addition or its removal are accepted.
	Passed bool
	// Err is set for [TableError].
	Err error
	// Result is set for a table that was compared. Its rows can be read until the whole result is closed.
	Result *Result
	// Upstream names the tables in the result that this one is built from, as dbt's manifest tells.
	Upstream []string
	// Origin is set for a table that differs, if the lineage tells.
	Origin ChangeOrigin
}

// TableStatus says what became of a table. Later releases may add statuses.
type TableStatus string

// The statuses.
const (
	// TableSame is for a table with no difference at all.
	TableSame TableStatus = "same"
	// TableAccepted is for a table whose differences are all accepted.
	TableAccepted TableStatus = "accepted"
	// TableDifferent is for a table with differences that are not accepted.
	TableDifferent TableStatus = "different"
	// TableAdded is for a table that only the right side has.
	TableAdded TableStatus = "added"
	// TableRemoved is for a table that only the left side has.
	TableRemoved TableStatus = "removed"
	// TableError is for a table that could not be compared.
	TableError TableStatus = "error"
)

// ChangeOrigin says where a table's differences come from.
type ChangeOrigin string

// The origins.
const (
	// ChangeStarts is for a table that was edited, or that is built only from tables that are the same.
	ChangeStarts ChangeOrigin = "starts"
	// ChangeInherited is for one that was not edited, and is built from a table that differs.
	ChangeInherited ChangeOrigin = "inherited"
)

// DiffTables compares two sets of tables, several at a time in one engine. A set is an [Operand] that names a database
// with no table, a table's name with a * in it, or "tables:FOLDER". Both may be the zero Source if there are pairs.
//
// A table that cannot be compared has its error in the result, and does not stop the rest. Close the result.
func DiffTables(ctx context.Context, left, right Source, opts TablesOptions) (_ *TablesResult, err error) {
	defer hideCredentials(&err)
	started := time.Now()
	host, inner, err := opts.open(ctx, Options.forRun)
	if err != nil {
		return nil, err
	}
	outcome, err := many.Diff(ctx, host, left.source, right.source, inner)
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	r := &TablesResult{
		Left: redact.Text(left.String()), Right: redact.Text(right.String()), LeftOut: outcome.LeftOut, Notes: outcome.Notes,
		Started: started, Duration: time.Since(started), session: session{host},
	}
	for _, t := range outcome.Tables {
		table := TableResult{
			Name: t.Name, Left: redact.Text(t.Left.String()), Right: redact.Text(t.Right.String()), Status: TableStatus(t.Status),
			Passed: t.Passed, Err: redact.Error(t.Err), Upstream: t.Upstream, Origin: ChangeOrigin(t.Origin),
		}
		if t.Result != nil {
			table.Result = newResult(t.Result, session{t.Session})
		}
		r.Tables = append(r.Tables, table)
	}
	return r, nil
}

// ExplainTables returns the comparisons of [DiffTables] as one script, as [Explain] does for two tables.
// If some tables cannot be compared, it returns both the script for the rest and an error that names them.
func ExplainTables(ctx context.Context, left, right Source, opts TablesOptions) (_ string, err error) {
	defer hideCredentials(&err)
	host, inner, err := opts.open(ctx, Options.forScript)
	if err != nil {
		return "", err
	}
	templates := sql.DuckDB
	if opts.Engine.Spark != "" || opts.Dialect == DialectSpark {
		templates = sql.Spark
	}
	script, err := many.Explain(ctx, host, left.source, right.source, inner, templates)
	return script, errors.Join(err, host.Close())
}

func (o TablesOptions) open(ctx context.Context, convert func(Options) run.Options) (run.Host, many.Options, error) {
	inner := many.Options{Options: convert(o.Options), Tables: o.Tables, Export: o.Export}
	inner.ExportsHere = o.Engine.Spark == ""
	for _, p := range o.Pairs {
		inner.Pairs = append(inner.Pairs, many.Pair{
			Name: p.Name, LeftName: p.LeftName, RightName: p.RightName, Left: p.Left.source, Right: p.Right.source,
		})
	}
	if err := o.addProject(&inner); err != nil {
		return nil, inner, err
	}
	for _, override := range o.Overrides {
		inner.Overrides = append(inner.Overrides, override.Tables)
	}
	inner.Configure = func(overrides []int, left, right *operand.Source) (layers []run.Options, err error) {
		opts, sides := o.Options, [2]Source{{*left}, {*right}}
		for _, i := range overrides {
			if opts = opts.clone(); o.Overrides[i].Apply != nil {
				err = o.Overrides[i].Apply(&sides[0], &sides[1], &opts)
			}
			if err = errors.Join(err, opts.check()); err != nil {
				return nil, err
			}
			layers = append(layers, convert(opts))
		}
		*left, *right = sides[0].source, sides[1].source
		return layers, nil
	}
	if err := o.check(); err != nil {
		return nil, inner, err
	}
	host, err := o.openBackend(ctx, inner.Options)
	return host, inner, err
}

// addProject reads the manifests. The options in them come before the caller's, which win.
func (o *TablesOptions) addProject(inner *many.Options) error {
	if o.LeftManifest == "" && o.RightManifest == "" {
		return nil
	}
	project, err := dbt.Read(o.LeftManifest, o.RightManifest, o.Outputs)
	if err != nil {
		return err
	}
	var own []TableOverride
	for _, shared := range dbt.Layers[Options](project) {
		own = append(own, TableOverride{inner.Group(shared.Models), func(_, _ *Source, opts *Options) error {
			shared.Under(opts)
			return nil
		}})
	}
	o.Overrides = append(own, o.Overrides...)
	inner.UseProject(project)
	return nil
}

// clone shares nothing that an override could change. Its maps are not nil.
func (o Options) clone() Options {
	for _, list := range []*[]string{&o.Key, &o.Columns, &o.Exclude, &o.Tolerances, &o.Unordered, &o.Outputs, &o.Mask, &o.Accept} {
		*list = slices.Clone(*list)
	}
	o.Set, o.Rename, o.Inputs = slices.Clone(o.Set), maps.Collect(maps.All(o.Rename)), maps.Collect(maps.All(o.Inputs))
	return o
}

// Count is the number of tables that have a status.
func (r *TablesResult) Count(status TableStatus) (n int) {
	for _, table := range r.Tables {
		if table.Status == status {
			n++
		}
	}
	return n
}

// Passed reports whether every table has passed.
func (r *TablesResult) Passed() bool {
	return !slices.ContainsFunc(r.Tables, func(table TableResult) bool { return !table.Passed })
}

// Close frees the engine, and the result of each table. The fields stay valid.
func (r *TablesResult) Close() (err error) {
	for _, table := range r.Tables {
		if table.Result != nil {
			err = errors.Join(err, table.Result.Close())
		}
	}
	return errors.Join(err, r.session.close())
}

// WriteJSON writes the whole result as one JSON object. Each table's report is what [Result.WriteJSON] writes.
func (r *TablesResult) WriteJSON(ctx context.Context, w io.Writer, limit int) error {
	type summary struct {
		Same      int `json:"same"`
		Accepted  int `json:"accepted"`
		Different int `json:"different"`
		Added     int `json:"added"`
		Removed   int `json:"removed"`
		Error     int `json:"error"`
	}
	head, err := jsonout.Marshal(struct {
		Version int      `json:"version"`
		Left    string   `json:"left,omitempty"`
		Right   string   `json:"right,omitempty"`
		Summary summary  `json:"summary"`
		LeftOut int      `json:"left_out"`
		Notes   []string `json:"notes"`
	}{jsonout.Version, r.Left, r.Right, summary{
		r.Count(TableSame), r.Count(TableAccepted), r.Count(TableDifferent), r.Count(TableAdded), r.Count(TableRemoved), r.Count(TableError),
	}, r.LeftOut, orEmpty(r.Notes)})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}")))
	_, _ = out.WriteString(",\n\"tables\":[")
	separator := "\n"
	for _, table := range r.Tables {
		_, _ = out.WriteString(separator)
		if err := table.writeJSON(ctx, out, limit); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

func (t TableResult) writeJSON(ctx context.Context, out *bufio.Writer, limit int) error {
	var failure string
	if t.Err != nil {
		failure = t.Err.Error()
	}
	head, err := jsonout.Marshal(struct {
		Name     string       `json:"name"`
		Status   TableStatus  `json:"status"`
		Passed   bool         `json:"passed"`
		Left     string       `json:"left,omitempty"`
		Right    string       `json:"right,omitempty"`
		Upstream []string     `json:"upstream,omitempty"`
		Origin   ChangeOrigin `json:"origin,omitempty"`
		Error    string       `json:"error,omitempty"`
	}{t.Name, t.Status, t.Passed, t.Left, t.Right, t.Upstream, t.Origin, failure})
	if err != nil {
		return err
	}
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}")))
	if t.Result != nil {
		_, _ = out.WriteString(`,"report":`)
		if err := t.Result.WriteJSON(ctx, out, limit); err != nil {
			return err
		}
	}
	return out.WriteByte('}')
}
