package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// The last part of the work, such as packing a workbook, may not notice an interruption.
func TestAnInterruptionKeepsTheEarlierReport(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report.txt")
	if err := os.WriteFile(file, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := withOpen(ctx, &console{}, []destination{{file: file}}, func(outs []openDestination) error {
		interrupt()
		_, err := io.WriteString(outs[0], "later")
		return err
	})
	if data, _ := os.ReadFile(file); !errors.Is(err, context.Canceled) || string(data) != "earlier" {
		t.Errorf("got %v, and the file holds %q", err, data)
	}
}
