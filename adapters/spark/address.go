package spark

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPort = "15002"
	// These two are the variables that Spark's own clients read.
	tokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"
	rootsVariable = "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"
)

// address is a parsed "sc://HOST:PORT/;NAME=VALUE;...". No error about one repeats a value, which may be a secret.
type address struct {
	host, port  string
	user, agent string
	tls         bool
	// headers go with every request. A token is the header "authorization".
	headers map[string]string
}

var (
	errAddress = errors.New("the Spark address must have the form sc://HOST:PORT or sc://HOST:PORT/;NAME=VALUE")
	hostName   = regexp.MustCompile(`^[\w.-]+$`)
	headerName = regexp.MustCompile(`^[a-z0-9_.-]+$`)
	printable  = regexp.MustCompile(`^[ -~]*$`)
)

func parseAddress(text string) (address, error) {
	rest, isSpark := strings.CutPrefix(text, "sc://")
	server, parameters, _ := strings.Cut(rest, ";")
	a := address{host: strings.TrimSuffix(server, "/"), port: defaultPort}
	if host, port, err := net.SplitHostPort(a.host); err == nil {
		a.host, a.port = host, port
	}
	a.host = strings.Trim(a.host, "[]")
	_, notIP := netip.ParseAddr(a.host)
	_, badPort := strconv.ParseUint(a.port, 10, 16)
	if !isSpark || badPort != nil || notIP != nil && !hostName.MatchString(a.host) {
		return address{}, errAddress
	}

	var err error
	if a.headers, err = parseParameters(parameters); err != nil {
		return address{}, err
	}
	take := func(name string) string {
		defer delete(a.headers, name)
		return a.headers[name]
	}
	if take("session_id") != "" {
		return address{}, errors.New("lakediff opens a Spark session of its own: remove session_id from the address")
	}
	a.user = cmp.Or(take("user_id"), os.Getenv("USER"), "lakediff")
	a.agent = cmp.Or(take("user_agent"), "lakediff")
	if token := cmp.Or(take("token"), strings.TrimSpace(os.Getenv(tokenVariable))); token != "" {
		a.headers["authorization"] = "Bearer " + token
	}
	if err := a.chooseTLS(take("use_ssl")); err != nil {
		return address{}, err
	}
	for _, value := range a.headers {
		if !printable.MatchString(value) {
			return address{}, errors.New("a Spark token or header holds a character that is not printable ASCII")
		}
	}
	return a, nil
}

func parseParameters(text string) (map[string]string, error) {
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(text, ";") {
		if parameter == "" {
			continue
		}
		name, escaped, hasValue := strings.Cut(parameter, "=")
		name = strings.ToLower(name)
		value, err := url.PathUnescape(escaped)
		if !hasValue || err != nil || !headerName.MatchString(name) {
			return nil, fmt.Errorf("%w, with %%25 for a %% in a value and %%3B for a semicolon", errAddress)
		}
		parameters[name] = value
	}
	return parameters, nil
}

// chooseTLS turns TLS on when asked to, and whenever a header would otherwise leave this machine in plain text.
// Any header may be a secret, so the user has to say that it is not. A token always is.
func (a *address) chooseTLS(useSSL string) error {
	switch strings.ToLower(useSSL) {
	case "":
		a.tls = len(a.headers) > 0 && !a.isLoopback()
	case "true":
		a.tls = true
	case "false":
		if a.hasToken() && !a.isLoopback() {
			return fmt.Errorf("a token is never sent in plain text to %s: remove use_ssl=false from the address", a.host)
		}
	default:
		return errors.New("use_ssl in the Spark address must be true or false")
	}
	return nil
}

func (a address) hasToken() bool { return a.headers["authorization"] != "" }

func (a address) isLoopback() bool {
	ip, err := netip.ParseAddr(a.host)
	return strings.EqualFold(a.host, "localhost") || err == nil && ip.IsLoopback()
}

// String is the address without its parameters, which is safe to print.
func (a address) String() string { return "sc://" + net.JoinHostPort(a.host, a.port) }

// shortestSecret keeps a header such as "x-tier=1" from blotting out parts of every message.
const shortestSecret = 8

// redact hides the token and the other headers, which a server or a proxy may echo in an error.
func (a address) redact(text string) string {
	var secrets []string
	for name, value := range a.headers {
		words := strings.Fields(value) // The last is the secret, in "Bearer SECRET" and the like.
		if len(words) > 0 && (name == "authorization" || len(value) >= shortestSecret) {
			secrets = append(secrets, words[len(words)-1])
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // One can be a part of another.
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

func tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	path := os.Getenv(rootsVariable)
	if path == "" {
		return config, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rootsVariable, err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", rootsVariable, path)
	}
	return config, nil
}
