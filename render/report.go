package render

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakediff/lakediff"
)

// report is all that a format can show, as plain data.
type report struct {
	Left, Right   lakediff.SourceInfo
	Key           []string
	SchemaOnly    bool
	Equal         bool
	Verdict       *lakediff.Verdict
	Summary       lakediff.Summary
	SchemaChanges []lakediff.SchemaChange
	Columns       []lakediff.ColumnCount
	Findings      []findingGroup
	Sample        lakediff.Sample
	// ChangedRows are the rows that the sample's cells are in. Only HTML has them.
	ChangedRows []lakediff.SampledRow
	Notes       []string
	SQL         func() string

	// Top is how many columns to rank, and Sampled is false when no rows were asked for.
	Top     int
	Sampled bool
	Color   bool
}

// findingGroup is the findings about one path, or with an empty Path about whole rows.
type findingGroup struct {
	Path string
	// Changes is the finding that counts the path's changes, if it has any.
	Changes *lakediff.Finding
	Rest    []lakediff.Finding
}

func gather(ctx context.Context, result *lakediff.Result, opts Options) (*report, error) {
	r := &report{
		Left:          result.Left,
		Right:         result.Right,
		Key:           result.Key,
		SchemaOnly:    result.SchemaOnly,
		Equal:         result.Equal(),
		Verdict:       result.Verdict,
		Summary:       result.Summary,
		SchemaChanges: result.SchemaChanges,
		Columns:       result.Columns,
		Findings:      groupFindings(result.Findings),
		Notes:         result.Notes,
		SQL:           result.SQL,
		Top:           max(cmp.Or(opts.Top, defaultTop), 0),
		Sampled:       opts.Sample >= 0,
		Color:         opts.Color,
	}
	if !r.Sampled || r.Summary.Added+r.Summary.Removed+r.Summary.Changed == 0 {
		return r, nil
	}
	var err error
	size := cmp.Or(opts.Sample, defaultSample)
	if r.Sample, err = result.Sample(ctx, size); err == nil && opts.Format == HTML {
		r.ChangedRows, err = result.SampleRows(ctx, size)
	}
	return r, err
}

func groupFindings(findings []lakediff.Finding) []findingGroup {
	var groups []findingGroup
	for _, finding := range findings {
		i := slices.IndexFunc(groups, func(g findingGroup) bool { return g.Path == finding.Path })
		if i < 0 {
			i, groups = len(groups), append(groups, findingGroup{Path: finding.Path})
		}
		if finding.Kind == lakediff.FindingChanges {
			groups[i].Changes = &finding
		} else {
			groups[i].Rest = append(groups[i].Rest, finding)
		}
	}
	return groups
}

func (r *report) topColumns() []lakediff.ColumnCount { return r.Columns[:min(r.Top, len(r.Columns))] }

// briefFindings is for the formats that are read from top to bottom. It leaves out the paths of which nothing is
// known but a count, and counts the paths that are past the most changed ones.
func (r *report) briefFindings() (shown []findingGroup, more int) {
	room := max(r.Top, defaultTop)
	for _, group := range r.Findings {
		switch {
		case len(group.Rest) == 0:
		case group.Changes == nil:
			shown = append(shown, group)
		case room > 0:
			shown, room = append(shown, group), room-1
		default:
			more++
		}
	}
	return shown, more
}

// splitKey takes the key columns out of a row.
func (r *report) splitKey(row lakediff.Row) (key, rest lakediff.Row) {
	for _, column := range r.Key {
		if value, ok := row.Get(column); ok {
			key.Columns, key.Values = append(key.Columns, column), append(key.Values, value)
		}
	}
	for i, column := range row.Columns {
		if !slices.Contains(key.Columns, column) {
			rest.Columns, rest.Values = append(rest.Columns, column), append(rest.Values, row.Values[i])
		}
	}
	return key, rest
}

// rowSample is the sampled rows of one side.
type rowSample struct {
	Kind  lakediff.ChangeKind
	Rows  []lakediff.Row
	Total int64
}

func (r *report) rowSamples() []rowSample {
	return []rowSample{
		{lakediff.Removed, r.Sample.Removed, r.Summary.Removed},
		{lakediff.Added, r.Sample.Added, r.Summary.Added},
	}
}
