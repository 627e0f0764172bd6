package server

import (
	"errors"
	"regexp"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/fault"
)

// The extensions wrap the server's words in their own, and in the whole of the query.
const (
	wrapping = `(?s)^(?:.*(?:ERROR|FATAL): +|.*Unable to connect to Postgres at ".*?": |.*Failed to connect to MySQL database with parameters ".*?": ` +
		`|.*(?:Failed to|Unable to) [\w ]+(?: ".*")?: )`
	trailer = `(?s)\.? *(?:LINE \d+:|(?:First a|A)ttempted host:|Is the server running|This probably means|server closed the connection).*$`

	connectionLost = `(?i)server closed the connection|terminating connection|lost connection|gone away|connection reset|` +
		`SSL (?:SYSCALL|connection has been closed)|unexpected eof|no connection to the server|could not (?:receive|send) data|connection was killed`
	notPermitted = `(?i)permission denied|command denied|access denied`
	badLogin     = `(?i)password authentication failed|no password supplied|access denied for user .*using password`
)

// Explain cuts the failure of a query on a server down to the server's words. Unless those are well known, they could
// quote a value.
func Explain(err error) error {
	var failure *duckdb.Error
	if !errors.As(err, &failure) || fault.HasAdvice(err) {
		return err
	}
	words := serversWords(failure.Cause)
	switch {
	case matches(connectionLost, words):
		return fault.Errorf("the connection to the server was lost: %s", words).Advise("try again")
	case matches(notPermitted, words):
		return fault.Errorf("%s", words).Advise("grant this user SELECT on it")
	}
	return &duckdb.Error{Cause: words, OnValue: true}
}

// ExplainLogin is Explain for a failure to connect.
func (d *Dialect) ExplainLogin(err error) error {
	var failure *duckdb.Error
	if !errors.As(err, &failure) {
		return err
	}
	words := serversWords(failure.Cause)
	if matches(badLogin, words) {
		return fault.Errorf("%s", words).Advise("give the password %s", d.passwordAdvice)
	}
	return errors.New(words)
}

func serversWords(message string) string {
	words := regexp.MustCompile(wrapping).ReplaceAllString(message, "")
	// What is usually a trailer can be the only cause that is given.
	if cut := regexp.MustCompile(trailer).ReplaceAllString(words, ""); cut != "" && !strings.HasSuffix(cut, ":") {
		words = cut
	}
	words, _, _ = strings.Cut(words, "This probably means")
	return strings.Join(strings.Fields(words), " ")
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
