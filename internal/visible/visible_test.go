package visible

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本 🙂":       "plain é 日本 🙂",
		"a\n\r\tb":           `a\n\r\tb`,
		"\x1b[31m\x00\x7f":   `\x1b[31m\x00\x7f`,
		"\u009b\u202e\u2066": `\u009b\u202e\u2066`,
		"\u00a0\u200b\ufeff": `\u00a0\u200b\ufeff`,
		"\u3164\ufe0f\u2800": `\u3164\ufe0f\u2800`,
		"\U000e0041":         `\U000e0041`,
		"\xff\ufffd":         `\xff` + "\ufffd",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %s, want %s", text, got, want)
		}
	}
}
