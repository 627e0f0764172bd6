package visible

import "strings"

// Code makes a Markdown code span, in which nothing is markup, a link, an emoji or a mention.
// The text must be on one line.
func Code(text string) string {
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	return fence + text + fence
}
