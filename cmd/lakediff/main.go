// Command lakediff compares two datasets down to the cell. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/lakediff/lakediff/internal/scratch"
)

const (
	exitSame      = 0
	exitDifferent = 1
	exitFailed    = 2
)

// patience is how long interrupted work gets to stop by itself.
func patience(args []string) time.Duration {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "sc://") }) {
		return 30 * time.Second // A Spark server has to be told to stop, and to drop what it has cached.
	}
	return time.Second
}

var (
	// errDifferent ends a command that has already reported differences.
	errDifferent   = errors.New("there are differences")
	errInterrupted = errors.New("interrupted")
)

func main() {
	signal.Ignore(writeSignals...)
	interruptions := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Listening for it would undo nohup.
		interruptions = append(interruptions, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interruptions...)
	console := newConsole(os.Stdout, os.Stderr)
	err := supervise(ctx, patience(os.Args[1:]), func() error { return execute(ctx, console, os.Args[1:]) })
	code := exitCode(console, errors.Join(err, scratch.RemoveAll()))
	stop()
	os.Exit(code)
}

// supervise turns a panic into an error, and gives up on work that does not heed an interruption.
func supervise(ctx context.Context, patience time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v; this is a bug in lakediff, so please report it", cause)
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(patience):
		}
	}
	return errInterrupted
}

// exitCode reports err, unless the user knows of it already.
func exitCode(console *console, err error) int {
	switch {
	case err == nil:
		return exitSame
	case errors.Is(err, errDifferent):
		return exitDifferent
	case !errors.Is(err, syscall.EPIPE):
		console.fail(err)
	}
	return exitFailed
}
