package lakediff

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The search for a key reads the rows before there is a program.
func TestFileThatChangesDuringPlanning(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("id,v\n1,a\n2,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := openSession(t.Context(), Engine{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := s.close(); err != nil {
			t.Error(err)
		}
	}()
	opts := Options{InferKey: true}
	left, right, err := s.resolvePair(t.Context(), Operand(path), Operand(path), opts)
	if err == nil {
		err = os.Remove(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, err = s.compilePinned(t.Context(), left, right, opts, false)
	if err == nil || !strings.Contains(err.Error(), "a.csv changed while it was being read") {
		t.Errorf("got %v", err)
	}
}
