package testenv

import "testing"

// Extensions makes DuckDB's signed extensions count as installed for the rest of the test, and returns their folder.
func Extensions(t testing.TB) string {
	t.Helper()
	folder := Tool(t, "extensions")
	t.Setenv("LAKEDIFF_EXTENSION_DIR", folder)
	return folder
}
