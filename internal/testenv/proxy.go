package testenv

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

// Proxy starts an endpoint in front of the server, and returns its URL. The handler stands for an unusual or
// unreliable store: it may answer a request itself, or change it and pass it on. It signs what it passes on.
func (s *S3) Proxy(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	if err != nil {
		t.Fatal(err)
	}
	server := &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(target)
		request.Out.Header.Del("User-Agent")
		if err := s.Sign(request.Out); err != nil {
			t.Error(err)
		}
	}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
