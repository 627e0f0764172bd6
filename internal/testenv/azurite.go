package testenv

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Azure is a running Azure Blob Storage emulator, with one container named [Bucket].
type Azure struct {
	Account, Key string
	// Endpoint is of the form "http://127.0.0.1:PORT/ACCOUNT".
	Endpoint string
}

const azureKey = "lakediff-test-account-key"

// Azurite starts an emulator that ends with the test.
func Azurite(t testing.TB) *Azure {
	t.Helper()
	azurite := Tool(t, "npm/node_modules/.bin/azurite-blob")
	port := strconv.Itoa(FreePort(t))
	azure := &Azure{Account: "lakediff", Key: base64.StdEncoding.EncodeToString([]byte(azureKey))}
	azure.Endpoint = "http://127.0.0.1:" + port + "/" + azure.Account
	server := exec.Command(azurite, "--blobHost", "127.0.0.1", "--blobPort", port,
		"--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent")
	server.Dir = t.TempDir()
	server.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+azure.Account+":"+azure.Key)
	runServer(t, server, func() error { return azure.put(Bucket, url.Values{"restype": {"container"}}, nil) })
	return azure
}

// ConnectionString gives a client the account, its key and its endpoint.
func (a *Azure) ConnectionString() string {
	return fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s;",
		a.Account, a.Key, a.Endpoint)
}

// Upload copies a file or a folder to "CONTAINER/NAME", and returns its az:// location.
func (a *Azure) Upload(t testing.TB, local, name string) string {
	t.Helper()
	upload(t, local, name, a.Put)
	return "az://" + name
}

// Put stores a blob at "CONTAINER/NAME".
func (a *Azure) Put(t testing.TB, name string, content []byte) {
	t.Helper()
	if err := a.put(name, url.Values{}, content); err != nil {
		t.Fatal(err)
	}
}

// put authorizes itself with an account's shared access signature.
func (a *Azure) put(name string, query url.Values, body []byte) error {
	const permissions, services, resources, version = "wc", "b", "co", "2019-12-12"
	expiry := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	signature := hmac.New(sha256.New, []byte(azureKey))
	signature.Write([]byte(strings.Join(
		[]string{a.Account, permissions, services, resources, "", expiry, "", "", version, ""}, "\n")))
	for field, value := range map[string]string{
		"sp": permissions, "ss": services, "srt": resources, "se": expiry, "sv": version,
		"sig": base64.StdEncoding.EncodeToString(signature.Sum(nil)),
	} {
		query.Set(field, value)
	}
	target := url.URL{Path: "/" + name, RawQuery: query.Encode()}
	request, err := http.NewRequest(http.MethodPut, a.Endpoint+target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	if !query.Has("restype") {
		request.Header.Set("X-Ms-Blob-Type", "BlockBlob")
	}
	return send(request)
}
