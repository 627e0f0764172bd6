// Notices prints the licences of Go and of the modules in the command, which ask to be passed on with the binary.
// The archive and the wheel both carry its output. Run it from the top of the checkout.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `lakediff is built with Go and the modules below. It also holds DuckDB, under the licence of DuckDB's bindings.
The libraries that DuckDB bundles have their licences in its source: https://github.com/duckdb/duckdb

`

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

func main() {
	log.SetFlags(0)
	listed := goOutput("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/lakediff")
	text := bytes.NewBufferString(preface)
	// Some systems' packages of Go keep its licence elsewhere, so only a module must have one.
	appendNotices(text, "Go", goOutput("env", "GOROOT"))
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n"))) {
		if module, folder, ok := strings.Cut(line, " "); ok && !appendNotices(text, module, folder) {
			log.Fatalf("the module %s has no licence file in %s", module, folder)
		}
	}
	if _, err := text.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func appendNotices(text *bytes.Buffer, owner, folder string) (found bool) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
			continue
		}
		notice, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprintf(text, "==== %s: %s\n\n%s\n", owner, entry.Name(), notice)
		found = true
	}
	return found
}

func goOutput(args ...string) string {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		log.Fatalf("go %s: %v", args[0], err)
	}
	return strings.TrimSpace(string(output))
}
