package spark

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/sql"
)

func render(probe string, data any) (string, error) { return sql.SparkProbe.Render(probe, data) }

func (c *Conn) probe(ctx context.Context, name string, data any) ([]engine.Row, error) {
	query, err := render(name, data)
	if err != nil {
		return nil, err
	}
	return c.Query(ctx, query)
}

// probeRow runs a probe that gives exactly one row.
func (c *Conn) probeRow(ctx context.Context, name string, data any) (engine.Row, error) {
	rows, err := c.probe(ctx, name, data)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("the Spark server gave %d rows where one was due", len(rows))
	}
	return rows[0], nil
}

// reader is one of Spark's file sources with its options. Columns names the probe that spells its schema, if any.
type reader struct {
	Format, Columns string
	Options         map[string]string
}

// view lists the reader's files on the server, and returns the name of a view over them.
func (c *Conn) view(ctx context.Context, r reader) (string, error) {
	name := fmt.Sprint("lakediff_probe_", c.views.Add(1))
	_, err := c.probe(ctx, "view", struct {
		View string
		reader
	}{name, r})
	return name, err
}

// failedWith reports whether the server failed with one of these classes of error, or with a subclass.
func failedWith(err error, classes ...string) bool {
	var failure *Error
	if !errors.As(err, &failure) {
		return false
	}
	for _, class := range classes {
		if strings.HasPrefix(failure.Class, class) {
			return true
		}
	}
	return false
}
