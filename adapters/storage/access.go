package storage

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/snapshot"
	"github.com/lakediff/lakediff/sql"
)

// session is what has been set up in the engine.
type session struct {
	loaded []service
	// userScopes are the prefixes that the user's own secrets cover.
	userScopes []string
	secrets    []secret
	// ambient holds the folders that were reached with the machine's settings, or with the user's secrets.
	ambient map[string]bool
	// userBuckets are those that were left to the user's secrets.
	userBuckets []string
}

type secret struct {
	snapshot.Secret
	settings S3
}

// Prepare makes the engine ready to read at a location. A local one needs nothing.
func (s *Store) Prepare(ctx context.Context, uri string) error {
	if !IsRemote(uri) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, err := s.enter(ctx, uri)
	if err != nil {
		return err
	}
	if own, found := s.session.secretFor(at.path); found && own.settings != (S3{}) {
		return nil
	}
	s.session.ambient[at.path[:strings.LastIndex(at.path, "/")+1]] = true
	return s.useAmbient(ctx, at)
}

func (s *Store) useAmbient(ctx context.Context, at location) error {
	if _, found := s.session.secretFor(at.path); found {
		return nil
	}
	if _, found := s.session.userScopeFor(at.path); found || at.service == azure {
		if !slices.Contains(s.session.userBuckets, at.bucket) {
			s.session.userBuckets = append(s.session.userBuckets, at.bucket)
		}
		return nil
	}
	return s.createSecret(ctx, at.service, at.bucket, S3{})
}

// UseS3 gives the settings for everything in an s3:// folder, or for one file. What they leave empty comes from the
// machine. A secret of the user's wins, unless its scope is wider and the settings hold keys or an endpoint.
func (s *Store) UseS3(ctx context.Context, scope string, settings S3) error {
	if settings == (S3{}) || !strings.HasPrefix(Normalize(scope), "s3://") {
		return s.Prepare(ctx, scope)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, err := s.enter(ctx, scope)
	if err != nil {
		return err
	}
	if user, found := s.session.userScopeFor(at.path); found {
		if len(user) >= len(strings.TrimSuffix(at.path, "/")) || settings.AccessKeyID+settings.Endpoint == "" {
			return s.useAmbient(ctx, at)
		}
	}
	return s.createSecret(ctx, s3, at.path, settings)
}

// enter checks that a location may be read, and loads the extension that reads it.
func (s *Store) enter(ctx context.Context, uri string) (location, error) {
	at, err := parseLocation(uri)
	if err != nil {
		return at, err
	}
	if s.Offline() {
		return at, fmt.Errorf("%s is remote, and lakediff is offline; drop --offline and unset LAKEDIFF_OFFLINE", at.bucket)
	}
	if slices.Contains(s.session.loaded, at.service) {
		return at, nil
	}
	if err := s.conn.Require(ctx, s.network, at.service.extension()); err != nil {
		return at, err
	}
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" && at.service == s3 {
		if _, err := s.conn.Probe(ctx, "storage_certificates", bundle); err != nil {
			return at, err
		}
	}
	scopes, err := s.conn.Probe(ctx, "storage_scopes", nil)
	if err != nil {
		return at, err
	}
	for _, row := range scopes {
		s.session.userScopes = append(s.session.userScopes, row.Text(0))
	}
	s.session.loaded = append(s.session.loaded, at.service)
	return at, nil
}

func (s *Store) createSecret(ctx context.Context, service service, scope string, given S3) error {
	made := secret{settings: given}
	keys := given
	if service == s3 {
		var err error
		if made.Secret, keys, err = given.complete(); err != nil {
			return err
		}
	}
	made.Type, made.Scope = string(service), scope
	if err := s.session.checkOneServer(made); err != nil {
		return err
	}
	place := slices.IndexFunc(s.session.secrets, func(old secret) bool { return old.Scope == scope })
	if place < 0 {
		place = len(s.session.secrets)
	}
	made.Name = fmt.Sprint("lakediff_storage_", place+1)

	var err error
	if keys.AccessKeyID != "" || service == gcs {
		_, err = s.conn.Probe(ctx, "storage_keys", struct {
			S3
			Secret snapshot.Secret
		}{keys, made.Secret})
	} else if err = s.conn.Require(ctx, s.network, "aws"); err == nil {
		_, err = s.conn.Probe(ctx, "secret", made.Secret)
	}
	if err != nil {
		return fmt.Errorf("finding credentials for %s: %w", scope, err)
	}
	s.session.secrets = slices.Replace(s.session.secrets, place, min(place+1, len(s.session.secrets)), made)
	return nil
}

// checkOneServer refuses a secret that would move paths in use to another server. The engine knows a file
// only by its path, so one side would be compared with itself.
func (s *session) checkOneServer(next secret) error {
	clash := fmt.Errorf("%s is wanted from two servers, and one comparison can read a path from only one; "+
		"copy one side to another place", next.Scope)
	for _, old := range s.secrets {
		nested := strings.HasPrefix(old.Scope, next.Scope) || strings.HasPrefix(next.Scope, old.Scope)
		if nested && old.Endpoint != next.Endpoint && old.settings != (S3{}) && next.settings != (S3{}) {
			return clash
		}
	}
	for folder := range s.ambient {
		old, _ := s.secretFor(folder)
		if strings.HasPrefix(folder, next.Scope) && old.Endpoint != next.Endpoint && next.settings != (S3{}) {
			return clash
		}
	}
	return nil
}

// secretFor finds the secret of ours that the engine takes for a path: the one with the longest scope.
func (s *session) secretFor(path string) (best secret, found bool) {
	for _, candidate := range s.secrets {
		covers := strings.HasPrefix(path, candidate.Scope) || strings.HasPrefix(path, sql.EscapeGlob(candidate.Scope))
		if covers && len(candidate.Scope) > len(best.Scope) {
			best, found = candidate, true
		}
	}
	return best, found
}

func (s *session) userScopeFor(path string) (best string, found bool) {
	for _, scope := range s.userScopes {
		if strings.HasPrefix(path, scope) && len(scope) >= len(best) {
			best, found = scope, true
		}
	}
	return best, found
}

// Access describes all that has been prepared, for a script that must reach the same places.
func (s *Store) Access() snapshot.Access {
	s.mu.Lock()
	defer s.mu.Unlock()
	access := snapshot.Access{UserSecrets: slices.Clone(s.session.userBuckets)}
	var extensions []string
	for _, service := range s.session.loaded {
		extensions = append(extensions, service.extension())
	}
	for _, secret := range s.session.secrets {
		if secret.Type == string(s3) {
			access.Secrets, extensions = append(access.Secrets, secret.Secret), append(extensions, "aws")
		}
	}
	access.Extensions = duckdb.WithNeeded(extensions...)
	return access
}
