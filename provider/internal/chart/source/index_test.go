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
		"no version":   "entries:\n  app:\n  - {version: 1.0.0, urls: [a.tgz]}\n",
		"broken other": "apiVersion: v1\nentries:\n  a: 1\n  app:\n  - {version: 1.0.0, urls: [a.tgz]}\n",
		"JSON":         `{"apiVersion": "v1", "entries": {"a": 1, "b": [{"description": "\ud83d\ude80"}], "app": [{"version": "1.0.0", "urls": ["a.tgz"]}]}}`,
	} {
		parsed, err := parseIndex([]byte(text))
		require.NoError(t, err, name)
		assert.Equal(t, []release{{Version: "1.0.0", URLs: []string{"a.tgz"}}}, parsed.downloadable("app"), name)
		assert.Empty(t, parsed.downloadable("ap"), name)
	}
}

func TestATextThatIsNoWholeIndexIsRefused(t *testing.T) {
	for _, text := range []string{"", "<html></html>", "[]", "entries: {}"} {
		_, err := parseIndex([]byte(text))
		assert.Equal(t, errNotIndex, err, text)
	}
	_, err := parseIndex([]byte("apiVersion: v1\nentries:\n  app:\n  - {version: 1."))
	require.ErrorIs(t, err, errNotIndex)
	assert.ErrorContains(t, err, "and that the file is whole (yaml: line 4: ")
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
