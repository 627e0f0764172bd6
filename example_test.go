package lakediff_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/lakediff/lakediff"
)

var (
	ordersBefore = lakediff.Parquet("testdata/example/before.parquet")
	ordersAfter  = lakediff.Parquet("testdata/example/after.parquet")
)

func ExampleDiff() {
	ctx := context.Background()
	result, err := lakediff.Diff(ctx,
		lakediff.Parquet("testdata/example/before.parquet"),
		lakediff.Parquet("testdata/example/after.parquet"),
		lakediff.Options{Key: []string{"id"}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = result.Close() }()

	fmt.Println(result.Summary.Added, "added,", result.Summary.Removed, "removed,", result.Summary.Changed, "changed")
	for cell, err := range result.Cells(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(cell.Key.Values, cell.Path, cell.Old, "→", cell.New)
	}
	// Output:
	// 1 added, 1 removed, 2 changed
	// [2] tags[1] fragile → express
	// [3] status paid → shipped
	// [3] address.city Leiden → Delft
}

func ExampleResult_Changed() {
	ctx := context.Background()
	result, err := lakediff.Diff(ctx, ordersBefore, ordersAfter, lakediff.Options{Key: []string{"id"}, Columns: []string{"address"}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = result.Close() }()

	for row, err := range result.Changed(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		was, _ := row.Old.Get("address")
		is, _ := row.New.Get("address")
		fmt.Println(was, is)
	}
	// Output:
	// {"city":"Leiden","zip":"2311"} {"city":"Delft","zip":"2311"}
}

func ExampleExplain() {
	script, err := lakediff.Explain(context.Background(), ordersBefore, ordersAfter, lakediff.Options{Key: []string{"id"}})
	if err != nil {
		log.Fatal(err)
	}
	firstLine, _, _ := strings.Cut(script, "\n")
	fmt.Println(firstLine)
	// Output:
	// -- lakediff program, version 1, for DuckDB
}

func ExampleAssignment() {
	result, err := lakediff.Diff(context.Background(), ordersBefore, ordersAfter, lakediff.Options{
		Key: []string{"id"}, Columns: []string{"status"},
		Set: []lakediff.Assignment{{Column: "status", SQL: "replace(status, 'shipped', 'paid')"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = result.Close() }()

	fmt.Println(result.Summary.Changed, "changed")
	// Output:
	// 0 changed
}

func ExampleDiffTables() {
	result, err := lakediff.DiffTables(context.Background(), lakediff.Source{}, lakediff.Source{}, lakediff.TablesOptions{
		Pairs: []lakediff.TablePair{
			{Name: "archive", Left: ordersBefore, Right: ordersBefore},
			{Name: "orders", Left: ordersBefore, Right: ordersAfter},
		},
		Overrides: []lakediff.TableOverride{{Tables: "orders", Apply: func(_, _ *lakediff.Source, opts *lakediff.Options) error {
			opts.Key = []string{"id"}
			return nil
		}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = result.Close() }()

	for _, table := range result.Tables {
		if table.Err != nil {
			log.Fatal(table.Err)
		}
		fmt.Println(table.Name, "is", table.Status, "with", table.Result.Summary.Changed, "changed rows")
	}
	// Output:
	// archive is same with 0 changed rows
	// orders is different with 2 changed rows
}

func ExampleChanges() {
	customers := lakediff.Delta("testdata/example/customers")
	opts := lakediff.Options{Key: []string{"id"}, Where: "id = 4711", Columns: []string{"credit_limit"}}
	for revision, err := range lakediff.Changes(context.Background(), customers, "", opts) {
		switch {
		case err != nil:
			log.Fatal(err)
		case revision.Gap != "":
			fmt.Println("version", revision.Commit.Version, "cannot be compared:", revision.Gap)
		case revision.Result != nil:
			fmt.Println("version", revision.Commit.Version, revision.Commit.Operation)
		}
	}
	// Output:
	// version 3 UPDATE
	// version 0 WRITE
}

func ExampleResult_WriteRepair() {
	ctx := context.Background()
	result, err := lakediff.Diff(ctx, ordersBefore, ordersAfter, lakediff.Options{Key: []string{"id"}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = result.Close() }()

	repair := lakediff.RepairOptions{Target: "shop.orders", Dialect: lakediff.DialectDuckDB}
	if err := result.WriteRepair(ctx, os.Stdout, repair); err != nil {
		log.Fatal(err)
	}
}

func ExampleErrRepeatedKey() {
	_, err := lakediff.Diff(context.Background(), ordersBefore, ordersAfter, lakediff.Options{Key: []string{"status"}})
	fmt.Println(errors.Is(err, lakediff.ErrRepeatedKey))
	// Output:
	// true
}
