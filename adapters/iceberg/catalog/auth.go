package catalog

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// authorize returns the Authorization header for a REST catalog, if any. What it makes up goes into p, to be hidden.
func authorize(ctx context.Context, client *httpClient, p Properties) (string, error) {
	var err error
	switch kind := p["auth.type"]; kind {
	case "noop":
		return "", nil
	case "basic":
		return basic(p, p["auth.basic.username"], p["auth.basic.password"]), nil
	case "oauth2":
		header := http.Header{"Authorization": {basic(p, p["auth.oauth2.client-id"], p["auth.oauth2.client-secret"])}}
		form := url.Values{"scope": {p["auth.oauth2.scope"]}}
		p["token"], err = fetchToken(ctx, client, p["auth.oauth2.token-url"], header, form)
	case "", "legacyoauth2":
		if credential := p["credential"]; credential != "" && p["token"] == "" {
			id, secret, hasID := strings.Cut(credential, ":")
			if !hasID {
				id, secret = "", credential
			}
			form := url.Values{
				"client_id": {id}, "client_secret": {secret}, "scope": {cmp.Or(p["scope"], "catalog")},
				"audience": {p["audience"]}, "resource": {p["resource"]},
			}
			address := cmp.Or(p["oauth2-server-uri"], endpoint(p, "oauth/tokens"))
			p["token"], err = fetchToken(ctx, client, address, restHeader(p, ""), form)
		}
	default:
		return "", fmt.Errorf("auth.type %q is not supported; give a token, or use oauth2 or basic", kind)
	}
	if err != nil || p["token"] == "" {
		return "", err
	}
	return "Bearer " + strings.TrimSpace(p["token"]), nil
}

func basic(p Properties, user, password string) string {
	p["basic-token"] = base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	return "Basic " + p["basic-token"]
}

// fetchToken runs OAuth's client credentials flow. One lookup ends long before a token does, so none is refreshed.
func fetchToken(ctx context.Context, client *httpClient, address string, header http.Header, form url.Values) (string, error) {
	form.Set("grant_type", "client_credentials")
	for name := range form {
		if form.Get(name) == "" {
			form.Del(name)
		}
	}
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	var granted struct {
		Token string `json:"access_token"`
	}
	err := client.call(ctx, address, header, []byte(form.Encode()), &granted)
	if err == nil && granted.Token == "" {
		err = errors.New("the answer holds none")
	}
	if err != nil {
		return "", fmt.Errorf("cannot get an OAuth token: %w", err)
	}
	return granted.Token, nil
}
