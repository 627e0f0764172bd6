package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

// supervisor runs the server until its input ends. That is when the test binary ends, however it does,
// so no package needs a TestMain.
const supervisor = `
"$0" "$1" "$2" --conf 'spark.driver.extraJavaOptions=-XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m' &
server=$!
exec 3<&0
(read -r _ <&3; kill -9 "$server") &
wait "$server"
rm -rf "$2"`

var sparkServer struct {
	once    sync.Once
	address string
	err     error
	// lifeline is kept from the garbage collector, which would close it.
	lifeline *os.File
}

// Spark returns the address of a Spark Connect server as scripts/spark-server starts it: on loopback, with Delta on
// the session catalog and an Iceberg Hadoop catalog named "lake". One server serves the whole test binary and stops
// with it. LAKEDIFF_TEST_SPARK names a running one to use instead, so give tables names that no other run has.
func Spark(t testing.TB) string {
	t.Helper()
	if address := os.Getenv("LAKEDIFF_TEST_SPARK"); address != "" {
		return address
	}
	tools := filepath.Dir(Tool(t, "jars"))
	port := strconv.Itoa(FreePort(t))
	sparkServer.once.Do(func() {
		sparkServer.address, sparkServer.err = "sc://127.0.0.1:"+port, startSpark(tools, port)
	})
	if sparkServer.err != nil {
		t.Fatal(sparkServer.err)
	}
	return sparkServer.address
}

func startSpark(tools, port string) error {
	folder, err := os.MkdirTemp("", "lakediff-spark-")
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	input, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	sparkServer.lifeline = lifeline

	command := exec.Command("bash", "-c", supervisor, filepath.Join(Root(), "scripts", "spark-server"), port, folder)
	command.Env = append(os.Environ(), "LAKEDIFF_TOOLS="+tools)
	command.Stdin, command.Stdout, command.Stderr = input, log, log
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for deadline := time.After(5 * time.Minute); ; {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(200 * time.Millisecond):
			continue
		case <-ended:
		case <-deadline:
		}
		output := make([]byte, 1<<16)
		n, _ := log.ReadAt(output, 0) // The folder may be gone by now.
		return fmt.Errorf("the Spark server did not start:\n%s", output[:n])
	}
}
