//go:build !unix

package testenv

import (
	"os/exec"
	"testing"
)

func dropRoot(testing.TB, *exec.Cmd) {}
