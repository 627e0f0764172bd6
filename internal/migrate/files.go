// Package migrate applies ordered SQL migrations, and keeps their history.
//
// A migration runs in one transaction with its history row where the engine can do that. Elsewhere it runs step by
// step, and a state table says how far it has come, so that a run that ends early is never silently repeated.
package migrate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// File is one migration.
type File struct {
	Version     int
	Description string
	Name        string
	content     []byte
}

// A version has three digits, as in lakemigrate, and grows past 999 without padding. So it has only one spelling.
var fileName = regexp.MustCompile(`^(\d{3}|[1-9]\d{3,8})__(.+)\.sql$`)

// Load reads the migrations at the top of fsys, in version order. It reports every bad name, not just the first.
func Load(fsys fs.FS) ([]File, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot list the migrations: %w", err)
	}
	var files []File
	var problems []error
	for _, entry := range entries {
		if !strings.EqualFold(path.Ext(entry.Name()), ".sql") {
			continue
		}
		file, err := loadFile(fsys, entry.Name())
		if err != nil {
			problems = append(problems, err)
			continue
		}
		files = append(files, file)
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Version, b.Version) })
	for i := 1; i < len(files); i++ {
		if a, b := files[i-1], files[i]; a.Version == b.Version {
			problems = append(problems, problemf(ErrDuplicate,
				"%s and %s have the same version; renumber the one that has not been applied", a.Name, b.Name))
		}
	}
	return files, errors.Join(problems...)
}

func loadFile(fsys fs.FS, name string) (File, error) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return File{}, problemf(ErrName,
			"%q is not named NNN__description.sql (three digits, two underscores); rename it or move it out", name)
	}
	version, err := ParseVersion(parts[1])
	if err != nil {
		return File{}, err
	}
	content, err := fs.ReadFile(fsys, name)
	if err != nil {
		return File{}, fmt.Errorf("cannot read a migration: %w", err)
	}
	return File{Version: version, Description: parts[2], Name: name, content: content}, nil
}

// ParseVersion reads a version as a user writes it, with or without its leading zeros.
func ParseVersion(text string) (int, error) {
	version, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a version; give the number that the file's name starts with", text)
	}
	return int(version), nil
}

// script divides the file into what the engine runs.
func (f File) script(dialect *Dialect) (script, error) {
	if !utf8.Valid(f.content) || bytes.IndexByte(f.content, 0) >= 0 {
		return script{}, problemf(ErrMalformed, "%s is not UTF-8 text; save it as UTF-8", f.Name)
	}
	parsed, err := parseScript(string(f.content), dialect)
	if err != nil {
		return script{}, problemf(ErrMalformed, "%s, %w", f.Name, err)
	}
	return parsed, nil
}
