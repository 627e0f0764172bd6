// Package scratch keeps track of temporary files and folders, so that a process which cannot wait for its work
// to stop can still remove them.
package scratch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
)

var paths sync.Map

// Track notes that path is temporary.
func Track(path string) { paths.Store(path, nil) }

// NewFolder makes a private folder within parent, or with no parent among the system's temporary files, and tracks it.
func NewFolder(parent string) (string, error) {
	parent = cmp.Or(parent, os.TempDir())
	folder := filepath.Join(parent, "lakediff-"+rand.Text()[:12])
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", fault.Errorf("cannot make a temporary folder in %s: %w", parent, errors.Unwrap(err)).
			Advise("choose another place with %s", option.TempDir)
	}
	Track(folder)
	return folder, nil
}

// Explain says what to do if err is a failure to write a file in a temporary folder. It returns other errors as they are.
func Explain(folder string, err error) error {
	var refused *fs.PathError
	if !errors.As(err, &refused) || !strings.Contains(refused.Path, filepath.Base(folder)) {
		return err
	}
	return fault.Errorf("cannot write to the temporary folder: %w", refused.Err).
		Advise("free some space, or choose another disk with %s", option.TempDir)
}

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
