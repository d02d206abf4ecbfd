package source

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func TestChartIsFoundInAnIndexOfAnyLayout(t *testing.T) {
	const usual = `apiVersion: v1
entries:
  aaa:
  - description: |
      app:
      - version: 9.0.0
    version: 3.0.0
  app:
  # a comment
  - urls:
    - a.tgz

    version: 1.0.0
  app-two:
  - version: 2.0.0
generated: now
`
	for name, text := range map[string]string{
		"usual":        usual,
		"Windows":      "\uFEFF" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"quoted, last": "apiVersion: v1\nentries:\n    \"app\":\n        - {version: 1.0.0, urls: [a.tgz]}",
		"flow":         "apiVersion: v1\nentries: {app: [{version: 1.0.0, urls: [a.tgz]}]}",
		"anchors":      "apiVersion: v1\nentries:\n  a:\n  - urls: &u [a.tgz]\n  app:\n  - {version: 1.0.0, urls: *u}\n",
		"broken other": "apiVersion: v1\nentries:\n  a: 1\n  app:\n  - {version: 1.0.0, urls: [a.tgz]}\n",
		"JSON":         `{"apiVersion": "v1", "entries": {"a": [], "app": [{"version": "1.0.0", "urls": ["a.tgz"]}]}}`,
	} {
		found, err := newIndex([]byte(text)).find("app")
		require.NoError(t, err, name)
		assert.Equal(t, []release{{Version: "1.0.0", URLs: []string{"a.tgz"}}}, found, name)
		found, err = newIndex([]byte(text)).find("ap")
		require.NoError(t, err, name)
		assert.Empty(t, found, name)
	}
}

func TestAnIndexInBlockStyleIsCutUpOnceAndNeverParsedWhole(t *testing.T) {
	cut := newIndex([]byte("entries:\n  a:\n  - version: 1.0.0\n  broken:\n  - {\n  b:\r\n  - version: 2.0.0\n  a:\n  - version: 3.0.0\nend: {"))
	for name, want := range map[string][]release{"a": {{Version: "1.0.0"}}, "b": {{Version: "2.0.0"}}, "c": nil} {
		found, err := cut.find(name)
		require.NoError(t, err, name)
		assert.Equal(t, want, found, name)
	}
	_, err := cut.find("broken")
	assert.ErrorIs(t, err, errNotIndex)
}

func TestOversizedIndexIsRefused(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	spec := Spec{Chart: "app", Repo: repo.URL}
	repo.Put("index.yaml", make([]byte, 1<<20+1))
	run := newRun()
	run.maxIndexSize = 1 << 20
	_, err := run.Fetch(t.Context(), spec)
	require.ErrorContains(t, err, "limit of 1 MiB")

	repo.Handle("/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(MaxIndexSize+1))
	})
	refuse(t, spec, "limit of 256 MiB")
	assert.Equal(t, 2, repo.Count("index.yaml"))
}
