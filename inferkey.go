package lakediff

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

// maxKeyTries bounds the passes over the data that the search for a key makes.
const maxKeyTries = 20

var errNoKeyFound = errors.New("found no columns that are unique on both sides; give a key with -k, or compare without one")

// align decides what to compare, after finding a key if that is asked for.
func (s *session) align(ctx context.Context, left, right *snapshot.Snapshot, opts Options) (*planner.Comparison, error) {
	if !opts.InferKey {
		return planner.Align(left, right, opts.forPlanner())
	}
	// A tolerance is refused while there is no key, and has no bearing on which one to take.
	search := opts.forPlanner()
	search.Tolerances, search.SkipFindings = nil, true
	keyless, err := planner.Align(left, right, search)
	if err != nil || len(keyless.Key) > 0 || keyless.Options.SchemaOnly {
		return planner.Align(left, right, opts.forPlanner())
	}
	// What is unique in the files that differ need not be so in the whole.
	opts.FullScan = true
	if opts.Key, err = s.inferKey(ctx, keyless, opts); err != nil {
		return nil, fmt.Errorf("--infer-key: %w", err)
	}
	comparison, err := planner.Align(left, right, opts.forPlanner())
	if err == nil {
		comparison.Notes = append(comparison.Notes, "the key was inferred to be "+strings.Join(opts.Key, ","))
	}
	return comparison, err
}

// inferKey takes the candidates that are unique in a sample, and returns the first that is so in all the rows.
func (s *session) inferKey(ctx context.Context, keyless *planner.Comparison, opts Options) ([]string, error) {
	compiled, err := s.compileAligned(ctx, keyless, opts, false)
	if err != nil {
		return nil, err
	}
	search := compiled.KeySearch()
	if len(search.Columns) == 0 {
		return nil, errNoKeyFound
	}
	query, err := compiled.PrepareKeySearch(search)
	if err != nil {
		return nil, err
	}
	if err := (&Program{session: s, compiled: compiled, progress: opts.Progress}).runSteps(ctx); err != nil {
		return nil, err
	}
	candidates, err := s.runner.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates[:min(len(candidates), maxKeyTries)] {
		var columns []*planner.Node
		var names []string
		for i := 0; i < 3 && !candidate.IsNull(i); i++ {
			column := search.Columns[candidate.Int(i)-1]
			columns, names = append(columns, column), append(names, column.Path.String())
		}
		if unique, err := s.isUnique(ctx, compiled, columns); unique || err != nil {
			return names, err
		}
	}
	return nil, errNoKeyFound
}

func (s *session) isUnique(ctx context.Context, compiled *planner.Program, columns []*planner.Node) (bool, error) {
	query, err := compiled.Repeats(columns)
	if err != nil {
		return false, err
	}
	rows, err := s.runner.Query(ctx, query)
	return err == nil && rows[0].Int(0) == 0, err
}
