package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lakediff/lakediff"
)

// cli is the grammar. The Run method of a command can take a context.Context and a *console.
type cli struct {
	Diff       diffCommand       `cmd:"" default:"withargs" help:"Compare two datasets. This is the default command."`
	History    historyCommand    `cmd:"" help:"List the versions of a Delta, Iceberg or DuckLake table, or what each one changed."`
	Extensions extensionsCommand `cmd:"" help:"Show or install the DuckDB extensions that lakediff can use."`
	Migrate    migrateCommand    `cmd:"" help:"Apply ordered SQL migrations, and show what each one changed."`
	Completion completionCommand `cmd:"" help:"Print a completion script for bash, zsh or fish."`

	Version kong.VersionFlag `help:"Show the versions of lakediff, DuckDB and the SQL program."`
}

// groups gives the titles for the group tags of flags. A tag that is not here is its own title.
var groups = kong.Groups{
	"changes": "What each commit changed:",
	"tables":  "Many tables:",
	"rows":    "Matching rows:",
	"scope":   "What to compare:",
	"values":  "What counts as equal:",
	"output":  "Output:",
	"gate":    "Gate:",
	"reading": "Reading tables:",
	"text":    "Text files (each is detected; write left=VALUE or right=VALUE for one side):",
	"queries": "Queries:",
	"engine":  "Engine:",
}

var errNoOperands = errors.New("name two datasets, as in: lakediff old.parquet new.parquet -k id; see lakediff --help")

func execute(ctx context.Context, console *console, args []string) error {
	answered := false // By --help or --version.
	answer := &strings.Builder{}
	parser, err := kong.New(&cli{},
		kong.Name("lakediff"),
		kong.Writers(answer, console.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.Vars{"version": version()},
		kong.WithHyphenPrefixedParameters(true),
		kong.Help(printHelp),
		kong.HelpOptions{WrapUpperBound: 110},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(console),
		groups)
	if err != nil {
		return err
	}
	file, args, err := configured(parser, args)
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	switch {
	case answered:
		_, err := io.WriteString(console.stdout, answer.String())
		return err
	case len(args) == 0:
		return errNoOperands
	case err != nil:
		return fmt.Errorf("%s; see lakediff --help", strings.TrimSuffix(err.Error(), "?"))
	}
	return spelledAsFlags(parsed, parsed.Run(file))
}

// release is set by the linker in a wheel's binary, so that the command and the package name one version.
var release string

func version() string {
	var module string
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return fmt.Sprintf("lakediff %s, DuckDB %s, SQL program version %v",
		cmp.Or(release, module, "(devel)"), lakediff.DuckDBVersion, lakediff.ProgramVersion)
}
