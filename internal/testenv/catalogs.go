package testenv

import (
	"os"
	"strings"
	"testing"
)

// HideCatalogs keeps a test from the machine's Iceberg catalogs. It returns the folder that stands in for home.
func HideCatalogs(t testing.TB) string {
	t.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "PYICEBERG_") || name == "GOICEBERG_HOME" {
			t.Setenv(name, "") // So that it is restored.
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}
