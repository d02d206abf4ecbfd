package source

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

const manyCharts = 20

func publishMany(t *testing.T) (*chartserver.Repository, *chartserver.Registry) {
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	for i := range manyCharts {
		repo.Publish(testChart{Name: fmt.Sprint("app", i), Version: "1.0.0"})
		registry.Publish(testChart{Name: fmt.Sprint("app", i), Version: "1.0.0", Metadata: "description: OCI"})
	}
	return repo, registry
}

func fetchMany(t *testing.T, f *Fetcher, repo string, versions ...string) {
	var group sync.WaitGroup
	for i := range manyCharts {
		for _, version := range versions {
			group.Go(func() {
				name := fmt.Sprint("app", i)
				if chart, err := f.Fetch(t.Context(), Spec{Chart: name, Repo: repo, Version: version, PlainHTTP: true}); assert.NoError(t, err) {
					assert.Equal(t, name, chart.Name)
				}
			})
		}
	}
	group.Wait()
}

func TestEachIndexAndChartIsDownloadedOncePerRun(t *testing.T) {
	isolate(t)
	repo, registry := publishMany(t)
	run := newRun()
	fetchMany(t, run, repo.URL, "", "", "1.0.0", "1.x")
	fetchMany(t, run, registry.URL, "", "", "1.0.0", "1.x")
	assert.Equal(t, 1, repo.Count("index.yaml"))
	assert.Equal(t, manyCharts, repo.Count(".tgz"))
	assert.Len(t, registry.Requests(), 3*manyCharts, "tags, manifest and layer")

	fetchMany(t, newRun(), repo.URL, "")
	fetchMany(t, newRun(), registry.URL, "")
	assert.Equal(t, 2, repo.Count("index.yaml"))
	assert.Equal(t, manyCharts, repo.Count(".tgz"))
	assert.Equal(t, manyCharts, registry.Count("/blobs/"))
}

func TestTwoProcessesShareTheCache(t *testing.T) {
	const variable = "HELMCHAIN_TEST_REPOSITORY"
	if repo := os.Getenv(variable); repo != "" {
		fetchMany(t, newRun(), repo, "1.0.0")
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	isolate(t)
	repo, _ := publishMany(t)
	t.Setenv(variable, repo.URL)
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			output, err := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$").CombinedOutput()
			assert.NoError(t, err, string(output))
		})
	}
	group.Wait()
	repo.Close()
	fetchMany(t, newRun(), repo.URL, "1.0.0")
	assert.Len(t, cacheFiles(t, "blobs"), manyCharts)
}

func TestOnlyAPinnedChartNeedsNoNetwork(t *testing.T) {
	isolate(t)
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	address, digest := repo.Publish(app("1.0.0")), registry.Publish(app("1.0.0"))
	registry.PublishAs(app("1.0.0"), "latest")
	pinned := []Spec{
		{Chart: "app", Repo: repo.URL, Version: "1.0.0"},
		{Chart: address, Version: "1.0.0"},
		{Chart: registry.URL + "/app", Version: "1.0.0", PlainHTTP: true},
		{Chart: registry.URL + "/app:1.0.0", PlainHTTP: true},
		{Chart: registry.URL + "/app@" + digest, PlainHTTP: true},
	}
	moving := []Spec{
		{Chart: "app", Repo: repo.URL, Version: "1.0"},
		{Chart: address},
		{Chart: registry.URL + "/app:latest", Version: "1.0.0", PlainHTTP: true},
	}
	for _, spec := range append(pinned, moving...) {
		fetch(t, spec)
	}
	repo.Close()
	registry.Close()
	for _, spec := range pinned {
		fetch(t, spec)
	}
	for _, spec := range moving {
		refuse(t, spec, "tried 5 times")
	}
}

func TestCorruptCacheEntryIsFetchedAgainAndRepaired(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	repo.Publish(app("1.0.0"))
	spec := Spec{Chart: "app", Repo: repo.URL, Version: "1.0.0"}
	want := fetch(t, spec).Digest
	for i, kind := range []string{"blobs", "pins"} {
		write(t, cacheFiles(t, kind)[0], string(testChart{Name: "app", Version: "1.0.0"}.Archive(t)))
		assert.Equal(t, want, fetch(t, spec).Digest)
		fetch(t, spec)
		assert.Equal(t, i+2, repo.Count("index.yaml"))
	}
}

func TestTheCacheIsTrimmedOnlyNowAndThen(t *testing.T) {
	isolate(t)
	const room = 2 * trimsPerLimit
	added := 0
	add := func(to cache, count int) (kept int) {
		to.limit = room * leastFileSize
		for range count {
			added++
			to.storeBlob(fmt.Append(nil, added))
		}
		return len(cacheFiles(t, "blobs"))
	}
	add(defaultCache(), room)
	run := defaultCache()
	assert.Equal(t, room, add(run, 1), "the first file of a run")
	assert.Equal(t, room+2, add(run, 2))
	assert.Equal(t, room, add(run, 1))

	idle := defaultCache()
	idle.limit = 0
	idle.storeBlob(fmt.Append(nil, added))
	assert.Len(t, cacheFiles(t, "blobs"), room, "it has added nothing")
}

func TestUnwritableCacheIsNotFatal(t *testing.T) {
	isolate(t)
	write(t, os.Getenv("HELMCHAIN_CACHE_DIR"), "a file, where a folder should be")
	fetch(t, Spec{Chart: chartserver.NewRepository(t, public).Publish(app("1.0.0")), Version: "1.0.0"})
}

func TestTransientFailuresAreRetried(t *testing.T) {
	isolate(t)
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	repo.Publish(app("1.0.0"))
	registry.Publish(app("1.0.0"))
	for address, server := range map[string]*chartserver.Server{repo.URL: repo.Server, registry.URL: registry.Server} {
		spec := Spec{Chart: "app", Repo: address, PlainHTTP: true}
		server.FailNext(1, http.StatusTooManyRequests)
		server.BreakNext(1)
		server.FailNext(2, http.StatusBadGateway)
		fetch(t, spec)
		server.FailNext(maxAttempts, http.StatusServiceUnavailable)
		refuse(t, spec, "503 Service Unavailable (tried 5 times)")
		server.FailNext(1, http.StatusForbidden)
		refuse(t, spec, "403")
	}
}

func TestFailureIsRememberedButCancellationIsNot(t *testing.T) {
	isolate(t)
	repo, run := chartserver.NewRepository(t, public), newRun()
	for range 2 {
		_, err := run.Fetch(t.Context(), Spec{Chart: repo.URL + "/none.tgz"})
		require.ErrorContains(t, err, "404")
	}
	assert.Equal(t, 1, repo.Count("none.tgz"))

	ctx, cancel := context.WithCancel(t.Context())
	repo.Handle("/slow.tgz", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	_, err := run.Fetch(ctx, Spec{Chart: repo.URL + "/slow.tgz"})
	require.ErrorIs(t, err, context.Canceled)
	repo.Handle("/slow.tgz", redirectTo(repo.Publish(app("1.0.0"))))
	_, err = run.Fetch(t.Context(), Spec{Chart: repo.URL + "/slow.tgz"})
	assert.NoError(t, err)
}
