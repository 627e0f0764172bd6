package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/render"
)

type diffCommand struct {
	Left  *string `arg:"" optional:"" help:"The old side. Alone, a version of a table, to compare with its parent."`
	Right *string `arg:"" optional:"" help:"The new side."`

	Tables nameList `option:"TablesOptions.Tables" group:"tables" placeholder:"PATTERN,..." help:"Of two sets of tables, compare only these. * stands for any text, and a leading ! leaves tables out."`
	Config string   `group:"tables" placeholder:"FILE" help:"Take the sides and the options from a YAML file, whose keys are the names of flags. It also serves for one pair."`
	DBT    []string `option:"TablesOptions.LeftManifest or RightManifest" name:"dbt" group:"tables" sep:"none" placeholder:"[SIDE=]MANIFEST" help:"Compare a dbt project's models, with their keys and lineage. With left= and right=, only those that a change reaches."`

	Compare compareFlags `embed:""`
	Sources sourceFlags  `embed:""`
	Report  reportFlags  `embed:"" group:"output"`
	Engine  engineFlags  `embed:"" group:"engine"`
}

func (c *diffCommand) Run(ctx context.Context, console *console, parsed *kong.Context, file *configuration) error {
	left, right, err := c.sources(file)
	if err != nil {
		return err
	}
	opts, err := c.options(console)
	if err != nil {
		return err
	}
	if opts.Inputs, err = c.Sources.apply(&left, &right); err != nil {
		return err
	}
	console.progress.update(lakediff.Progress{Step: "opening both sides"})
	defer console.progress.stop()

	if hasSets := isSet(c.Left) || isSet(c.Right); hasSets || c.Left == nil {
		many, err := c.tablesOptions(opts, file, hasSets)
		if err != nil {
			return err
		}
		return c.diffTables(ctx, console, parsed, left, right, many)
	}
	if err := c.refuseForOnePair(file); err != nil {
		return err
	}
	if c.Report.Preview {
		return c.preview(ctx, console, left, right, opts)
	}
	if c.Report.Explain {
		return c.explain(ctx, console, left, right, opts)
	}
	program, err := lakediff.Plan(ctx, left, right, opts)
	if err != nil {
		return err
	}
	passed, err := c.report(ctx, console, program)
	if err := errors.Join(err, program.Close()); err != nil || passed {
		return err
	}
	return errDifferent
}

// isSet reports whether an operand is given, and names a set of tables.
func isSet(text *string) bool { return text != nil && operand.Parse(*text).IsSet() }

// sources are those of the command line, or else of the configuration. They are zero if it has only pairs.
func (c *diffCommand) sources(file *configuration) (left, right lakediff.Source, err error) {
	if c.Left == nil && file.Left != "" {
		if c.Left = &file.Left; file.Right != "" {
			c.Right = &file.Right
		}
	}
	switch {
	case c.Left == nil && len(file.Pairs) > 0:
		return left, right, nil
	case c.Left == nil && c.Config != "":
		return left, right, fmt.Errorf("%s names nothing to compare; give it left and right, or pairs, or name two datasets in the command", c.Config)
	case c.Left == nil:
		return left, right, errNoOperands
	case *c.Left == "" || c.Right != nil && *c.Right == "":
		return left, right, errors.New("an operand is empty; name a file, a folder or a table")
	case c.Right == nil:
		right = lakediff.Operand(*c.Left)
		return right.Parent(), right, nil
	}
	return lakediff.Operand(*c.Left), lakediff.Operand(*c.Right), nil
}

func (c *diffCommand) explain(ctx context.Context, console *console, left, right lakediff.Source, opts lakediff.Options) error {
	opts.Dialect = lakediff.Dialect(c.Report.Dialect)
	script, err := lakediff.Explain(ctx, left, right, opts)
	if err != nil {
		return err
	}
	return withOpen(ctx, console, c.Report.destinations(), func(outs []openDestination) error {
		return writeEach(outs, func(out openDestination) error {
			_, err := io.WriteString(out, script)
			return err
		})
	})
}

func (c *diffCommand) options(console *console) (lakediff.Options, error) {
	opts, err := c.Compare.options()
	if err != nil {
		return opts, err
	}
	for _, target := range append([]string{c.Report.Export}, c.Report.Output...) {
		if target == "" || target == "-" {
			continue
		}
		if err := output.Guard(target, c.Engine.Init, c.Config); err != nil {
			return opts, err
		}
		opts.Outputs = append(opts.Outputs, target)
	}
	opts.SkipFindings = c.Report.Summary || c.Report.writesRepair() && len(c.Report.Output) <= 1 && c.Report.Export == ""
	opts.Progress = console.progress.listener()
	opts.Engine, err = c.Engine.engine(console)
	return opts, err
}

// report runs the program, and says whether the result calls for exit code 0.
func (c *diffCommand) report(ctx context.Context, console *console, program *lakediff.Program) (passed bool, err error) {
	if err := c.tryExport(); err != nil {
		return false, err
	}
	if c.Report.writesRepair() {
		if err := program.CheckRepair(c.Report.repairOptions()); err != nil {
			return false, err
		}
	}
	err = withOpen(ctx, console, c.Report.destinations(), func(outs []openDestination) (err error) {
		result, err := program.Run(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, result.Close()) }()
		for _, note := range result.Notes {
			console.note(note)
		}
		if c.Report.Export != "" {
			console.progress.update(lakediff.Progress{Step: "exporting", Done: 1, Total: 1})
			if err := result.Export(ctx, c.Report.Export); err != nil {
				return err
			}
		}
		passed = result.Passed()
		console.progress.update(lakediff.Progress{Step: "writing the report", Done: 1, Total: 1})
		if err := noteWhatCSVLacks(ctx, console, result, outs); err != nil {
			return err
		}
		return writeEach(outs, func(out openDestination) error {
			if out.isRepair() {
				return result.WriteRepair(ctx, out, c.Report.repairOptions())
			}
			return render.Write(ctx, out, result, c.renderOptions(console, out.destination))
		})
	})
	return passed, err
}

func (c *diffCommand) renderOptions(console *console, to destination) render.Options {
	opts := c.Report.options(console, to)
	opts.TempDir = c.Engine.TempDir
	return opts
}

// tryExport finds out before the work that its export could not be written. A Spark server writes for itself.
func (c *diffCommand) tryExport() error {
	if target := c.Report.Export; target == "" || c.Engine.Spark != "" || strings.Contains(target, "://") {
		return nil
	}
	draft, err := output.NewDraft(c.Report.Export)
	if err != nil {
		return err
	}
	return draft.Discard()
}
