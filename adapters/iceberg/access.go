package iceberg

import (
	"context"
	"strings"

	"github.com/lakediff/lakediff/adapters/iceberg/catalog"
	"github.com/lakediff/lakediff/adapters/storage"
)

// access hands a catalog's storage settings to the store, for each place that the table turns out to use.
type access struct {
	store *storage.Store
	entry catalog.Entry
	// byPath is set when there is no catalog, so that any settings are those of the source.
	byPath bool
	// home is the table's folder. Credentials are kept to it where they can be, since a catalog vends
	// different ones for two tables in one bucket.
	home     string
	prepared cache[struct{}]
}

func newAccess(store *storage.Store, entry catalog.Entry) *access {
	return &access{store: store, entry: entry}
}

func (a *access) read(ctx context.Context, path string) ([]byte, error) {
	if err := a.prepare(ctx, path); err != nil {
		return nil, err
	}
	return a.store.Read(ctx, path)
}

// prepare makes the engine ready to read a file.
func (a *access) prepare(ctx context.Context, path string) error {
	if a.byPath || !storage.IsRemote(path) {
		return a.store.Prepare(ctx, path)
	}
	scope, settings := a.settingsFor(path)
	_, err := a.prepared.get(scope, func() (struct{}, error) { return struct{}{}, a.store.UseS3(ctx, scope, settings) })
	return err
}

func (a *access) settingsFor(path string) (scope string, settings storage.S3) {
	properties, longest := a.entry.Storage, ""
	for prefix, vended := range a.entry.Vended {
		if prefix = storage.Normalize(prefix); strings.HasPrefix(path, prefix) && len(prefix) >= len(longest) {
			properties, longest = vended, prefix
		}
	}
	switch settings = s3Settings(properties); {
	case settings == storage.S3{}:
		return parent(path) + "/", settings
	case a.home != "" && strings.HasPrefix(path, a.home+"/"):
		scope = a.home + "/"
	default:
		scheme, rest, _ := strings.Cut(path, "://")
		bucket, _, _ := strings.Cut(rest, "/")
		scope = scheme + "://" + bucket + "/"
	}
	if len(longest) > len(scope) {
		scope = longest
	}
	return scope, settings
}

func s3Settings(p catalog.Properties) storage.S3 {
	keys := "s3."
	if p["s3.access-key-id"] == "" && p["client.access-key-id"] != "" {
		keys = "client."
	}
	return storage.S3{
		Endpoint:         p["s3.endpoint"],
		Region:           p.First("s3.region", "client.region"),
		AccessKeyID:      p[keys+"access-key-id"],
		SecretAccessKey:  p[keys+"secret-access-key"],
		SessionToken:     p[keys+"session-token"],
		PathStyle:        p.IsTrue("s3.path-style-access"),
		VirtualHostStyle: p.IsTrue("s3.force-virtual-addressing"),
	}
}
