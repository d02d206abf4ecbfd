package source

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

var encodedLogin = base64.StdEncoding.EncodeToString([]byte("ci:" + password))

func TestPrivateChartNeedsItsLoginWhichIsNeverStored(t *testing.T) {
	isolate(t)
	repo, basic := chartserver.NewRepository(t, private), chartserver.NewRegistry(t, private)
	tokens := chartserver.NewRegistry(t, chartserver.Options{Username: "ci", Password: password, Tokens: true})
	basic.Publish(app("1.0.0"))
	tokens.Publish(app("1.0.0"))
	for _, spec := range []Spec{
		{Chart: repo.Publish(app("1.0.0"))},
		{Chart: "app", Repo: repo.URL},
		{Chart: "app", Repo: basic.URL},
		{Chart: tokens.URL + "/app"},
	} {
		spec.PlainHTTP, spec.Version = true, "1.0.0"
		refuse(t, spec, "401")
		spec.Username, spec.Password = "ci", password+"-wrong"
		refuse(t, spec, "401")
		spec.Password = password
		fetch(t, spec)
	}
	stored := cacheFiles(t, "*")
	require.NotEmpty(t, stored)
	for _, path := range stored {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotContains(t, string(data), password)
		assert.NotContains(t, string(data), encodedLogin)
	}
}

func TestSecretsInAnAddressWorkAndStayOutOfErrors(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, private)
	repo.Publish(app("1.0.0"))
	address := "http://ci:" + password + "@" + repo.Host
	fetch(t, Spec{Chart: "app", Repo: address + "?token=" + password})
	for _, request := range repo.Requests() {
		assert.Equal(t, "token="+password, request.Query)
	}
	refuse(t, Spec{Chart: "other", Repo: address + "?token=" + password}, "no chart named")
	refuse(t, Spec{Chart: address + "/none.tgz?token=" + password}, "404")
	refuse(t, Spec{Chart: "http://ci:" + password + "/%@" + repo.Host + "/app.tgz"}, "not a valid URL")
	repo.Close()
	refuse(t, Spec{Chart: address + "/none.tgz?token=" + password}, "tried 5 times")
}

func TestLoginSavedByHelmRepoAddIsUsed(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, private)
	address := repo.Publish(app("1.0.0"))
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"),
		fmt.Sprintf("repositories: [{name: saved, url: %q, username: ci, password: %s}]", repo.URL, password))
	fetch(t, Spec{Chart: "saved/app"})
	fetch(t, Spec{Chart: "app", Repo: repo.URL})
	fetch(t, Spec{Chart: address})
	refuse(t, Spec{Chart: "saved/app", Username: "ci", Password: "overrides"}, "401")
}

func TestRegistryLoginsOfHelmAndDockerAreUsed(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, private)
	registry.Publish(app("1.0.0"))
	spec := Spec{Chart: registry.URL + "/app", PlainHTTP: true}
	helm, docker := os.Getenv("HELM_REGISTRY_CONFIG"), filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
	login := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry.Host, encodedLogin)

	write(t, helm, login)
	fetch(t, spec)
	write(t, helm, "{"+password)
	refuse(t, spec, helm)
	write(t, docker, login)
	fetch(t, spec)

	helper := filepath.Join(t.TempDir(), "docker-credential-test")
	write(t, helper, "#!/bin/sh\necho '{\"Username\": \"ci\", \"Secret\": \""+password+"\"}'\n")
	require.NoError(t, os.Chmod(helper, 0o700))
	write(t, docker, fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, registry.Host))
	refuse(t, spec, "credential helper could not be read")
	t.Setenv("PATH", filepath.Dir(helper))
	fetch(t, spec)
}

func redirectTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, address, http.StatusTemporaryRedirect)
	}
}

func TestLoginIsNotSentToAnotherHost(t *testing.T) {
	isolate(t)
	storage := chartserver.NewRepository(t, public)
	repo, registry := chartserver.NewRepository(t, private), chartserver.NewRegistry(t, private)
	login := Spec{Chart: "app", Repo: repo.URL, Username: "ci", Password: password, PlainHTTP: true}

	repo.List(app("1.0.0"), storage.Publish(app("1.0.0")))
	fetch(t, login)

	repo.List(app("2.0.0"), "moved.tgz")
	repo.Handle("/moved.tgz", redirectTo(storage.Publish(app("2.0.0"))))
	fetch(t, login)

	storage.Publish(testChart{Name: "db", Version: "1.0.0"})
	repo.Publish(testChart{Name: "app", Version: "3.0.0", Metadata: "dependencies: [{name: db, repository: '" + storage.URL + "'}]"})
	login.DependencyUpdate = true
	fetch(t, login)

	login.Repo = registry.URL
	blob := "/v2/charts/app/blobs/" + digestOf(app("4.0.0").Archive(t))
	registry.Publish(app("4.0.0"))
	storage.Handle("/challenge", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Www-Authenticate", `Bearer realm="`+storage.URL+`/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	registry.Handle(blob, redirectTo(storage.URL+"/challenge"))
	refuse(t, login, "401")
	registry.Handle(blob, redirectTo(storage.Publish(app("4.0.0"))))
	fetch(t, login)

	assert.Equal(t, 4, storage.Count(".tgz"))
	for _, request := range storage.Requests() {
		assert.Empty(t, request.Header.Get("Authorization"), request.Path)
		assert.Empty(t, request.Header.Get("Referer"), request.Path)
	}
}

func TestLoginFollowsARedirectOnItsOwnHost(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, private)
	repo.Handle("/moved.tgz", redirectTo(repo.Publish(app("1.0.0"))))
	fetch(t, Spec{Chart: repo.URL + "/moved.tgz", Username: "ci", Password: password})
}

func TestMutualTLSNeedsTheCAAndTheClientCertificate(t *testing.T) {
	isolate(t)
	options := chartserver.Options{ClientCerts: true}
	repo, registry := chartserver.NewRepository(t, options), chartserver.NewRegistry(t, options)
	repo.Publish(app("1.0.0"))
	registry.Publish(app("1.0.0"))
	for address, server := range map[string]*chartserver.Server{repo.URL: repo.Server, registry.URL: registry.Server} {
		spec := Spec{Chart: "app", Repo: address}
		refuse(t, spec, "set repositoryOpts.caFile")
		spec.CA = []byte("not a certificate")
		refuse(t, spec, "no PEM certificate")
		spec.CA = append([]byte("\uFEFF"), server.CA...)
		refuse(t, spec, server.Host)
		spec.Cert = server.ClientCert
		refuse(t, spec, "must be set together")
		spec.Key = server.ClientKey
		fetch(t, spec)
	}

	other := chartserver.NewRepository(t, public)
	other.List(app("2.0.0"), repo.Publish(app("2.0.0")))
	refuse(t, Spec{Chart: "app", Repo: other.URL, CA: repo.CA, Cert: repo.ClientCert, Key: repo.ClientKey}, repo.Host)
}

// Loopback is never proxied, so this asks the transport for its route and sends nothing.
func TestProxyComesFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"HTTPS_PROXY", "https_proxy"} {
		t.Setenv(name, "http://127.0.0.1:3128")
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		t.Setenv(name, "direct.invalid")
	}
	transport, err := newTransport(access{})
	require.NoError(t, err)
	for host, proxied := range map[string]bool{"charts.invalid": true, "direct.invalid": false} {
		address, err := parseAddress("https://" + host)
		require.NoError(t, err)
		proxy, err := transport.Proxy(&http.Request{URL: address})
		require.NoError(t, err)
		assert.Equal(t, proxied, proxy != nil, host)
	}
}
