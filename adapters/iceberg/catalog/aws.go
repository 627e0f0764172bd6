package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// awsSettings takes what the properties give for a service, and the rest from the standard variables and profiles.
func awsSettings(ctx context.Context, p Properties, service, region string) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(cmp.Or(region, p["client.region"])),
		config.WithSharedConfigProfile(p.First(service+".profile-name", "client.profile-name", "aws-profile")),
	}
	for _, prefix := range []string{service, "client"} {
		if id := p[prefix+".access-key-id"]; id != "" {
			keys := credentials.NewStaticCredentialsProvider(id, p[prefix+".secret-access-key"], p[prefix+".session-token"])
			options = append(options, config.WithCredentialsProvider(keys))
			break
		}
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return settings, fmt.Errorf("cannot read the AWS settings: %w", err)
	}
	if settings.Region == "" {
		return settings, errors.New("no AWS region is set; set client.region for the catalog, or AWS_REGION")
	}
	return settings, nil
}

// signer signs requests with SigV4. The keys go into p, to be hidden.
func signer(settings aws.Config, service string, p Properties) func(*http.Request, []byte) error {
	return func(request *http.Request, body []byte) error {
		keys, err := settings.Credentials.Retrieve(request.Context())
		if err != nil {
			return fmt.Errorf("found no AWS credentials: %w", err)
		}
		p["signing-key-id"], p["signing-token"] = keys.AccessKeyID, keys.SessionToken
		if bearer := request.Header.Get("Authorization"); bearer != "" { // Where the Java client moves it.
			request.Header.Set("Original-Authorization", bearer)
		}
		sum := sha256.Sum256(body)
		digest := hex.EncodeToString(sum[:])
		request.Header.Set("X-Amz-Content-Sha256", digest)
		return v4.NewSigner().SignHTTP(request.Context(), keys, request, digest, service, settings.Region, time.Now())
	}
}

// locateInGlue makes its one call by hand, because the SDK's Glue client is many times the size of this program's own code.
func (c Catalog) locateInGlue(ctx context.Context, id identifier) (string, error) {
	p := c.Properties
	settings, err := awsSettings(ctx, p, "glue", p["glue.region"])
	if err != nil {
		return "", err
	}
	client, err := newHTTPClient(p)
	if err != nil {
		return "", err
	}
	defer client.close()
	client.sign = signer(settings, "glue", p)

	body, err := json.Marshal(struct {
		CatalogID          string `json:"CatalogId,omitempty"`
		DatabaseName, Name string
	}{p["glue.id"], id.database(), id.table})
	if err != nil {
		return "", err
	}
	header := http.Header{"X-Amz-Target": {"AWSGlue.GetTable"}, "Content-Type": {"application/x-amz-json-1.1"}}
	var answer struct {
		Table struct{ Parameters map[string]string }
	}
	err = client.call(ctx, glueEndpoint(p, settings), header, body, &answer)
	if refused := (*statusError)(nil); errors.As(err, &refused) && strings.Contains(refused.kind, "EntityNotFound") {
		return "", errNoTable
	}
	if err != nil {
		return "", err
	}
	return metadataLocation(answer.Table.Parameters)
}

func glueEndpoint(p Properties, settings aws.Config) string {
	standard := "https://glue." + settings.Region + ".amazonaws.com"
	if strings.HasPrefix(settings.Region, "cn-") {
		standard += ".cn"
	}
	return cmp.Or(p["glue.endpoint"], os.Getenv("AWS_ENDPOINT_URL_GLUE"), aws.ToString(settings.BaseEndpoint), standard)
}
