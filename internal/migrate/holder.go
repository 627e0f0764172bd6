package migrate

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// newHolder names this run as "PID@HOST MACHINE NONCE".
func newHolder() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%d@%s %s %s", os.Getpid(), strings.Join(strings.Fields(host), "-"), machine(), rand.Text()[:12])
}

func describeHolder(holder string) string {
	process, _, _ := strings.Cut(holder, " ")
	return "process " + strings.Replace(process, "@", " on ", 1)
}

const unknownMachine = "-"

// machine identifies the set of processes whose ids mean the same as this one's. A host's name does not,
// because containers and clones share it.
func machine() string {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	if bootErr != nil || namespaceErr != nil {
		return unknownMachine
	}
	return digest(string(boot) + namespace)[:12]
}

// hasEnded reports whether the holder is certain to be dead, which can be known only on its own machine.
func hasEnded(holder string) bool {
	fields := strings.Fields(holder)
	if len(fields) != 3 || fields[1] == unknownMachine || fields[1] != machine() {
		return false
	}
	id, _, _ := strings.Cut(fields[0], "@")
	pid, err := strconv.Atoi(id)
	if err != nil {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	// Signal 0 is never delivered: it only asks whether the process is there.
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
