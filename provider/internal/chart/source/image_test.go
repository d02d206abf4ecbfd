package source

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

var otherDigest = "sha256:" + strings.Repeat("0", 64)

func TestImageNamesAreReadAsByAKubelet(t *testing.T) {
	for image, want := range map[string]string{
		"nginx":                            "registry-1.docker.io library/nginx latest",
		"shop/app:1":                       "registry-1.docker.io shop/app 1",
		"index.docker.io/nginx:1":          "registry-1.docker.io library/nginx 1",
		"localhost:5000/app":               "localhost:5000 app latest",
		"example.com/a/b:1@" + otherDigest: "example.com a/b " + otherDigest,
	} {
		name, err := parseImage(image)
		require.NoError(t, err)
		assert.Equal(t, want, name.Host()+" "+name.Repository+" "+name.Reference)
	}
	for _, image := range []string{"app:", "shop/App", "app:1.0+build", "https://example.com/app"} {
		_, err := parseImage(image)
		assert.ErrorIs(t, err, ErrBadImageName, image)
	}
}

func TestOnlyARepositoryThatShowsItsTagsLacksAnImage(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, public)
	image, digest := registry.PublishImage("web", "1")
	find := func(image string) error { return newRun().FindImage(t.Context(), image, Spec{}) }
	assert.NoError(t, find(image+":1"))
	assert.NoError(t, find(image+":2@"+digest))
	assert.ErrorIs(t, find(image+":2"), ErrNoSuchImage)
	assert.ErrorIs(t, find(image+":1@"+otherDigest), ErrNoSuchImage)
	assert.ErrorContains(t, find(image+"-other:1"), "shows no such repository")

	registry.FailNext(1, http.StatusTooManyRequests)
	assert.ErrorContains(t, find(image+":2"), "answered 429")
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound} {
		registry.Handle("/v2/charts/web/tags/list", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		assert.ErrorContains(t, find(image+":2"), "shows no such repository", status)
	}
	registry.Close()
	assert.ErrorContains(t, find(image+":2"), "could not be asked")
}

func TestEachImageIsAskedAboutOnceAndNotForLong(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, public)
	image, _ := registry.PublishImage("web", "1")
	registry.Handle("/v2/charts/web/manifests/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	run := newRun()
	for _, chart := range []string{"./one", "./two"} {
		assert.NoError(t, run.FindImage(t.Context(), image+":1", Spec{Chart: chart}))
		run.imageTimeout = 50 * time.Millisecond
		assert.ErrorContains(t, run.FindImage(t.Context(), image+":slow", Spec{Chart: chart}), "did not answer")
	}
	assert.Equal(t, 1, registry.Count("manifests/1"))
	assert.LessOrEqual(t, registry.Count("manifests/slow"), 1)
}

func TestLoginsGoOnlyToTheirOwnRegistry(t *testing.T) {
	isolate(t)
	options := chartserver.Options{Username: "ci", Password: password, Tokens: true}
	own, other := chartserver.NewRegistry(t, options), chartserver.NewRegistry(t, options)
	ownImage, _ := own.PublishImage("web", "1")
	otherImage, _ := other.PublishImage("web", "1")
	chart := Spec{Chart: own.URL + "/app", PlainHTTP: true, Username: "ci", Password: password}
	assert.ErrorIs(t, newRun().FindImage(t.Context(), ownImage+":2", chart), ErrNoSuchImage)
	assert.ErrorContains(t, newRun().FindImage(t.Context(), otherImage+":2", chart), "shows no such repository")
	require.NotEmpty(t, other.Requests())
	for _, request := range other.Requests() {
		assert.Empty(t, request.Header.Get("Authorization"))
	}

	write(t, filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, other.Host, encodedLogin))
	assert.ErrorIs(t, newRun().FindImage(t.Context(), otherImage+":2", chart), ErrNoSuchImage)
	assert.ErrorContains(t, newRun().FindImage(t.Context(), ownImage+":2", Spec{}), "shows no such repository")
}

func TestImageRegistryIsTrustedByTheChartsCA(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, chartserver.Options{TLS: true})
	image, _ := registry.PublishImage("web", "1")
	assert.ErrorContains(t, newRun().FindImage(t.Context(), image+":1", Spec{}), "is not trusted")
	assert.NoError(t, newRun().FindImage(t.Context(), image+":1", Spec{CA: registry.CA}))
}
