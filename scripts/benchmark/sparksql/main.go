// Command sparksql runs one query on a Spark Connect server and prints the first column of its result.
// The benchmark times it, so that the plain join pays no more for its client than lakediff does.
//
// Usage: sparksql ADDRESS QUERY
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/lakediff/lakediff/adapters/spark"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sparksql:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 2 {
		return errors.New("usage: sparksql ADDRESS QUERY")
	}
	conn, err := spark.Open(ctx, args[0])
	if err != nil {
		return err
	}
	rows, err := conn.Query(ctx, args[1])
	for _, row := range rows {
		fmt.Println(row.Text(0))
	}
	return errors.Join(err, conn.Close())
}
