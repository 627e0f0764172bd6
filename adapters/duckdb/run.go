package duckdb

import (
	"context"
	"reflect"
	"time"

	driver "github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// interruptEvery is how often a cancelled statement is told so. The engine forgets it whenever the next one starts.
const interruptEvery = 50 * time.Millisecond

// Run is Exec for statements that take long to plan. The driver prepares each one first, and DuckDB then plans it
// again to execute it, so this goes round the driver.
func (c *Conn) Run(ctx context.Context, statements string) error {
	return c.attempt(ctx, statements, func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return c.conn.Raw(func(raw any) error {
			connection := connectionOf(raw)
			defer interruptWhenDone(ctx, connection)()
			var result mapping.Result
			defer mapping.DestroyResult(&result)
			if mapping.Query(connection, statements, &result) == mapping.StateError {
				return &driver.Error{Type: driver.ErrorType(mapping.ResultErrorType(&result)), Msg: mapping.ResultError(&result)}
			}
			return nil
		})
	})
}

// connectionOf takes the engine's own handle from a connection of the driver, which does not export it.
func connectionOf(raw any) mapping.Connection {
	return mapping.Connection{Ptr: reflect.ValueOf(raw).Elem().FieldByName("conn").FieldByName("Ptr").UnsafePointer()}
}

// interruptWhenDone returns a function that ends the watch, after which no statement is interrupted.
func interruptWhenDone(ctx context.Context, connection mapping.Connection) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	neverStarts := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for {
			mapping.Interrupt(connection)
			select {
			case <-stopping:
				return
			case <-time.After(interruptEvery):
			}
		}
	})
	return func() {
		if close(stopping); !neverStarts() {
			<-stopped
		}
	}
}
