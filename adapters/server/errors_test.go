package server

import (
	"strings"
	"testing"

	"github.com/lakediff/lakediff/adapters/duckdb"
)

func TestAConnectionThatIsClosedAtOnceKeepsItsCause(t *testing.T) {
	err := Explain(&duckdb.Error{Cause: `Unable to connect to Postgres at "host=db": connection to server at "db", port 5432 failed: ` +
		"server closed the connection unexpectedly \tThis probably means the server terminated abnormally"})
	if want := "failed: server closed the connection unexpectedly; try again"; !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %q, want it to end in %q", err, want)
	}
}
