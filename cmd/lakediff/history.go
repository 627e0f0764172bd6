package main

import (
	"context"
	"errors"
	"reflect"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/redact"
	"github.com/lakediff/lakediff/render"
)

type historyCommand struct {
	Table string `arg:"" help:"A Delta, Iceberg or DuckLake table, spelled as for a comparison."`

	Changes bool    `group:"changes" help:"Compare each commit with its parent, and list those that changed the chosen rows."`
	Since   *string `option:"since" group:"changes" placeholder:"REF" help:"Compare only the commits after this version, snapshot, tag or time."`

	Format   *render.Format `group:"output" xor:"format" enum:"text,table,json,markdown,html" placeholder:"NAME" help:"table or json, and with --changes also text, markdown or html. By default table, or with --changes text."`
	JSON     bool           `group:"output" xor:"format" help:"Short for --format json."`
	Markdown bool           `group:"output" xor:"format" help:"Short for --format markdown."`
	Output   []string       `group:"output" short:"o" sep:"none" placeholder:"FILE" help:"With --changes, write to this file, whole or not at all. Repeatable."`
	Summary  bool           `group:"output" help:"Give only the counts of each commit."`
	Sample   *sampleSize    `group:"output" short:"n" placeholder:"N|all" help:"Rows to show of each kind and commit. By default 5, for HTML 20, and for JSON all."`
	Top      *int           `group:"output" placeholder:"N" help:"Columns to rank by their changes. By default 5."`

	Compare compareFlags `embed:""`
	Engine  engineFlags  `embed:"" group:"engine"`
}

func (c *historyCommand) report() *reportFlags {
	return &reportFlags{Format: c.Format, JSON: c.JSON, Markdown: c.Markdown, Output: c.Output, Summary: c.Summary, Sample: c.Sample, Top: c.Top}
}

// Validate is called by kong.
func (c *historyCommand) Validate() error {
	// A plain history takes --mask too, for its predicates.
	comparing := c.Compare
	comparing.Mask, comparing.Reader = nil, ""
	switch {
	case c.Since != nil && *c.Since == "":
		return errors.New("--since needs a version, a snapshot, a tag or a time")
	case c.Changes:
	case !reflect.ValueOf(comparing).IsZero() || c.Since != nil || c.Output != nil || c.Summary || c.Sample != nil || c.Top != nil:
		return errors.New("a plain history compares nothing, and takes only --format, --json, --mask and the engine's flags; add --changes")
	}
	return c.report().Validate()
}

func (c *historyCommand) Run(ctx context.Context, console *console) error {
	engine, err := c.Engine.engine(console)
	if err != nil {
		return err
	}
	if c.Changes {
		return c.changes(ctx, console, engine)
	}
	console.progress.update(lakediff.Progress{Step: "reading the history"})
	commits, err := lakediff.History(ctx, lakediff.Operand(c.Table), engine)
	if err != nil {
		return err
	}
	for i := range commits {
		if len(c.Compare.Mask) > 0 {
			redact.Withhold(&commits[i].Predicate, &commits[i].Message)
		}
	}
	return render.History(console.results(), commits, c.report().format())
}

func (c *historyCommand) changes(ctx context.Context, console *console, engine lakediff.Engine) error {
	opts, err := c.Compare.options()
	if err != nil {
		return err
	}
	opts.Engine, opts.SkipFindings, opts.Progress = engine, c.Summary, console.progress.update
	defer console.progress.stop()
	destinations := c.report().destinations()
	for _, to := range destinations {
		if to.file == "" {
			continue
		}
		if err := output.Guard(to.file, c.Engine.Init); err != nil {
			return err
		}
		opts.Outputs = append(opts.Outputs, to.file)
	}
	return withOpen(ctx, console, destinations, func(outs []openDestination) error {
		logs := make([]*render.ChangeLog, len(outs))
		for i, out := range outs {
			if logs[i], err = render.NewChangeLog(out, lakediff.Operand(c.Table), c.report().options(console, out.destination)); err != nil {
				return err
			}
		}
		return c.fill(ctx, console, opts, logs)
	})
}

func (c *historyCommand) fill(ctx context.Context, console *console, opts lakediff.Options, logs []*render.ChangeLog) error {
	since := ""
	if c.Since != nil {
		since = *c.Since
	}
	noted := map[string]bool{}
	for revision, err := range lakediff.Changes(ctx, lakediff.Operand(c.Table), since, opts) {
		if err != nil {
			return err
		}
		if revision.Result != nil {
			for _, note := range revision.Result.Notes {
				if !noted[note] {
					noted[note] = true
					console.note(note)
				}
			}
		}
		for _, log := range logs {
			if err := log.Add(ctx, revision); err != nil {
				return err
			}
		}
	}
	for _, log := range logs {
		if err := log.Finish(ctx); err != nil {
			return err
		}
	}
	return nil
}
