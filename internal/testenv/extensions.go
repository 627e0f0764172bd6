package testenv

import (
	"compress/gzip"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// Extensions makes DuckDB's signed extensions count as installed for the rest of the test, and returns their folder.
func Extensions(t testing.TB) string {
	t.Helper()
	folder := Tool(t, "extensions")
	t.Setenv("LAKEDIFF_EXTENSION_DIR", folder)
	return folder
}

// Repository serves the signed extensions as DuckDB's own repository does. Visit sees each one first, and may change it.
func Repository(t testing.TB, visit func(name string, build []byte)) http.HandlerFunc {
	t.Helper()
	folder := Tool(t, "extensions")
	return func(w http.ResponseWriter, r *http.Request) {
		build, err := os.ReadFile(filepath.Join(folder, strings.TrimSuffix(r.URL.Path, ".gz")))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		visit(strings.TrimSuffix(path.Base(r.URL.Path), ".duckdb_extension.gz"), build)
		packed, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		_, _ = packed.Write(build) // The client notices a failure.
		_ = packed.Close()
	}
}
