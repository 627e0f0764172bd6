package lakediff

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/lakediff/lakediff/adapters/text"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/planner"
)

// guardOutputs fails if one of the files that the caller means to write would change a pinned source.
func (o Options) guardOutputs(left, right *snapshot.Snapshot) error {
	for _, target := range o.Outputs {
		if err := guardSides(left, right, target); err != nil {
			return err
		}
	}
	return nil
}

func guardInputs(comparison *planner.Comparison, target string) error {
	return guardSides(comparison.Snapshot(planner.Left), comparison.Snapshot(planner.Right), target)
}

// guardSides fails if writing to target would change an input, under any name, or add to a folder or pattern that is one.
func guardSides(left, right *snapshot.Snapshot, target string) error {
	_, missing := os.Stat(target)
	var inputs []string
	read := []*snapshot.Snapshot{left, right}
	for _, input := range snapshot.InputsOf(left, right) {
		read = append(read, input.Snapshot)
	}
	for _, pinned := range read {
		inputs = append(inputs, pinned.Location)
		if Operand(pinned.Operand).location == text.Stdin {
			if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
				inputs = append(inputs, os.Stdin.Name())
			}
		}
		if matches, _ := filepath.Match(output.Resolve(pinned.Location), output.Resolve(target)); matches && missing != nil {
			return fmt.Errorf("cannot write %s: it would become part of the input %s; choose another name", target, pinned.Location)
		}
		if missing != nil {
			continue // It cannot be one of the files, of which there may be very many.
		}
		for _, file := range pinned.Files {
			inputs = append(inputs, file.Path)
		}
	}
	return output.Guard(target, inputs...)
}
