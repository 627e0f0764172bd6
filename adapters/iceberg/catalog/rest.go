package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

func (c Catalog) findByREST(ctx context.Context, id identifier) (Entry, error) {
	p := c.Properties
	client, err := newHTTPClient(p)
	if err != nil {
		return Entry{}, err
	}
	defer client.close()
	authorization, err := authorize(ctx, client, p)
	if err != nil {
		return Entry{}, err
	}
	if p.IsTrue("rest.sigv4-enabled") || p["rest.auth.type"] == "sigv4" {
		settings, err := awsSettings(ctx, p, "rest", p["rest.signing-region"])
		if err != nil {
			return Entry{}, err
		}
		client.sign = signer(settings, cmp.Or(p["rest.signing-name"], "execute-api"), p)
	}

	var served struct{ Defaults, Overrides Properties }
	address := endpoint(p, "config")
	if warehouse := p["warehouse"]; warehouse != "" {
		address += "?warehouse=" + escape(warehouse)
	}
	if err := client.call(ctx, address, restHeader(p, authorization), nil, &served); err != nil {
		return Entry{}, err
	}
	p["first-token"] = p["token"] // If the server replaces it, errors must still hide it.
	maps.Copy(p, served.Defaults.With(p).With(served.Overrides))
	if p["token"] != p["first-token"] || authorization == "" { // The server can say how to authorize what follows.
		if authorization, err = authorize(ctx, client, p); err != nil {
			return Entry{}, err
		}
	}

	var loaded struct {
		MetadataLocation string          `json:"metadata-location"`
		Metadata         json.RawMessage `json:"metadata"`
		Config           Properties      `json:"config"`
		Credentials      []struct {
			Prefix string
			Config Properties
		} `json:"storage-credentials"`
	}
	err = client.call(ctx, tableEndpoint(p, id), restHeader(p, authorization), nil, &loaded)
	if refused := (*statusError)(nil); errors.As(err, &refused) && refused.status == http.StatusNotFound {
		return Entry{}, fmt.Errorf("%w: %w", errNoTable, err)
	}
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{MetadataFile: loaded.MetadataLocation, Storage: overlay(p, loaded.Config), Vended: map[string]Properties{}}
	if bytes.HasPrefix(loaded.Metadata, []byte("{")) {
		entry.Metadata = loaded.Metadata
	}
	for _, credential := range loaded.Credentials {
		entry.Vended[credential.Prefix] = overlay(entry.Storage, credential.Config)
	}
	switch {
	case entry.Metadata == nil && entry.MetadataFile == "":
		return Entry{}, errors.New("the answer holds no table metadata")
	case strings.EqualFold(entry.Storage["scan-planning-mode"], "server"):
		return Entry{}, errors.New("the catalog requires scans to be planned on the server, which is not supported")
	}
	return entry, nil
}

// overlay is With, except that a new key does not inherit the session token of the old one.
func overlay(base, top Properties) Properties {
	merged := base.With(top)
	if top["s3.access-key-id"] != "" {
		merged["s3.session-token"] = top["s3.session-token"]
	}
	return merged
}

func restHeader(p Properties, authorization string) http.Header {
	header := http.Header{"X-Iceberg-Access-Delegation": {"vended-credentials"}}
	for key, value := range p {
		if name, ok := strings.CutPrefix(key, headerPrefix); ok {
			header.Set(name, value)
		}
	}
	if authorization != "" {
		header.Set("Authorization", authorization)
	}
	return header
}

func endpoint(p Properties, path string) string {
	return strings.TrimRight(p["uri"], "/") + "/v1/" + path
}

// tableEndpoint takes the prefix and the separator as they are, because the server sends them escaped.
func tableEndpoint(p Properties, id identifier) string {
	levels := make([]string, len(id.namespace))
	for i, level := range id.namespace {
		levels[i] = escape(level)
	}
	path := "namespaces/" + strings.Join(levels, cmp.Or(p["namespace-separator"], "%1F")) + "/tables/" + escape(id.table)
	if prefix := strings.Trim(p["prefix"], "/"); prefix != "" {
		path = prefix + "/" + path
	}
	return endpoint(p, path)
}

// escape leaves no plus sign, which some servers read as a space.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
