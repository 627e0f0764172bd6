//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// dropRoot gives a command and its folder to the user nobody, because PostgreSQL will not run as root.
func dropRoot(t testing.TB, cmd *exec.Cmd) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	if err := os.Chown(cmd.Dir, nobody, nobody); err != nil {
		t.Fatal(err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}
