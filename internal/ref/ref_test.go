package ref

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]struct {
		name, time string
		back       int
	}{
		"":                           {},
		"^^":                         {back: 2},
		"main~3^":                    {name: "main", back: 4},
		"12~":                        {name: "12", back: 1},
		"2024-03-01":                 {name: "2024-03-01", time: "2024-03-01T00:00:00Z"},
		"2024-03-01 10:00^":          {name: "2024-03-01 10:00", time: "2024-03-01T10:00:00Z", back: 1},
		"2024-03-01T10:00:00.5+0200": {name: "2024-03-01T10:00:00.5+0200", time: "2024-03-01T08:00:00.5Z"},
	} {
		got, err := Parse(text)
		at := ""
		if got.Time != nil {
			at = got.Time.UTC().Format(time.RFC3339Nano)
		}
		if err != nil || got.Name != want.name || got.Back != want.back || at != want.time {
			t.Errorf("Parse(%q) = %+v at %q, %v; want %+v", text, got, at, err, want)
		}
	}
	if _, err := Parse("~99999999999999999999"); err == nil {
		t.Error("a count that overflows is accepted")
	}
}
