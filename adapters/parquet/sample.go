package parquet

import (
	"context"

	"github.com/lakediff/lakediff/adapters/storage"
)

// Sample is some columns of a file, in so many Rows from First on, which are Step apart.
type Sample struct {
	Path              string
	Columns           []string
	First, Rows, Step int64
}

// MostlyAgree reports whether most rows of two samples are spelled alike, place by place. It serves only for a guess.
func MostlyAgree(ctx context.Context, store *storage.Store, left, right Sample) bool {
	rows, err := store.Probe(ctx, "parquet_agreement", []Sample{left, right})
	return err == nil && rows[0].Bool(0)
}
