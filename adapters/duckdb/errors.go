package duckdb

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"
)

// Error is a failure inside the engine, cut down to its cause.
type Error struct {
	// Cause is the engine's message without its class, and without the excerpt of SQL that follows it.
	Cause string
	// Advice is the way out, where the cause is well known.
	Advice string
	// OnValue says that the engine failed on a value, which Cause may then quote.
	OnValue bool
}

func (e *Error) Error() string {
	if e.Advice == "" {
		return e.Cause
	}
	return e.Cause + "; " + e.Advice
}

var (
	errorClass   = regexp.MustCompile(`^([A-Za-z ]+ Error: |INTERNAL Error: )+`)
	refusedWrite = regexp.MustCompile(`Could not (?:write|fsync|truncate) file "(.*?)": ([A-Z][a-z/ -]*[a-z])`)
	sqlExcerpt   = regexp.MustCompile(`(?s)\n+(LINE \d+:|Stack Trace:|Possible (solutions|fixes):|This error signals).*`)
)

func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var failure *driver.Error
	if !errors.As(err, &failure) {
		return err
	}
	cause := sqlExcerpt.ReplaceAllString(errorClass.ReplaceAllString(failure.Msg, ""), "")
	cause = strings.TrimSpace(strings.ReplaceAll(cause, "\n", " "))
	if refused := explainWrite(cause); refused != nil {
		return refused
	}
	switch {
	case strings.Contains(cause, "No space left on device"), strings.Contains(cause, "max_temp_directory_size"):
		return &Error{Cause: "the disk is full", Advice: spillAdvice}
	case strings.HasSuffix(cause, "Too many open files"):
		return &Error{Cause: "too many open files", Advice: "raise the limit with ulimit -n, or lower --threads"}
	case failure.Type == driver.ErrorTypeOutOfMemory:
		return &Error{Cause: "out of memory", Advice: "raise --memory-limit, or lower --threads"}
	}
	if known := explainNetwork(failure.Type, cause); known != nil {
		return known
	}
	return &Error{Cause: cause, OnValue: slices.Contains(valueErrors, failure.Type)}
}

const spillAdvice = "free some space, or spill to another disk with --temp-dir"

// explainWrite is for a write that the system refused. Unless that was of spilled data, the error is an fs.PathError.
func explainWrite(cause string) error {
	parts := refusedWrite.FindStringSubmatch(cause)
	if parts == nil {
		return nil
	}
	path, reason := parts[1], strings.ToLower(parts[2])
	if reason == "no space left on device" {
		reason = "the disk is full"
	}
	if strings.HasPrefix(filepath.Base(path), "duckdb_temp_") {
		return &Error{Cause: "cannot spill to the temporary folder: " + reason, Advice: spillAdvice}
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: errors.New(reason)}
}

var valueErrors = []driver.ErrorType{
	driver.ErrorTypeConversion, driver.ErrorTypeOutOfRange, driver.ErrorTypeDecimal, driver.ErrorTypeInvalidInput,
}
