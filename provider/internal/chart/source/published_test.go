package source

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func holding(content string) testChart {
	return testChart{Name: "app", Version: "1.0.0", Files: files{"content": content}}
}

func confirm(t *testing.T, spec Spec, known string) *Chart {
	t.Helper()
	chart, err := newRun().Confirm(t.Context(), spec, known)
	require.NoError(t, err)
	return chart
}

func TestTheCacheStandsInOnlyForTheKnownChart(t *testing.T) {
	isolate(t)
	repo, stale, registry := chartserver.NewRepository(t, public), chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	stale.Publish(holding("old"))
	publish := func(content string) {
		repo.Publish(holding(content))
		registry.Publish(holding(content))
		stale.Put("app-1.0.0.tgz", holding(content).Archive(t))
	}
	requests := func() int { return len(repo.Requests()) + len(stale.Requests()) + len(registry.Requests()) }
	outer := testChart{Name: "outer", Version: "1.0.0", Metadata: fmt.Sprintf("dependencies: [{name: app, version: 1.0.0, repository: %q}]", repo.URL)}
	for name, spec := range map[string]Spec{
		"index":                     {Chart: "app", Repo: repo.URL, Version: "1.0.0"},
		"index with a stale digest": {Chart: "app", Repo: stale.URL, Version: "1.0.0"},
		"range with a stale digest": {Chart: "app", Repo: stale.URL, Version: "1.x"},
		"URL":                       {Chart: repo.URL + "/app-1.0.0.tgz", Version: "1.0.0"},
		"tag":                       {Chart: registry.URL + "/app:1.0.0", PlainHTTP: true},
		"dependency":                {Chart: outer.Write(t, "."), DependencyUpdate: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HELMCHAIN_CACHE_DIR", t.TempDir())
			publish("old")
			old := confirm(t, spec, "")
			publish("new")
			before := requests()
			assert.Equal(t, old.Digest, confirm(t, spec, old.Digest).Digest)
			if spec.Version != "1.x" {
				assert.Equal(t, before, requests())
			}
			now := confirm(t, spec, "")
			assert.NotEqual(t, old.Digest, now.Digest)
			assert.NoError(t, now.Unconfirmed)
			assert.Equal(t, []string{"app 1.0.0"}, now.Republished(Deployed{Name: old.Name, Version: old.Version, Digest: old.Digest, Published: old.Published}))
			assert.Equal(t, now.Digest, confirm(t, spec, now.Digest).Digest)
		})
	}
}

func TestAChartIsUnconfirmedIfItsSourceIsDownUnlessADigestNamesIt(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, public)
	digest := registry.Publish(app("1.0.0"))
	registry.Publish(app("2.0.0"))
	at := func(reference string) Spec { return Spec{Chart: registry.URL + "/app" + reference, PlainHTTP: true} }
	for _, reference := range []string{":1.0.0", ":2.0.0", "@" + digest} {
		fetch(t, at(reference))
	}
	registry.FailNext(maxAttempts, 503)
	before, run := len(registry.Requests()), newRun()
	for reference, isConfirmed := range map[string]bool{":1.0.0": false, ":2.0.0": false, "@" + digest: true} {
		chart, err := run.Confirm(t.Context(), at(reference), "")
		require.NoError(t, err)
		assert.Equal(t, isConfirmed, chart.Unconfirmed == nil, reference)
	}
	assert.Len(t, registry.Requests(), before+maxAttempts, "it is waited for once")
}

func TestOnlyOtherContentUnderADeployedVersionIsRepublished(t *testing.T) {
	chart := &Chart{Name: "app", Digest: "whole", Published: map[string]string{"app 1.0.0": "a", "db 2.0.0": "b"}}
	for name, c := range map[string]struct {
		deployed Deployed
		want     []string
	}{
		"a new release":        {},
		"an import":            {deployed: Deployed{Name: "app", Version: "1.0.0"}},
		"the same":             {deployed: Deployed{Name: "app", Version: "1.0.0", Digest: "whole"}},
		"another version":      {deployed: Deployed{Name: "app", Version: "0.9.0", Digest: "x"}},
		"another chart":        {deployed: Deployed{Name: "web", Version: "1.0.0", Digest: "x"}},
		"only the digest":      {deployed: Deployed{Version: "1.0.0", Digest: "x"}, want: []string{"app 1.0.0"}},
		"a newer sub-chart":    {deployed: Deployed{"app", "1.0.0", "x", map[string]string{"app 1.0.0": "a", "db 1.9.0": "x"}, nil}},
		"a replaced sub-chart": {deployed: Deployed{"app", "1.0.0", "x", map[string]string{"app 1.0.0": "a", "db 2.0.0": "x"}, nil}, want: []string{"db 2.0.0"}},
	} {
		assert.Equal(t, c.want, chart.Republished(c.deployed), name)
	}
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c := defaultCache()
	c.dir = t.TempDir()
	c.limit = 2 * leastFileSize
	stranger := filepath.Join(c.dir, "blobs", "notes.txt")
	write(t, stranger, "not the cache's")
	require.NoError(t, os.Chtimes(stranger, time.Time{}, time.Unix(1, 0)))
	for i, content := range []string{"used", "idle"} {
		c.store("", artifact{archive: []byte(content)})
		path, _ := c.path("blobs", digestOf([]byte(content)))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(10+i), 0)))
	}
	has := func(content string) bool {
		_, ok := c.blob(digestOf([]byte(content)))
		return ok
	}
	require.True(t, has("used"))
	c.store("", artifact{archive: []byte("new")})
	assert.Equal(t, []bool{true, false, true}, []bool{has("used"), has("idle"), has("new")})
	assert.FileExists(t, stranger)
}
