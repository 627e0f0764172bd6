package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	attempts     = 4
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
)

// httpClient exchanges JSON with a catalog. All its requests only read, so each can be tried again.
type httpClient struct {
	client *http.Client
	// sign, if set, is the last to touch a request.
	sign func(request *http.Request, body []byte) error
}

func newHTTPClient(p Properties) (*httpClient, error) {
	security, err := tlsConfig(p)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: timeout / 3}).DialContext,
		TLSClientConfig:       security,
		TLSHandshakeTimeout:   timeout / 3,
		ResponseHeaderTimeout: timeout,
	}
	if millis, err := strconv.Atoi(p["rest.client.socket-timeout-ms"]); err == nil && millis > 0 {
		transport.ResponseHeaderTimeout = time.Duration(millis) * time.Millisecond
	}
	client := &http.Client{Transport: transport, Timeout: 4 * transport.ResponseHeaderTimeout, CheckRedirect: sameServer}
	return &httpClient{client: client}, nil
}

func (c *httpClient) close() { c.client.CloseIdleConnections() }

// sameServer keeps a redirect from carrying credentials elsewhere.
func sameServer(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(earlier) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

func tlsConfig(p Properties) (*tls.Config, error) {
	var config tls.Config
	if bundle := p["ssl.cabundle"]; bundle != "" {
		pem, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("cannot read its ssl.cabundle: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("its ssl.cabundle %s holds no certificate", bundle)
		}
	}
	if file := p["ssl.client.cert"]; file != "" {
		certificate, err := tls.LoadX509KeyPair(file, p.First("ssl.client.key", "ssl.client.cert"))
		if err != nil {
			return nil, fmt.Errorf("cannot read its ssl.client.cert: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return &config, nil
}

// call sends a GET, or a POST if there is a body, and decodes the answer into result.
func (c *httpClient) call(ctx context.Context, address string, header http.Header, body []byte, result any) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return errors.New("its address is not an http or https URL")
	}
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 3*pause {
		err := c.try(ctx, target, header, body, result)
		var failure passingError
		if attempt == attempts || !errors.As(err, &failure) {
			return err
		}
		select {
		case <-time.After(min(max(pause, failure.retryAfter), longestPause)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// passingError is a failure that another try may not meet.
type passingError struct {
	error
	retryAfter time.Duration
}

func (c *httpClient) try(ctx context.Context, target *url.URL, header http.Header, body []byte, result any) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"lakediff"}}
	maps.Copy(request.Header, header)
	if c.sign != nil {
		if err := c.sign(request, body); err != nil {
			return err
		}
	}
	response, err := c.client.Do(request)
	if err != nil {
		return unreachable(target.Host, errors.Unwrap(err))
	}
	answer, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return unreachable(target.Host, err)
	}
	if response.StatusCode != http.StatusOK {
		return refusal(response, answer)
	}
	if err := json.Unmarshal(answer, result); err != nil {
		return fmt.Errorf("the answer from %s is not the JSON that a catalog sends; check its uri", target.Host)
	}
	return nil
}

func unreachable(host string, cause error) error {
	var network net.Error
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(cause, &network) && network.Timeout():
		return fmt.Errorf("%s did not answer in time", host)
	case errors.As(cause, &certificate):
		return fmt.Errorf("cannot trust %s: %w; name its authority in ssl.cabundle", host, certificate.Err)
	}
	return passingError{error: fmt.Errorf("cannot reach %s: %w", host, cause)}
}

// statusTokenExpired is the REST specification's own.
const statusTokenExpired = 419

// statusError is an answer other than 200.
type statusError struct {
	host, kind, message string
	status              int
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.host, e.status, http.StatusText(e.status))
	if detail := cmp.Or(e.message, e.kind); detail != "" {
		text += " (" + detail + ")"
	}
	if e.status == http.StatusUnauthorized || e.status == http.StatusForbidden || e.status == statusTokenExpired {
		text += "; check the catalog's credentials"
	}
	return text
}

// refusal reads the error bodies of the REST specification, of OAuth and of AWS.
func refusal(response *http.Response, answer []byte) error {
	var flat struct {
		Error       json.RawMessage
		Description string `json:"error_description"`
		Type        string `json:"__type"`
		Message     string
	}
	var nested struct{ Type, Message string }
	_ = json.Unmarshal(answer, &flat) // A proxy's page is no JSON, and then the status has to do.
	if json.Unmarshal(flat.Error, &nested) != nil {
		_ = json.Unmarshal(flat.Error, &nested.Type)
	}
	message, _, _ := strings.Cut(cmp.Or(nested.Message, flat.Description, flat.Message), "\n")
	err := &statusError{response.Request.URL.Host, cmp.Or(nested.Type, flat.Type), message, response.StatusCode}
	busy := err.status == http.StatusTooManyRequests || err.status == http.StatusRequestTimeout
	if err.status >= 500 || busy || strings.Contains(err.kind, "Throttling") {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return passingError{err, time.Duration(seconds) * time.Second}
	}
	return err
}
