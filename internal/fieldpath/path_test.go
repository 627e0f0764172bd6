package fieldpath

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Path{
		"a":              {{Name: "a"}},
		"items[*].qty":   {{Name: "items"}, {Every: true}, {Name: "qty"}},
		"grid[*][*]":     {{Name: "grid"}, {Every: true}, {Every: true}},
		`"a.b"."say """`: {{Name: "a.b"}, {Name: `say "`}},
		"unit price.net": {{Name: "unit price"}, {Name: "net"}},
		"":               nil,
		"a.":             nil,
		"a[0]":           nil,
		`"open`:          nil,
		`"a"b`:           nil,
	} {
		if got, err := Parse(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a", "a.b[*].c", `"x""y".z`, `""`, "[*]", "a[*]b", "é.ü"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(path.String()); err != nil || !slices.Equal(again, path) {
			t.Errorf("%q is spelled back as %q, which reads as %v, %v", text, path, again, err)
		}
	})
}
