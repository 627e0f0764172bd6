// Package redact takes credentials out of text. It knows them by their shape, and by value where lakediff holds them.
package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/lakediff/lakediff/internal/fault"
)

const mark = "***"

// Text returns text with *** in place of each credential.
func Text(text string) string {
	for _, secret := range knownSecrets() {
		text = strings.ReplaceAll(text, secret, mark)
	}
	return ByShape(text)
}

// Withhold puts *** in place of each text that is not empty.
func Withhold(texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = mark
		}
	}
}

// ByShape hides only the credentials that show by where they stand, such as the password in a URL.
func ByShape(text string) string {
	text = userInfo().ReplaceAllStringFunc(text, func(match string) string {
		if portOrDrive().MatchString(match) {
			// What follows may hold a second URL.
			return "://" + ByShape(match[len("://"):])
		}
		return "://" + mark + "@"
	})
	for _, shape := range shapes() {
		text = shape.ReplaceAllString(text, "${1}"+mark)
	}
	return text
}

// Error returns err with no credential in its message, however that is spelled. It wraps err, and nil stays nil.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return fault.Edit(err, Text)
}

var (
	// People leave / and @ unescaped in passwords, so all is taken up to the last @.
	userInfo = lazily(`://[^\s:/\[]*:\S*@`)
	// These only look like a password, when a path goes on to name a version with @.
	portOrDrive = lazily(`^://(?:[^:]*:\d{1,5}[/;'",)]|[A-Za-z]:[/\\])`)

	// The first group of each shape stays, and the rest is the credential.
	shapes = sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, shape := range []string{
			// A parameter of a URL or a Spark address: a token, a shared access signature, a presigned request.
			`(?i)([?&;](?:amp;)?(?:[\w.-]*(?:token|signature|password|secret|credential|api[_-]?key)|sig|pwd|authorization)=)[^\s&;'"]+`,
			// A part of a connection string. After a slash, it is the name of a partition's folder.
			`(?i)((?:^|[^/\w])(?:AccountKey|SharedAccessKey|SharedAccessSignature|password)=)[^\s;'"]+`,
			// A header, which a server or a proxy may repeat.
			`(?i)(\bAuthorization"?: *"?(?:Basic|Bearer|SharedKey) +)[^\s'",]+`,
			`(\bBearer +)[\w.~+/=-]{12,}`,
			`(\bSignature=)[0-9a-f]{64}`,
			`()\bA[KS]IA[A-Z0-9]{16}\b`,
		} {
			compiled = append(compiled, regexp.MustCompile(shape))
		}
		return compiled
	})
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
