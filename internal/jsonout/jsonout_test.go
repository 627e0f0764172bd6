package jsonout

import (
	"strings"
	"testing"
)

func TestWriteList(t *testing.T) {
	for want, items := range map[string][]string{
		"{\n  \"version\": 1,\n  \"names\": []\n}\n":                                  nil,
		"{\n  \"version\": 1,\n  \"names\": [\n    \"<é> \\u001b \\u009b\"\n  ]\n}\n": {"<é> \x1b \u009b"},
	} {
		var got strings.Builder
		if err := WriteList(&got, "names", items); err != nil || got.String() != want {
			t.Errorf("%q gave %q and %v, want %q", items, got.String(), err, want)
		}
	}
}
