package storage

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/testenv"
)

// withRepository returns a store with no extensions installed, which downloads them from the handler.
func withRepository(t *testing.T, config Config, repository http.Handler) *Store {
	server := httptest.NewServer(repository)
	t.Cleanup(server.Close)
	testenv.HideAWS(t)
	t.Setenv("LAKEDIFF_OFFLINE", "")
	t.Setenv(duckdb.ExtensionDirVariable, filepath.Join(t.TempDir(), "it's here"))
	return newStore(t, config, "SET custom_extension_repository = '"+server.URL+"'")
}

func TestOnlyWhatIsNeededIsDownloadedAndAnnounced(t *testing.T) {
	var notices []string
	config := Config{Notify: func(message string) { notices = append(notices, message) }}
	store := withRepository(t, config, testenv.Repository(t, func(string, []byte) {}))
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for _, location := range []string{"local", "s3://a/table", "gs://b/table"} {
		must(t, store.Prepare(t.Context(), location))
	}
	if want := []string{"downloading the httpfs extension for DuckDB " + duckdb.Version}; !slices.Equal(notices, want) {
		t.Errorf("was told %q, want %q", notices, want)
	}
	for name, want := range map[string]bool{"httpfs": true, "aws": false} {
		if got, err := store.conn.Installed(t.Context(), name); err != nil || got != want {
			t.Errorf("%s installed: %v, %v", name, got, err)
		}
	}
}

func TestAlteredExtensionIsRefused(t *testing.T) {
	store := withRepository(t, Config{}, testenv.Repository(t, func(_ string, build []byte) { build[len(build)/2]++ }))
	wantError(t, store.Prepare(t.Context(), "gs://bucket/a"), "not signed by DuckDB")
}

func TestFailedDownloadNamesTheWayOut(t *testing.T) {
	store := withRepository(t, Config{}, http.NotFoundHandler())
	wantError(t, store.Prepare(t.Context(), "gs://bucket/a"), "(HTTP 404); check the network, or put the extension in")
	wantError(t, store.conn.Exec(t.Context(), "CREATE SECRET (TYPE azure)"), "run `lakediff extensions install`")
}

func TestNothingIsDownloadedOffline(t *testing.T) {
	store := withRepository(t, Config{}, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was requested", r.URL)
	}))
	wantError(t, store.conn.Require(t.Context(), Config{Offline: true}, "delta"), "delta extension is not installed")
	t.Setenv("LAKEDIFF_OFFLINE", "1")
	wantError(t, store.conn.Require(t.Context(), Config{}, "iceberg"), "avro extension is not installed")
}
