package testenv

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"
	"time"
)

// startupLimit is generous because a loaded machine is slow to start a server.
const startupLimit = 2 * time.Minute

// runServer starts a server that ends with the test, and waits until ready succeeds.
func runServer(t testing.TB, server *exec.Cmd, ready func() error) {
	t.Helper()
	var output bytes.Buffer
	server.Stdout, server.Stderr = &output, &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // It is killed, so it always fails.
		close(ended)
	}()
	stop := func() {
		_ = server.Process.Kill() // It may have ended already.
		<-ended
	}
	t.Cleanup(stop)
	deadline := time.After(startupLimit)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-ended:
		case <-deadline:
			stop()
		}
		t.Fatalf("%s did not start: %v\n%s", filepath.Base(server.Path), err, &output)
	}
}

// send makes a request, and takes any answer but success for an error.
func send(request *http.Request) error {
	client := http.Client{Timeout: time.Minute}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s %s", request.Method, request.URL.Path, response.Status, body)
	}
	return err
}

// upload puts a file at key, or the files of a folder below it.
func upload(t testing.TB, local, key string, put func(t testing.TB, key string, content []byte)) {
	t.Helper()
	err := filepath.WalkDir(local, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		below, err := filepath.Rel(local, file)
		if err != nil {
			return err
		}
		content, err := os.ReadFile(file)
		if err == nil {
			put(t, path.Join(key, filepath.ToSlash(below)), content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
