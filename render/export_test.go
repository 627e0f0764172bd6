package render

import (
	"context"
	"io"

	"github.com/lakediff/lakediff"
)

// WriteSmallWorkbook lets a test pass a sheet's limits without a million rows.
func WriteSmallWorkbook(ctx context.Context, w io.Writer, result *lakediff.Result, rows, columns int) error {
	return writeWorkbook(w, "", summarySheet, func(b *workbook) error {
		b.rowLimit, b.columnLimit = rows, columns
		return b.addReport(ctx, newReport(result, Options{Sample: All}))
	})
}
