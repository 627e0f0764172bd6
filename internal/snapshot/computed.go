package snapshot

import (
	"slices"

	"github.com/lakediff/lakediff/internal/schema"
)

// Computed is a query, or a table or view in a DuckDB database.
type Computed struct {
	// Query is one statement, with no semicolon. Inputs are those that it mentions.
	Query  string
	Inputs []*Input

	// Schema and Table name a relation in the database at the snapshot's Location.
	Schema, Table string
	// Catalog is set for a view. It is the name that the view may call its own database by.
	Catalog string

	// Recast are the columns whose own type is a variety of the snapshot's, such as an array of fixed length.
	Recast []schema.Field
	// Collated says that some text may have a collation, under which different texts are equal.
	Collated bool
}

// Input is a source that queries read by name.
type Input struct {
	Name string
	*Snapshot
}

// InputsUnchanged is the check of Snapshot.Unchanged, on all the inputs.
func (c *Computed) InputsUnchanged() error {
	for _, input := range c.Inputs {
		if input.Unchanged != nil {
			if err := input.Unchanged(); err != nil {
				return err
			}
		}
	}
	return nil
}

// InputsOf lists the inputs of those snapshots that are queries, each once and after those that it reads.
func InputsOf(snapshots ...*Snapshot) []*Input {
	var inputs []*Input
	var visit func(*Snapshot)
	visit = func(s *Snapshot) {
		if s.Computed == nil {
			return
		}
		for _, input := range s.Computed.Inputs {
			if !slices.Contains(inputs, input) {
				visit(input.Snapshot)
				inputs = append(inputs, input)
			}
		}
	}
	for _, s := range snapshots {
		visit(s)
	}
	return inputs
}
