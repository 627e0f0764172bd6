//go:build unix

package main

import (
	"os"
	"syscall"
)

// writeSignals come from a closed pipe and from a limit on the size of files. They must fail the write,
// and not end the process before it has cleaned up.
var writeSignals = []os.Signal{syscall.SIGPIPE, syscall.SIGXFSZ}
