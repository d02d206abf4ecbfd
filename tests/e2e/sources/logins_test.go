package sources

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func basic(password string) string {
	return base64.StdEncoding.EncodeToString([]byte("ci:" + password))
}

func TestHelmAndDockerLoginsWork(t *testing.T) {
	k, s := start(t)
	login := chartserver.Options{Username: "ci", Password: "hunter-two"}
	repository, byHelm := chartserver.NewRepository(t, login), chartserver.NewRegistry(t, login)
	login.Tokens = true
	byDocker := chartserver.NewRegistry(t, login)
	repository.Publish(chart("app", "1.0.0"))
	byHelm.Publish(chart("app", "2.0.0"))
	byDocker.Publish(chart("app", "3.0.0"))
	s.Helm(3, "repo", "add", "mine", repository.URL, "--username", "ci", "--password", login.Password)
	s.Helm(3, "registry", "login", byHelm.Host, "--plain-http", "--username", "ci", "--password", login.Password)
	s.Resources(stack.Chart("repository", "chart: mine/app"),
		stack.Chart("helm", fmt.Sprintf(`chart: "%s/app", plainHttp: true`, byHelm.URL)),
		stack.Chart("docker", fmt.Sprintf(`chart: "%s/app", plainHttp: true`, byDocker.URL)))
	assert.Regexp(t, byDocker.Host+".*401", s.Fails("preview"))

	config := s.Write("docker/config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, byDocker.Host, basic(login.Password)))
	s.Env("DOCKER_CONFIG", filepath.Dir(config))
	s.Up("--skip-preview")
	assert.Equal(t, "app-1.0.0", data(k, "repository", "chart"))
	assert.Equal(t, "app-2.0.0", data(k, "helm", "chart"))
	assert.Equal(t, "app-3.0.0", data(k, "docker", "chart"))
}

func TestCredentialsStayPrivateAndRotateWithoutARevision(t *testing.T) {
	const old, rotated = "first-password", "second-password"
	k, s := start(t)
	private := chartserver.NewRepository(t, chartserver.Options{Username: "ci", Password: old, ClientCerts: true})
	mirror := chartserver.NewRepository(t, chartserver.Options{})
	private.List(chart("app", "1.0.0"), mirror.Publish(chart("app", "1.0.0")))
	s.Write("ca.pem", string(private.CA))
	s.Write("cert.pem", string(private.ClientCert))
	s.Write("key.pem", string(private.ClientKey))
	up := func(password string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: app, repositoryOpts: {repo: %q, username: ci, password: %s, caFile: %s, certFile: %s, keyFile: %s}",
			private.URL, password, file("ca.pem"), file("cert.pem"), file("key.pem"))))
		assert.NotContains(t, s.Up("--skip-preview", "--diff"), password)
	}

	up(old)
	private.ChangePassword(rotated)
	up(rotated)
	assert.Equal(t, firstRevision, stack.History(k, "app"))

	require.NotEmpty(t, mirror.Requests())
	for _, request := range mirror.Requests() {
		assert.Empty(t, request.Header.Get("Authorization"))
	}
	// The workspace holds the state, the caches, the home folder and what the commands printed.
	for path, content := range files(t, filepath.Dir(s.Dir)) {
		if filepath.Dir(path) != s.Dir {
			assert.NotRegexp(t, old+"|"+rotated+"|"+basic(old)+"|PRIVATE KEY", content, path)
		}
	}
}
