package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/render"
)

type openDestination struct {
	destination
	io.Writer
}

// withOpen opens every destination before produce runs, so that a bad name costs no work. No file is replaced unless
// produce succeeds, and has not been interrupted meanwhile.
func withOpen(ctx context.Context, console *console, closed []destination, produce func([]openDestination) error, open ...openDestination) error {
	if len(closed) == 0 {
		return cmp.Or(produce(open), context.Cause(ctx))
	}
	to := closed[0]
	next := func(w io.Writer) error {
		return withOpen(ctx, console, closed[1:], produce, append(open, openDestination{to, w})...)
	}
	switch {
	case to.file != "":
		return output.WriteFile(to.file, next)
	case to.format == render.XLSX && console.onTerminal:
		return errors.New("a workbook cannot be shown in a terminal; write it with -o FILE.xlsx")
	}
	return next(console.results())
}

func writeEach(outs []openDestination, write func(openDestination) error) error {
	for _, out := range outs {
		if err := write(out); err != nil {
			return err
		}
	}
	return nil
}

// noteWhatCSVLacks gives the summary as a note where it says more than the lines of a CSV report can.
func noteWhatCSVLacks(ctx context.Context, console *console, result *lakediff.Result, outs []openDestination) error {
	hasCSV := slices.ContainsFunc(outs, func(out openDestination) bool { return out.format == render.CSV })
	if !hasCSV || len(result.Options) == 0 && len(result.SchemaChanges)+len(result.Totals) == 0 && result.ComparedColumns == result.TotalColumns {
		return nil
	}
	brief := *result
	brief.Findings = nil
	var summary strings.Builder
	if err := render.Write(ctx, &summary, &brief, render.Options{Sample: render.None, Top: render.None}); err != nil {
		return err
	}
	console.note("CSV has no room for the summary, which is:\n" + strings.ReplaceAll(summary.String(), "\n\n", "\n"))
	return nil
}
