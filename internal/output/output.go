// Package output writes files whole or not at all, and keeps them off the inputs.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lakediff/lakediff/internal/scratch"
)

// Draft is a private folder in which a target's next contents are prepared. It is beside the target, or within one
// that is a folder.
type Draft struct {
	// Path is where to write. Nothing is there yet.
	Path string
	// Target is where Publish puts it, with its links followed.
	Target string
}

// NewDraft fails at once if the target cannot be written. The caller must call Discard, after Publish too.
func NewDraft(target string) (*Draft, error) {
	resolved := Resolve(target)
	place := resolved
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		place = filepath.Dir(resolved)
	}
	folder := filepath.Join(place, ".lakediff-"+rand.Text()[:12])
	if err := os.Mkdir(folder, 0o700); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot write %s: the folder %s does not exist", target, filepath.Dir(target))
	} else if err != nil {
		return nil, failure(target, err)
	}
	scratch.Track(folder)
	return &Draft{Path: filepath.Join(folder, "draft"), Target: resolved}, nil
}

// Publish moves the draft to the target, which keeps its permissions.
func (d *Draft) Publish() error {
	if old, err := os.Stat(d.Target); err == nil {
		if err := os.Chmod(d.Path, old.Mode().Perm()); err != nil {
			return failure(d.Target, err)
		}
	}
	return failure(d.Target, os.Rename(d.Path, d.Target))
}

// Discard removes whatever was not published.
func (d *Draft) Discard() error { return scratch.Remove(filepath.Dir(d.Path)) }

// WriteFile replaces target with what write produces, and leaves it as it was if write fails.
// A device or a pipe cannot be replaced, so it is written to directly.
func WriteFile(target string, write func(io.Writer) error) (err error) {
	if stream := standardStream(target); stream != nil {
		return write(Named(stream, target))
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder; name a file", target)
	} else if err == nil && !info.Mode().IsRegular() {
		return fill(target, target, write)
	}
	draft, err := NewDraft(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	if err := fill(draft.Path, target, write); err != nil {
		return err
	}
	return draft.Publish()
}

// standardStream finds the stream that a name such as /dev/stdout stands for. The file behind it, a log perhaps,
// has other writers and must not be replaced.
func standardStream(target string) *os.File {
	info, err := os.Stat(target)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

func fill(path, target string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return failure(target, err)
	}
	return errors.Join(write(Named(file, target)), failure(target, file.Close()))
}

// Named returns a writer whose errors say that it was name that could not be written.
func Named(w io.Writer, name string) io.Writer { return namedWriter{w, name} }

type namedWriter struct {
	to   io.Writer
	name string
}

func (w namedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	return n, failure(w.name, err)
}

// failure names the target in place of the temporary path in a file system's error.
func failure(target string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", target, err)
}
