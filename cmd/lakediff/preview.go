package main

import (
	"context"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/render"
)

// preview passes only if the metadata proves the sides equal.
func (c *diffCommand) preview(ctx context.Context, console *console, left, right lakediff.Source, opts lakediff.Options) error {
	result, err := lakediff.Preview(ctx, left, right, opts)
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		console.note(note)
	}
	err = withOpen(ctx, console, c.Report.destinations(), func(outs []openDestination) error {
		return writeEach(outs, func(out openDestination) error {
			return render.Preview(out, result, c.Report.options(console, out.destination))
		})
	})
	if err != nil || result.Same {
		return err
	}
	return errDifferent
}
