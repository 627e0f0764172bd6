package acceptance

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"
)

func TestRunFailsAsExecDoes(t *testing.T) {
	t.Parallel()
	db := openDuckDB(t)
	for _, failing := range []string{
		"SELECT error('planted')", "SET VARIABLE v = (SELECT error('planted'))", "SELEC 1", "SELECT absent FROM range(1)",
		"FROM read_parquet('absent.parquet')", "CREATE TABLE numbers AS SELECT ('x' || range)::INTEGER FROM range(3)",
	} {
		for _, before := range []string{"", "SET VARIABLE v = 1; ", "SELECT 1; "} {
			statements := before + failing + "; CREATE TABLE went_on (i INTEGER)"
			got, want := db.Run(t.Context(), statements), db.Exec(t.Context(), statements)
			if want == nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %#v, want %#v", statements, got, want)
			}
		}
	}
	if _, err := db.Query(t.Context(), "FROM went_on"); err == nil {
		t.Error("a statement was run after one had failed")
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	t.Parallel()
	db := openDuckDB(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	endless := fmt.Sprintf("SET VARIABLE v = (SELECT max(hash(range)) FROM range(%d));", int64(1)<<60)
	if err := db.Run(ctx, endless+endless); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	if err := db.Run(t.Context(), "SELECT count(*) FROM range(100000)"); err != nil {
		t.Errorf("the next statement failed: %v", err)
	}
}
