# What scripts/setup installs goes here.
export LAKEDIFF_TOOLS ?= $(CURDIR)/.tools
export AWS_EC2_METADATA_DISABLED := true

SHELL_SCRIPTS = $(shell git grep -lI '^.!/usr/bin/env bash')

.PHONY: build build-duckdb-1 build-duckdb-2 demo test test-python test-all test-race lint docs dist wheel bench clean

# DUCKDB=2 links DuckDB 2.0 in place of 1.5, through a copy of go.mod that names that release of the driver.
DUCKDB ?= 1
BINARY ?= lakediff

build: build-duckdb-$(DUCKDB)

build-duckdb-1:
	go build -o $(BINARY) ./cmd/lakediff

build-duckdb-2:
	mkdir -p .build
	cp go.mod go.sum .build/
	go get -modfile=.build/go.mod github.com/duckdb/duckdb-go/v2@v2.20000.0
	go build -modfile=.build/go.mod -tags duckdb2 -o $(BINARY) ./cmd/lakediff

# The example differs, so the exit code to expect is 1.
demo: build
	./lakediff testdata/example/before.parquet testdata/example/after.parquet -k id; test $$? = 1

test:
	go test ./...

test-python: build
	scripts/setup python
	LAKEDIFF_BINARY="$(abspath $(BINARY))" "$(LAKEDIFF_TOOLS)/venv/bin/python" -m pytest

# Adds the long tests, and those against real writers, servers, Spark and a browser. One package at a time, since each may start Spark.
test-all: test-python
	scripts/setup
	LAKEDIFF_TEST_ALL=1 go test -p 1 -timeout 45m ./...

# Every dependency is compiled again for this, which is far quicker without optimization.
test-race:
	go test -race -vet=off -gcflags='all=-N -l' -run 'TestSeveralDiffsAtOnce|TestLongResults|TestCancel' ./internal/acceptance

lint:
	scripts/setup python servers lint
	! gofmt -l $$(git ls-files '*.go') | grep .
	go vet ./...
	go mod tidy -diff
	"$(LAKEDIFF_TOOLS)/bin/golangci-lint" run ./...
	"$(LAKEDIFF_TOOLS)/venv/bin/ruff" check .
	"$(LAKEDIFF_TOOLS)/venv/bin/ruff" format --check .
	"$(LAKEDIFF_TOOLS)/venv/bin/mypy"
	"$(LAKEDIFF_TOOLS)/venv/bin/mypy" --config-file scripts/mypy.ini
	"$(LAKEDIFF_TOOLS)/conda/bin/shellcheck" $(SHELL_SCRIPTS)
	PATH="$(LAKEDIFF_TOOLS)/conda/bin:$$PATH" actionlint

docs:
	scripts/setup docs
	"$(LAKEDIFF_TOOLS)/docs/bin/mkdocs" build

dist:
	scripts/dist

wheel:
	python3 -m pip wheel --no-deps --wheel-dir dist .

bench:
	scripts/bench

clean:
	rm -rf lakediff dist .build
