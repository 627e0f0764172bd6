package lakediff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
)

// Extension is a DuckDB extension that lakediff can use. Local files and tables need none.
type Extension struct {
	Name, Purpose string
	// Path is the installed file, or empty if there is none.
	Path string
}

// Extensions lists the extensions that lakediff can use, and where they are installed.
func Extensions(ctx context.Context, engine Engine) (extensions []Extension, err error) {
	s, err := openSession(ctx, engine)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	known, err := s.conn.Extensions(ctx)
	for _, e := range known {
		extensions = append(extensions, Extension{Name: e.Name, Purpose: e.Purpose, Path: e.Path})
	}
	return extensions, err
}

// InstallExtensions downloads DuckDB's signed builds of the named extensions, or with no names, of all that
// [Extensions] lists. It passes over those that are installed.
func InstallExtensions(ctx context.Context, engine Engine, names ...string) (err error) {
	known := duckdb.ExtensionNames()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("lakediff uses no extension named %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	if len(names) == 0 {
		names = known
	}
	s, err := openSession(ctx, engine)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	return s.conn.Install(ctx, s.network, names...)
}
