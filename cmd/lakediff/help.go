package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"
)

const usage = `Usage: lakediff LEFT RIGHT [flags]     compare two datasets
       lakediff TABLE[@REF] [flags]    show what one commit did
       lakediff COMMAND [flags]
`

const operandsAndExamples = `
Operands:
  a.parquet  dir/  'dir/*.parquet'  s3://...    Parquet files
  a.csv  a.json  a.csv.gz  'dir/*.csv'  -       Text files, and stdin
  a.xlsx  a.xlsx#SHEET                          A sheet of a workbook
  delta:PATH[@REF]                              A Delta table
  iceberg:PATH[@REF]                            An Iceberg table, by its folder or metadata file
  iceberg:CATALOG/NAMESPACE.TABLE[@REF]         An Iceberg table in a catalog
  duckdb:FILE/[SCHEMA.]TABLE                    A table or view in a DuckDB database
  postgresql://USER@HOST/DB/[SCHEMA.]TABLE      A PostgreSQL table or view. With the PG* variables: postgres:DB/TABLE
  mysql://USER@HOST/DB/TABLE                    A MySQL or MariaDB table or view
  ducklake:CATALOG/[SCHEMA.]TABLE[@REF]         A DuckLake table
  sql:FILE                                      The result of a query
  spark:TABLE[@REF]                             A table of the Spark server, with --engine

  REF is a version, a snapshot id, a branch, a tag or a time, and can end in ^ or ~N.

Examples:
  lakediff old.parquet new.parquet -k id
  lakediff old/ new/ -k id -x updated_at -t amount=0.01
  lakediff delta:orders@12 -k id
  lakediff history delta:orders --changes -k id --where 'id = 4711'
  lakediff iceberg:prod/sales.orders@main iceberg:prod/sales.orders@staging --accept added
  lakediff old.csv new.parquet -k id -n 500 -o report.html
  lakediff old.parquet new.parquet -k id --explain > diff.sql

Exit code: 0 for no differences, or only accepted ones; 1 for differences; 2 if there is no answer.
`

// printHelp gives the help of the default command at the top level too, since that is what most people come for.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if selected := ctx.Selected(); selected != nil && selected != ctx.Model.DefaultCmd {
		if selected.DefaultCmd != nil {
			selected.Flags = append(selected.Flags, selected.DefaultCmd.Flags...)
		}
		for _, flag := range selected.Flags {
			// A history shares the flags of a comparison, and takes these only to say why it has no use for them.
			flag.Hidden = flag.Hidden || selected.Name == "history" && (flag.Name == "accept" || flag.Name == "merge-base")
		}
		return kong.DefaultHelpPrinter(options, ctx)
	}
	diff, err := kong.Trace(ctx.Kong, []string{ctx.Model.DefaultCmd.Name})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(ctx.Stdout, usage); err != nil {
		return err
	}
	options.NoAppSummary = true
	if err := kong.DefaultHelpPrinter(options, diff); err != nil {
		return err
	}
	var commands strings.Builder
	for _, command := range ctx.Model.Children {
		fmt.Fprintf(&commands, "  %-12s%s\n", command.Name, command.Help)
	}
	_, err = io.WriteString(ctx.Stdout, "\nCommands:\n"+commands.String()+operandsAndExamples)
	return err
}
