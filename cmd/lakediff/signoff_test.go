package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/internal/testenv"
)

// TestSignOffGuide runs the comparisons of the guide against a real server and catalog, and expects the reports that it shows.
func TestSignOffGuide(t *testing.T) {
	uri, folder, root := testenv.Postgres(t), t.TempDir(), testenv.Root()
	testenv.Extensions(t)
	testenv.HideCatalogs(t)
	server, err := url.Parse(uri)
	if err != nil {
		t.Fatal(err)
	}
	password, _ := server.User.Password()
	run := func(name string, args ...string) (string, int) {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Env = folder, append(os.Environ(), "LAKEDIFF_OFFLINE=",
			"PGHOST="+server.Hostname(), "PGPORT="+server.Port(), "PGUSER="+server.User.Username(), "PGPASSWORD="+password,
			"PYICEBERG_CATALOG__PROD__URI=sqlite:///"+folder+"/catalog.db", "PYICEBERG_CATALOG__PROD__WAREHOUSE=file://"+folder)
		output, err := command.CombinedOutput()
		return string(output), codeOf(err)
	}
	prepare := func(name string, args ...string) {
		if output, code := run(name, args...); code != 0 {
			t.Fatalf("%s %s: %s", name, args, output)
		}
	}
	psql, python := testenv.Tool(t, "conda/bin/psql"), testenv.Tool(t, "venv/bin/python")
	migration := filepath.Join(root, "scripts", "fixtures", "iceberg_shop.py")
	prepare(psql, "--no-psqlrc", "--command=CREATE DATABASE shop", "postgres")
	prepare(psql, "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+filepath.Join(root, "testdata", "signoff", "shop.sql"), "shop")
	prepare(python, migration)

	guide := manual(t)[filepath.Join(root, "docs", "sign-off.md")]
	steps := regexp.MustCompile("(?s)```sh\n(lakediff .*?)```.*?```text\n(.*?)```").FindAllStringSubmatch(guide, -1)
	if len(steps) != 3 {
		t.Fatalf("the guide has %d comparisons", len(steps))
	}
	follow := func(step []string, wantCode int) {
		report, code := run("sh", "-c", step[1])
		if !strings.Contains(report, step[2]) || code != wantCode || strings.Contains(report, "@example.") {
			t.Errorf("%s: exit code %d, and the guide shows another report than this, or an address is not masked:\n%s", step[1], code, report)
		}
	}
	follow(steps[0], exitDifferent)
	steps[1][1] = strings.TrimSpace(steps[1][1]) + " -o - -o faults.html"
	follow(steps[1], exitDifferent)
	prepare(python, migration, "--mended")
	follow(steps[2], exitSame)
	for _, name := range []string{"faults.html", "signoff.html"} {
		page, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil || !strings.Contains(string(page), "order_items") || strings.Contains(string(page), "@example.") {
			t.Errorf("%s lacks a table, or an address is not masked: %v", name, err)
		}
	}
}
