package main

import (
	"io"
	"strings"
	"syscall"
	"testing"
)

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestHelpIntoAClosedPipeSaysNothing(t *testing.T) {
	for _, args := range [][]string{{"--help"}, {"migrate", "--help"}, {"--version"}} {
		var stderr strings.Builder
		c := &console{stdout: closedPipe{}, stderr: &stderr, progress: &progressBar{out: io.Discard}}
		if code := exitCode(c, execute(t.Context(), c, args)); code != exitFailed || stderr.Len() > 0 {
			t.Errorf("%v: exit code %d and %q, want 2 and nothing", args, code, stderr.String())
		}
	}
}
