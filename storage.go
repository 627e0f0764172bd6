package lakediff

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/sql"
)

// S3 holds settings for Amazon S3 or a compatible store. What is left empty comes from the standard AWS variables
// and profiles. The keys are in no script, error or report.
type S3 struct {
	// Endpoint is a URL such as "http://localhost:9000".
	Endpoint, Region                           string
	AccessKeyID, SecretAccessKey, SessionToken string
	// VirtualHostStyle puts the bucket in the host name, as it is anyway for Amazon's own endpoints.
	VirtualHostStyle bool
}

// WithS3 is the source at an s3:// location, read with settings of its own.
func (s Source) WithS3(settings S3) Source {
	s.s3 = &storage.S3{
		Endpoint: settings.Endpoint, Region: settings.Region, VirtualHostStyle: settings.VirtualHostStyle,
		AccessKeyID: settings.AccessKeyID, SecretAccessKey: settings.SecretAccessKey, SessionToken: settings.SessionToken,
	}
	return s
}

// reach makes the engine ready to read a source's files.
func (s *session) reach(ctx context.Context, source Source) error {
	var settings storage.S3
	if source.s3 != nil {
		if settings = *source.s3; !strings.HasPrefix(source.location, "s3://") {
			return errors.New("S3 settings are for a source at an s3:// location")
		}
	}
	scope := source.location
	if table, _, found := strings.Cut(scope, "/metadata/"); found && strings.HasSuffix(scope, ".json") {
		scope = table + "/"
	}
	if source.format == snapshot.Database && storage.IsRemote(scope) {
		scope = scope[:strings.LastIndexByte(scope, '/')]
	}
	if wildcard := strings.IndexAny(scope, "*["); wildcard >= 0 && source.s3 != nil {
		scope = scope[:wildcard]
	}
	return s.store.UseS3(ctx, scope, settings)
}

// fetchText returns a remote text file, and a check that the engine has then read the same one.
func (s *session) fetchText(ctx context.Context, source Source) (content io.Reader, unchanged func() error, err error) {
	source.location = storage.Normalize(source.location)
	if err := s.reach(ctx, source); err != nil {
		return nil, nil, err
	}
	pattern := sql.EscapeGlob(source.location)
	before, err := s.store.Glob(ctx, pattern)
	if err != nil {
		return nil, nil, err
	}
	whole, err := s.store.Read(ctx, source.location)
	return bytes.NewReader(whole), s.store.WatchRemote(ctx, pattern, before), err
}
