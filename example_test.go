package lakediff_test

import (
	"context"
	"errors"
	"fmt"
	"log"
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

func ExampleErrRepeatedKey() {
	_, err := lakediff.Diff(context.Background(), ordersBefore, ordersAfter, lakediff.Options{Key: []string{"status"}})
	fmt.Println(errors.Is(err, lakediff.ErrRepeatedKey))
	// Output:
	// true
}
