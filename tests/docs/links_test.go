// Package docs_test checks the links between the Markdown pages.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fenced      = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`(?:\]\(|src=")([^)"\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	assert.Empty(t, brokenLinks(t, os.DirFS("../.."), "README.md", "CHANGELOG.md", "docs/*.md", "examples/README.md"))
}

func TestBrokenLinksAreFound(t *testing.T) {
	pages := fstest.MapFS{
		"a.md": {Data: []byte("# A\n[1](#a) [2](docs/b.md#what-cant-go) [3](docs/b.md#comment) [4](b.md) [5](https://example.com)")},

		"docs/b.md": {Data: []byte("## What can't `go`\n[6](../a.md)\n```sh\n# comment\n```")},
	}
	assert.Equal(t, []string{"a.md: docs/b.md#comment", "a.md: b.md"}, brokenLinks(t, pages, "*.md", "docs/*.md"))
}

func brokenLinks(t *testing.T, root fs.FS, patterns ...string) []string {
	t.Helper()
	var broken []string
	for _, pattern := range patterns {
		pages, err := fs.Glob(root, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, pages, pattern)
		for _, page := range pages {
			for _, match := range link.FindAllStringSubmatch(prose(t, root, page), -1) {
				if !strings.Contains(match[1], "://") && !resolves(t, root, page, match[1]) {
					broken = append(broken, page+": "+match[1])
				}
			}
		}
	}
	return broken
}

func resolves(t *testing.T, root fs.FS, page, target string) bool {
	t.Helper()
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if _, err := fs.Stat(root, page); err != nil {
		return false
	}
	return anchor == "" || slices.Contains(anchors(prose(t, root, page)), anchor)
}

// anchors spells a page's headings as GitHub does.
func anchors(text string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, root fs.FS, page string) string {
	t.Helper()
	text, err := fs.ReadFile(root, page)
	require.NoError(t, err)
	return fenced.ReplaceAllString(string(text), "")
}
