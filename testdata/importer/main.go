// Command importer stands for a user's program. scripts/check-install builds it as a module of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/lakediff/lakediff"
)

func main() {
	equal, err := compare(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if !equal {
		os.Exit(1)
	}
}

func compare(ctx context.Context, left, right string) (equal bool, err error) {
	result, err := lakediff.Diff(ctx, lakediff.Operand(left), lakediff.Operand(right), lakediff.Options{Key: []string{"id"}})
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, result.Close()) }()
	return result.Equal(), result.WriteJSON(ctx, os.Stdout, 0)
}
