package downloader

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestPluginsAreFoundWhereHelmKeepsThem(t *testing.T) {
	dirOf := func(scheme string) string {
		d, _ := Installed().For(scheme)
		return d.dir
	}
	first, second, data := filepath.Join(t.TempDir(), "[1]"), t.TempDir(), t.TempDir()
	inData := chartserver.NewPlugin(t, filepath.Join(data, "plugins"), "s3", chartserver.LegacyPlugin)
	t.Setenv("HELM_DATA_HOME", data)
	t.Setenv("HELM_PLUGINS", "")
	assert.Equal(t, inData.Dir, dirOf("s3"))

	t.Setenv("HELM_PLUGINS", strings.Join([]string{"absent", first, second}, string(os.PathListSeparator)))
	assert.Empty(t, dirOf("s3"))
	write(t, filepath.Join(first, "broken", "plugin.yaml"), "name: [")
	write(t, filepath.Join(first, "notes.txt"), "")
	earlier := chartserver.NewPlugin(t, first, "s3", chartserver.GetterPlugin)
	chartserver.NewPlugin(t, second, "s3", chartserver.LegacyPlugin)
	require.NoError(t, os.Symlink(chartserver.NewPlugin(t, t.TempDir(), "gs", chartserver.LegacyPlugin).Dir, filepath.Join(second, "linked")))
	assert.Equal(t, earlier.Dir, dirOf("s3"))
	assert.Equal(t, filepath.Join(second, "linked"), dirOf("gs"))

	_, err := Installed().For("azure")
	assert.Regexp(t, "downloads from azure://: install one .*broken/plugin.yaml could not be read", err)
}

func TestPluginYAMLGivesTheCommandOrWhyThereIsNone(t *testing.T) {
	const (
		getter = "name: p, apiVersion: v1, type: getter/v1, config: {protocols: [x]}, "
		wasm   = getter + "runtime: extism/v1"
		legacy = "name: p, downloaders: [{protocols: [y], command: no}, {protocols: [x], command: bin/get it}]"
	)
	for name, c := range map[string]struct {
		installed    []string
		program, err string
	}{
		"legacy":                {installed: []string{legacy}, program: "bin/get"},
		"only platformCommand":  {installed: []string{getter + "runtimeConfig: {platformCommand: [{command: '${HELM_PLUGIN_DIR}/get'}]}"}, program: "get"},
		"an absolute command":   {installed: []string{"downloaders: [{protocols: [x], command: /bin/get}]"}, program: "bin/get"},
		"another type":          {installed: []string{"type: cli/v1, config: {protocols: [x]}"}, err: "no Helm plugin"},
		"another platform":      {installed: []string{getter + "runtimeConfig: {platformCommand: [{os: plan9, command: get}]}"}, err: "p has no command for x://"},
		"Wasm":                  {installed: []string{wasm}, err: "Wasm plugins are not supported"},
		"Wasm, and one to run":  {installed: []string{wasm, legacy}, program: "bin/get"},
		"a field of the future": {installed: []string{legacy + ", future: true"}, program: "bin/get"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HELM_PLUGINS", t.TempDir())
			for i, text := range c.installed {
				write(t, filepath.Join(pluginsPath(), string(rune('a'+i)), "plugin.yaml"), "{"+text+"}")
			}
			d, err := Installed().For("x")
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, filepath.Join(d.dir, c.program), d.program(d.variables(Request{})))
		})
	}
}

func TestTheClosestPlatformsCommandIsTaken(t *testing.T) {
	commands := []platformCommand{
		{Arch: "arm64", Command: "never"}, {Command: "any a", Args: []string{"b c"}},
		{OS: "Linux", Command: "linux"}, {OS: "linux", Arch: "arm64", Command: "exact"},
	}
	assert.Equal(t, []string{"exact"}, wordsFor(commands, "linux", "arm64"))
	assert.Equal(t, []string{"linux"}, wordsFor(commands, "linux", "amd64"))
	assert.Equal(t, []string{"any", "a", "b c"}, wordsFor(commands, "darwin", "arm64"))
}
