package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lakediff/lakediff/adapters/text"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/operand"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// GuardOutput fails if writing to target would change an input, under any name, or add to a folder or pattern that is one.
func GuardOutput(sides snapshot.Pair, target string) error {
	_, missing := os.Stat(target)
	var inputs []string
	read := []*snapshot.Snapshot{sides.Left, sides.Right}
	for _, input := range snapshot.InputsOf(read...) {
		read = append(read, input.Snapshot)
	}
	for _, pinned := range read {
		inputs = append(inputs, pinned.Location)
		if operand.Parse(pinned.Operand).Location == text.Stdin {
			if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
				inputs = append(inputs, os.Stdin.Name())
			}
		}
		if matches, _ := filepath.Match(output.Resolve(pinned.Location), output.Resolve(target)); matches && missing != nil {
			return fault.Errorf("cannot write %s: it would become part of the input %s", target, pinned.Location).Advise("choose another name")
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

// GuardExportFolder fails if the files of an export could not take their places in a folder.
func GuardExportFolder(sides snapshot.Pair, folder string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a file; name a folder, or a file that ends in .duckdb", folder)
	}
	for _, relation := range Relations {
		file := filepath.Join(folder, relation+".parquet")
		if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a plain file; choose another folder", file)
		}
		if err := GuardOutput(sides, file); err != nil {
			return err
		}
	}
	return nil
}

// PublishExportFolder moves a finished export to its place. A new folder appears at once. One that exists may hold other
// files, so only those of an export are replaced, or removed if this export lacks them.
func PublishExportFolder(draft, folder string) error {
	if _, err := os.Stat(folder); err != nil {
		return os.Rename(draft, folder)
	}
	for _, relation := range Relations {
		file := filepath.Join(folder, relation+".parquet")
		err := os.Rename(filepath.Join(draft, relation+".parquet"), file)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.RemoveAll(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
