package lakediff

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakediff/lakediff/adapters/delta"
	"github.com/lakediff/lakediff/adapters/iceberg"
	"github.com/lakediff/lakediff/adapters/parquet"
	"github.com/lakediff/lakediff/adapters/query"
	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/ref"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// table is a Delta or Iceberg table, as it was when it was loaded.
type table interface {
	Snapshot(context.Context, ref.Ref) (*snapshot.Snapshot, error)
	History(context.Context) ([]snapshot.Commit, error)
}

type icebergTable struct{ *iceberg.Table }

func (t icebergTable) History(context.Context) ([]snapshot.Commit, error) {
	return t.Table.History(), nil
}

// resolvePair pins both sides, before any data is read.
func (s *session) resolvePair(ctx context.Context, left, right Source, opts Options) (l, r *snapshot.Snapshot, err error) {
	if opts.MergeBase {
		if left, err = s.mergeBase(ctx, left, right); err != nil {
			return nil, nil, fmt.Errorf("--merge-base: %w", err)
		}
	}
	if s.inputs, err = newInputs(left, right, opts.Inputs); err != nil {
		return nil, nil, err
	}
	if l, r, err = s.resolveSides(ctx, left, right, opts); err != nil {
		return nil, nil, err
	}
	return l, r, opts.guardOutputs(l, r)
}

func (s *session) resolve(ctx context.Context, source Source) (*snapshot.Snapshot, error) {
	if source.pinned != nil {
		return source.pinned, nil
	}
	operand := source.String()
	source, err := s.identify(ctx, source)
	if err != nil {
		return nil, err
	}
	var pinned *snapshot.Snapshot
	switch {
	case source.isTable():
		pinned, err = s.resolveTable(ctx, source)
	case s.server != nil:
		pinned, err = s.resolveServedFiles(ctx, source)
	case source.format == snapshot.Parquet:
		pinned, err = parquet.Open(ctx, s.store, source.location)
	case source.format == snapshot.Query:
		pinned, err = s.resolveQuery(ctx, source.location)
	case source.format == snapshot.Database:
		if err = s.reach(ctx, source); err == nil {
			pinned, err = query.OpenTable(ctx, s.conn, source.location)
		}
	default:
		err = fmt.Errorf("%s sources are not supported", source.format)
	}
	if err == nil && source.ref != "" && !source.isTable() {
		err = errNoVersions(source.location)
	}
	if err != nil {
		return nil, err
	}
	pinned.Operand = operand
	return pinned, nil
}

func (s Source) isTable() bool {
	return s.format == snapshot.Delta || s.format == snapshot.Iceberg || s.format == snapshot.Spark
}

func errNoVersions(location string) error {
	return fmt.Errorf("%s is not a Delta or Iceberg table, so it has no versions; give two operands to compare", location)
}

// identify settles a source's format. A folder that is a table is never read as loose files.
func (s *session) identify(ctx context.Context, source Source) (Source, error) {
	source = source.withRefSplit()
	if s.server != nil && source.location != "" {
		return s.identifyServed(ctx, source)
	}
	source.location = storage.Normalize(source.location)
	if source.location == "" {
		return source, errors.New("the operand names no file or table")
	}
	if err := s.reach(ctx, source); err != nil {
		return source, err
	}
	if source.format != "" && source.format != snapshot.Parquet {
		return source, nil
	}
	if source.format == "" && strings.HasSuffix(source.location, ".metadata.json") {
		source.format = snapshot.Iceberg
		return source.asPath(), nil
	}
	source.format = snapshot.Parquet
	if !s.store.MayBeFolder(ctx, source.location) {
		return source, nil
	}
	if found, err := delta.IsTable(ctx, s.store, source.location); found || err != nil {
		source.format = snapshot.Delta
		return source, err
	}
	found, err := iceberg.IsTable(ctx, s.store, source.location)
	if found {
		source.format = snapshot.Iceberg
		return source.asPath(), err
	}
	return source, err
}

// asPath keeps a relative path from being taken for a catalog's name.
func (s Source) asPath() Source {
	if !storage.IsRemote(s.location) && !strings.ContainsAny(s.location[:1], "./") && !strings.Contains(s.location, ":") {
		s.location = "./" + s.location
	}
	return s
}

func (s *session) resolveTable(ctx context.Context, source Source) (*snapshot.Snapshot, error) {
	t, r, err := s.loadTable(ctx, source)
	if err != nil {
		return nil, err
	}
	return t.Snapshot(ctx, r)
}

func (s *session) loadTable(ctx context.Context, source Source) (table, ref.Ref, error) {
	r, err := ref.Parse(source.ref)
	if err != nil {
		return nil, r, err
	}
	name := string(source.format) + ":" + strings.TrimSuffix(source.location, "/") + fmt.Sprintf("%q", source.catalog)
	if t, ok := s.tables[name]; ok {
		return t, r, nil
	}
	var t table
	switch {
	case s.server != nil && source.isTable():
		t, err = s.server.Load(ctx, source.format, source.location)
	case source.format == snapshot.Spark:
		err = fmt.Errorf("%s is a table of a Spark server; name the server with --engine sc://HOST:PORT", source)
	case source.format == snapshot.Delta:
		t, err = delta.Load(ctx, s.store, source.location)
	case source.format == snapshot.Iceberg:
		var loaded *iceberg.Table
		loaded, err = iceberg.Load(ctx, s.store, source.location, source.catalog)
		t = icebergTable{loaded}
	default:
		err = fmt.Errorf("there is no Delta or Iceberg table at %s", source.location)
	}
	if err != nil {
		return nil, r, err
	}
	s.tables[name] = t
	return t, r, nil
}

// mergeBase returns the common ancestor of two refs of one Iceberg table.
func (s *session) mergeBase(ctx context.Context, left, right Source) (Source, error) {
	var tables [2]table
	var refs [2]ref.Ref
	for i, source := range []Source{left, right} {
		source, err := s.identify(ctx, source)
		if err == nil && source.isTable() {
			tables[i], refs[i], err = s.loadTable(ctx, source)
		}
		if err != nil {
			return left, err
		}
	}
	branching, ok := tables[0].(interface {
		MergeBase(left, right ref.Ref) (ref.Ref, error)
	})
	if !ok || tables[0] != tables[1] {
		return left, errors.New("both sides must be refs of one Iceberg table")
	}
	base, err := branching.MergeBase(refs[0], refs[1])
	return left.At(base.Name), err
}
