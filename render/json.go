package render

import (
	"context"
	"io"

	"github.com/lakediff/lakediff"
)

// writeJSON streams the result, which unlike a sample can be larger than memory.
func writeJSON(ctx context.Context, w io.Writer, result *lakediff.Result, opts Options) error {
	const everyRow = -1
	if opts.Sample == 0 {
		return result.WriteJSON(ctx, w, everyRow)
	}
	return result.WriteJSON(ctx, w, max(opts.Sample, 0))
}
