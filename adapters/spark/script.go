package spark

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lakediff/lakediff/sql"
)

// Scripted is a connection that takes several statements at once, as DuckDB's does.
// What they cache would outlive the session, so it is dropped on closing, even after a cancellation.
type Scripted struct {
	*Conn

	mu     sync.Mutex
	cached []string
}

var cacheStatement = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^CACHE TABLE (\w+) AS\s(.*)`) })

// Exec runs the statements in turn.
func (s *Scripted) Exec(ctx context.Context, script string) (err error) {
	for _, statement := range sql.SparkStatements(script) {
		if parts := cacheStatement().FindStringSubmatch(statement); parts != nil {
			err = s.cache(ctx, parts[1], parts[2])
		} else {
			err = s.Conn.Exec(ctx, statement)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cache stores a query under a name of this session's own, and gives that the name that was asked for.
// Dropping a view uncaches every view of its name, in all sessions, which would undo the work of another run.
func (s *Scripted) cache(ctx context.Context, name, query string) error {
	private := name + "_" + strings.ReplaceAll(s.session, "-", "")
	s.mu.Lock()
	s.cached = append(s.cached, private)
	s.mu.Unlock()
	table := object{"Name": name, "Private": private, "Query": query}
	_, err := s.probe(ctx, "cache", table)
	if err == nil {
		_, err = s.probe(ctx, "cache_alias", table)
	}
	return err
}

// Close drops what was cached, and releases the session.
func (s *Scripted) Close() error {
	s.mu.Lock()
	cached := s.cached
	s.cached = nil
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), 2*s.patience.farewell)
	defer cancel()
	var errs []error
	for _, name := range slices.Backward(cached) {
		if s.silent.Load() {
			break
		}
		_, err := s.probe(ctx, "cache_drop", name)
		if err != nil && !refused(err) {
			break // The server is out of reach, which has been reported.
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, s.Conn.Close())...)
}

// IsLoopback reports whether an address names a server on this machine.
func IsLoopback(address string) bool {
	a, err := parseAddress(address)
	return err == nil && a.isLoopback()
}
