package spark

import (
	"context"
	"errors"

	"github.com/lakediff/lakediff/sql"
)

// Scripted is a connection that takes several statements at once, as DuckDB's does.
type Scripted struct {
	*Conn
	// CleanUp is run before the session is released, even after a cancellation: what a session caches outlives it.
	CleanUp string
}

// Exec runs the statements in turn.
func (s *Scripted) Exec(ctx context.Context, script string) error {
	for _, statement := range sql.SparkStatements(script) {
		if err := s.Conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Close cleans up, and releases the session.
func (s *Scripted) Close() error {
	var err error
	if !s.silent.Load() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*s.patience.farewell)
		defer cancel()
		if err = s.Exec(ctx, s.CleanUp); !refused(err) {
			err = nil // The server is gone, which has been reported, and so is its cache.
		}
	}
	return errors.Join(err, s.Conn.Close())
}

// IsLoopback reports whether an address names a server on this machine.
func IsLoopback(address string) bool {
	a, err := parseAddress(address)
	return err == nil && a.isLoopback()
}
