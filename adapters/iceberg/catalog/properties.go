package catalog

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Properties are settings under PyIceberg's names, with nested keys joined by dots.
type Properties map[string]string

// First returns the value of the first of these keys that is set.
func (p Properties) First(keys ...string) string {
	for _, key := range keys {
		if value := p[key]; value != "" {
			return value
		}
	}
	return ""
}

// IsTrue reads a switch, in the spellings that PyIceberg takes.
func (p Properties) IsTrue(key string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(p[key]))
}

// With returns a copy in which the settings of others win.
func (p Properties) With(others map[string]string) Properties {
	merged := Properties{}
	maps.Copy(merged, p)
	for key, value := range others {
		merged[normalKey(key)] = value
	}
	return merged
}

const headerPrefix = "header."

// normalKey gives a key one spelling, whether it came from a file or from a variable's name.
func normalKey(key string) string {
	if key = strings.ToLower(key); strings.HasPrefix(key, headerPrefix) {
		return key
	}
	return strings.ReplaceAll(key, "_", "-")
}

var (
	secretKey   = regexp.MustCompile(`(token|secret|credential|password|key|key-id)$|^header\.`)
	uriPassword = regexp.MustCompile(`://[^:/@]*:(.*)@|(?i:password)=([^&\s]+)`)
)

// redact hides every secret in text, because servers and drivers can repeat what they were given.
func (p Properties) redact(text string) string {
	var secrets []string
	for key, value := range p {
		if secretKey.MatchString(key) {
			// The part that follows "client-id:" or "Bearer ".
			secrets = append(secrets, value, value[strings.IndexAny(value, ": ")+1:])
		}
		for _, match := range uriPassword.FindAllStringSubmatch(value, -1) {
			decoded, _ := url.PathUnescape(match[1] + match[2])
			secrets = append(secrets, match[1]+match[2], decoded)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if secret != "" {
			text = hide(hide(text, secret), url.QueryEscape(secret))
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

// hide takes a short secret only as a whole word, so that it does not riddle the message.
func hide(text, secret string) string {
	if len(secret) < 6 {
		return regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(secret, ""))+`\b`).ReplaceAllString(text, "***")
	}
	return strings.ReplaceAll(text, secret, "***")
}
