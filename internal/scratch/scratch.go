// Package scratch keeps track of temporary files and folders, so that a process which cannot wait for its work
// to stop can still remove them.
package scratch

import (
	"errors"
	"os"
	"sync"
)

var paths sync.Map

// Track notes that path is temporary.
func Track(path string) { paths.Store(path, nil) }

// Remove removes path, with all that it holds.
func Remove(path string) error {
	defer paths.Delete(path)
	return os.RemoveAll(path)
}

// RemoveAll removes every path that is still tracked.
func RemoveAll() error {
	var errs []error
	for path := range paths.Range {
		errs = append(errs, Remove(path.(string)))
	}
	return errors.Join(errs...)
}
