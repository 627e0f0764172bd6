package render

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/visible"
)

var (
	//go:embed page/*.tmpl
	pageTemplates embed.FS
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

const (
	pageLimit = 4_900_000
	// sqlLimit keeps a program that lists very many files from crowding out the rows.
	sqlLimit = 500_000
)

// page is the report as the template needs it.
type page struct {
	*report
	Headline, Totals string
	Passed           bool
	Sides            []pageSide
	Bars             []pageBar
	Changed          []pageRow
	Tables           []pageTable
	Program          string
	// Cuts says what was left out to keep the page small.
	Cuts []string

	Style  template.CSS
	Script template.JS
	// Policy lets only the page's own script run, and lets nothing be fetched.
	Policy string
}

type pageSide struct{ Name, Operand, Facts string }

type pageBar struct {
	Column string
	Count  int64
	// Width is a percentage of the longest bar.
	Width float64
}

// pageTable is the added or the removed rows.
type pageTable struct {
	Kind   lakediff.ChangeKind
	Title  string
	Total  int64
	Header []string
	Rows   [][]string
}

func htmlReport(r *report) (string, error) {
	templates, err := template.New("").Funcs(pageFunctions()).ParseFS(pageTemplates, "page/*.tmpl")
	if err != nil {
		return "", err
	}
	// No row takes under 100 bytes, so more than this cannot fit.
	for limit := pageLimit / 100; ; limit = limit * 2 / 3 {
		p, longest := newPage(r, limit)
		var out strings.Builder
		if err := templates.ExecuteTemplate(&out, "page.html.tmpl", p); err != nil {
			return "", err
		}
		if out.Len() <= pageLimit || limit == 0 {
			return out.String(), nil
		}
		limit = min(limit, longest, longest*pageLimit/out.Len()*4/3)
	}
}

// newPage keeps at most limit entries of each list, and also returns the length of the longest one that it kept.
func newPage(whole *report, limit int) (p *page, longest int) {
	r := *whole
	digest := sha256.Sum256([]byte(pageScript))
	p = &page{
		report:   &r,
		Headline: r.headline(),
		Totals:   r.totals(unquoted),
		Passed:   r.passed(),
		Sides: []pageSide{
			{"Left", clip(r.Left.Operand), r.sourceFacts(r.Left, unquoted)},
			{"Right", clip(r.Right.Operand), r.sourceFacts(r.Right, unquoted)},
		},
		Program: r.SQL(),
		Style:   template.CSS(pageStyle),
		Script:  template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'",
			base64.StdEncoding.EncodeToString(digest[:])),
	}
	keep := func(length int, noun string) int {
		if length > limit {
			p.Cuts = append(p.Cuts, plural(length-limit, noun))
		}
		longest = max(longest, min(length, limit))
		return min(length, limit)
	}
	r.SchemaChanges = r.SchemaChanges[:keep(len(r.SchemaChanges), "schema change")]
	r.Findings = r.Findings[:keep(len(r.Findings), "finding group")]
	for _, c := range r.Columns[:keep(len(r.Columns), "ranked column")] {
		p.Bars = append(p.Bars, pageBar{columnName(c.Column), c.Count, float64(1000*c.Count/r.Columns[0].Count) / 10})
	}
	for _, row := range r.ChangedRows[:keep(len(r.ChangedRows), "changed row")] {
		p.Changed = append(p.Changed, newPageRow(row))
	}
	for _, sample := range r.rowSamples() {
		table := pageTable{Kind: sample.Kind, Title: rowsTitle(sample.Kind), Total: sample.Total}
		for _, row := range sample.Rows[:keep(len(sample.Rows), string(sample.Kind)+" row")] {
			table.Rows = append(table.Rows, pageValues.values(row))
		}
		if len(table.Rows) > 0 {
			table.Header = pageValues.header(sample.Rows[0])
			p.Tables = append(p.Tables, table)
		}
	}
	if len(p.Program) > sqlLimit {
		p.Program, p.Cuts = "", append(p.Cuts, "the SQL, which --explain prints")
	}
	return p, longest
}

func pageFunctions() template.FuncMap {
	return template.FuncMap{
		"count":        count[int64],
		"length":       count[int],
		"percent":      percent,
		"clip":         clip,
		"visible":      visible.Text,
		"join":         strings.Join,
		"sign":         sign,
		"checkMark":    checkMark,
		"changeShare":  changeShare,
		"findingShare": findingShare,
		"checkLine":    func(c lakediff.Check) template.HTML { return withCode(checkLine(c, markCode)) },
		"schemaDetail": func(c lakediff.SchemaChange) template.HTML { return withCode(schemaDetail(c, markCode)) },
		"findingTitle": func(g findingGroup) template.HTML { return withCode(findingTitle(g, markCode)) },
		"findingClaim": func(f lakediff.Finding) template.HTML { return withCode(findingClaim(f, markCode)) },
		"advice":       func(f lakediff.Finding) template.HTML { return withCode(findingAdvice(f, markCode)) },
	}
}

// markCode brackets text with control characters, which text that was made visible cannot hold.
func markCode(text string) string { return "\x02" + text + "\x03" }

var codeTags = strings.NewReplacer("\x02", "<code>", "\x03", "</code>")

// withCode escapes a phrase, and then turns the brackets of markCode into tags.
func withCode(phrase string) template.HTML {
	return template.HTML(codeTags.Replace(template.HTMLEscapeString(phrase)))
}
