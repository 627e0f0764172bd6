package gate

import (
	"math"
	"strings"
	"testing"
)

func TestLimit(t *testing.T) {
	for text, want := range map[string]int64{
		"added=0":                           0,
		"added=010":                         10,
		"changed=2.9%":                      29,
		"changed=.19%":                      1,
		"removed=250%":                      2500,
		`column:"a=b"=7`:                    7,
		"Schema:Added=99999999999999999999": math.MaxInt64,
	} {
		rule, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := *rule.Limit(1000); got != want {
			t.Errorf("%s allows %d of 1000, want %d", text, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":             "expected added",
		"everything":   "expected added",
		"column":       "expected added",
		"column:":      "expected added",
		"added:x":      "expected added",
		"schema:moved": "type_changed",
		"added=":       "the limit",
		"added=-1":     "the limit",
		"added=1.5":    "the limit",
		"added=1=2":    "the limit",
		"added=NaN%":   "the limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}
