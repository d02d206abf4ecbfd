package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// enterProgram writes a program that links one module everywhere, and on Windows another, which has no licence of its own.
func enterProgram(t *testing.T) {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.mod": "module app\ngo 1.26\nrequire (\nexample.com/lib v1.0.0\nexample.com/bare v1.0.0\n)\n" +
			"replace example.com/lib => ./lib\nreplace example.com/bare => ./bare\n",
		"main.go":         "package main\nimport _ \"example.com/lib/forked/used\"\nfunc main() {}\n",
		"main_windows.go": "package main\nimport _ \"example.com/bare/inner\"\n",

		"lib/go.mod":                        "module example.com/lib\ngo 1.26\n",
		"lib/LICENSE.md":                    "the library's terms",
		"lib/NOTICE":                        "",
		"lib/README.md":                     "",
		"lib/forked/COPYING":                "",
		"lib/forked/used/license.go":        "package used\nimport _ \"embed\"\n//go:embed data/table\nvar table string\n",
		"lib/forked/used/data/table":        "",
		"lib/forked/used/data/MIT-LICENSE":  "",
		"lib/forked/used/testdata/LICENSE":  "",
		"lib/unused/LICENSE":                "",
		"bare/go.mod":                       "module example.com/bare\n",
		"bare/README.md":                    "# bare\n\nIt has no license yet.\n",
		"bare/NOTICE":                       "",
		"bare/inner/inner.go":               "package inner\n",
		"bare/inner/LICENSE-of-copied-code": "",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := filepath.Join(t.TempDir(), "app")
	require.NoError(t, os.CopyFS(dir, files))
	t.Chdir(dir)
}

func TestNoticesAreThoseOfWhatIsLinked(t *testing.T) {
	enterProgram(t)
	linked, err := linkedInto(".", "linux-amd64")
	require.NoError(t, err)
	text, err := notices(linked)
	require.NoError(t, err)

	assert.Contains(t, text, "\n--- Go/LICENSE\n\nCopyright")
	assert.Contains(t, text, "\n--- example.com/lib/LICENSE.md\n\nthe library's terms\n")
	assert.Equal(t, []string{"lib/LICENSE.md", "lib/NOTICE", "lib/forked/COPYING", "lib/forked/used/data/MIT-LICENSE"},
		regexp.MustCompile(`(?m)\b(lib|bare|app)/\S+$`).FindAllString(text, -1))
}

func TestAModuleWithoutALicenceStopsTheBuild(t *testing.T) {
	enterProgram(t)
	linked, err := linkedInto(".", "windows-arm64")
	require.NoError(t, err)
	_, err = notices(linked)
	assert.ErrorContains(t, err, "example.com/bare has no licence")

	require.NoError(t, os.WriteFile("bare/README.md", []byte("# bare\n\n## License\n\nMIT\n"), 0o600))
	text, err := notices(linked)
	require.NoError(t, err)
	assert.Contains(t, text, "## License\n\nMIT\n")
}

// A module that only Windows links would otherwise first be seen by the release.
func TestAllThatThePluginLinksHasALicence(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads the modules of other systems")
	}
	for _, platform := range []string{"linux-amd64", "darwin-arm64", "windows-amd64"} {
		linked, err := linkedInto("../pulumi-resource-helmchain", platform)
		require.NoError(t, err)
		_, err = notices(linked)
		assert.NoError(t, err, platform)
	}
}

func TestTheSourceOfAReplacedModuleIsItsReplacement(t *testing.T) {
	replaced := module{Path: "example.com/lib", Version: "v0.0.0", Replace: &module{Path: "example.com/fork", Version: "v1.2.3"}}
	assert.Equal(t, "go mod download example.com/fork@v1.2.3", replaced.work().source)
}
