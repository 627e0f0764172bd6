package lakediff

import (
	"cmp"
	"errors"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/adapters/spark"
)

// withoutValues cuts from an error the engine's own words, where they could quote a masked value.
// A message that the script spells out is ours, and holds no data.
func withoutValues(err error, script string) error {
	var (
		local           *duckdb.Error
		served          *spark.Error
		words, standsIn string
	)
	switch {
	case errors.As(err, &local) && local.OnValue && !strings.Contains(script, strings.ReplaceAll(local.Cause, "'", "''")):
		words, standsIn = local.Cause, "a value could not be read or converted"
	case errors.As(err, &served):
		words, standsIn = served.Cause, cmp.Or(served.Class, "the server failed")
	default:
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), words, standsIn+"; the engine's message could quote a value, so leave out --mask to see it"))
}
