package render

import (
	"cmp"
	"slices"

	"github.com/lakediff/lakediff"
)

// report is a result, and the choices of how much of it to show.
type report struct {
	*lakediff.Result
	// Findings are those of the result, by path.
	Findings []findingGroup
	// Sample is empty until it is fetched.
	Sample lakediff.Sample

	// size is how many rows of each kind to show, and top how many columns to rank.
	size, top int
	color     bool
	tempDir   string
}

// findingGroup is the findings about one path, or with an empty Path about whole rows.
type findingGroup struct {
	Path string
	// Changes is the finding that counts the path's changes, if it has any.
	Changes *lakediff.Finding
	Rest    []lakediff.Finding
}

func newReport(result *lakediff.Result, opts Options) *report {
	return &report{
		Result: result, Findings: groupFindings(result.Findings),
		size: max(opts.Sample, 0), top: max(cmp.Or(opts.Top, defaultTop), 0), color: opts.Color, tempDir: opts.TempDir,
	}
}

func groupFindings(findings []lakediff.Finding) []findingGroup {
	var groups []findingGroup
	for _, finding := range findings {
		i := slices.IndexFunc(groups, func(g findingGroup) bool { return g.Path == finding.Path })
		if i < 0 {
			i, groups = len(groups), append(groups, findingGroup{Path: finding.Path})
		}
		hasSegment := func(f lakediff.Finding) bool { return f.Segment != "" }
		switch {
		case finding.Kind == lakediff.FindingChanges:
			groups[i].Changes = &finding
		case finding.Kind == lakediff.FindingConcentration && slices.ContainsFunc(groups[i].Rest, hasSegment):
			// The causes, which come first, have said where the changes are.
		default:
			groups[i].Rest = append(groups[i].Rest, finding)
		}
	}
	return groups
}

func (r *report) topColumns() []lakediff.ColumnCount { return r.Columns[:min(r.top, len(r.Columns))] }

// briefFindings is for the formats that are read from top to bottom. It leaves out the paths of which nothing is
// known but a count, and counts the paths that are past the most changed ones.
func (r *report) briefFindings() (shown []findingGroup, more int) {
	room := max(r.top, defaultTop)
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
