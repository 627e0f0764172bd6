package storage

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/lakediff/lakediff/internal/snapshot"
)

// S3 holds settings for S3 or a compatible store, given by the user or vended by a catalog.
type S3 struct {
	// Endpoint is a URL such as "http://localhost:9000". Without a scheme it is https.
	Endpoint, Region                           string
	AccessKeyID, SecretAccessKey, SessionToken string
	// PathStyle puts the bucket in the path of a request, and VirtualHostStyle in its host name.
	// With neither, it is in the host name for Amazon's own endpoints only.
	PathStyle, VirtualHostStyle bool
}

// complete fills in what is missing as the AWS tools would, and returns the part that may be printed and the keys.
// Keys that are not in the environment are left to DuckDB's credential chain.
func (given S3) complete() (snapshot.Secret, S3, error) {
	keys := given
	if keys.AccessKeyID == "" && keys.SecretAccessKey == "" {
		keys.AccessKeyID, keys.SecretAccessKey = os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
		keys.SessionToken = os.Getenv("AWS_SESSION_TOKEN")
	}
	if (keys.AccessKeyID == "") != (keys.SecretAccessKey == "") {
		return snapshot.Secret{}, keys, errors.New("the S3 credentials need both an access key id and a secret access key")
	}
	profile, err := readProfile()
	if err != nil {
		return snapshot.Secret{}, keys, err
	}
	secret := snapshot.Secret{
		Region: cmp.Or(given.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile.region, "us-east-1"),
	}
	if profile.assumesRole {
		secret.RoleProfile = profile.name
	}
	endpoint := given.Endpoint
	if !strings.EqualFold(os.Getenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true") {
		endpoint = cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile.endpoint)
	}
	if endpoint != "" {
		address, err := parseEndpoint(endpoint)
		if err != nil {
			return secret, keys, err
		}
		secret.Endpoint, secret.PlainHTTP = address.Host+strings.TrimRight(address.Path, "/"), address.Scheme == "http"
	}
	virtual := given.VirtualHostStyle || profile.addressing == "virtual" || (isAmazon(secret.Endpoint) && profile.addressing != "path")
	secret.PathStyle = given.PathStyle || !virtual
	return secret, keys, nil
}

func isAmazon(endpoint string) bool {
	return endpoint == "" || strings.HasSuffix(endpoint, ".amazonaws.com")
}

func parseEndpoint(endpoint string) (*url.URL, error) {
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.User != nil || (address.Scheme != "http" && address.Scheme != "https") {
		// It is not quoted, since it may hold a password.
		return nil, errors.New("the S3 endpoint must be of the form https://HOST[:PORT]; check AWS_ENDPOINT_URL")
	}
	return address, nil
}
