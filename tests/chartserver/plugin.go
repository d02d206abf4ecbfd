package chartserver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These are the two forms of plugin.yaml. Each takes the plugin's name, and then its scheme.
const (
	LegacyPlugin = `{name: %s, version: 1.0.0, downloaders: [{protocols: [other, %s], command: "get.sh download $HOME"}]}`
	GetterPlugin = `{apiVersion: v1, type: getter/v1, name: %s, version: 1.0.0, runtime: subprocess, config: {protocols: [%[2]s]},
  runtimeConfig: {protocolCommands: [{protocols: [%[2]s], platformCommand: [
    {os: plan9, command: absent}, {command: get.sh download, args: ["$HOME"]}]}]}}`
)

// serveFolder notes its call, and prints the file of the plugin's folder that the address names.
const serveFolder = `#!/bin/sh
set -eu
{
	printf 'argument=%s\n' "$@"
	for file in "$3" "$4" "$5"; do printf 'content=%s\n' "$([ -z "$file" ] || head -n 1 "$file")"; done
	env | grep ^HELM_
} > "$(mktemp "$HELM_PLUGIN_DIR/calls/XXXXXX")"
path=${6#*://}
path=${path#*@}
cat "$HELM_PLUGIN_DIR/files/${path%%\?*}"
`

// Plugin is a downloader plugin for Helm that serves a folder, as helm-s3 serves a bucket.
type Plugin struct {
	Dir    string
	t      testing.TB
	scheme string
}

// Call is one run of a Plugin.
type Call struct {
	// Arguments end with the address.
	Arguments []string
	// Contents has the first line of the certificate, the key and the CA.
	Contents []string
	// Variables are those that start with HELM_.
	Variables map[string]string
}

// NewPlugin installs a plugin in a folder of plugins. It is named after its scheme, and form is its plugin.yaml.
func NewPlugin(t testing.TB, plugins, scheme, form string) *Plugin {
	t.Helper()
	p := &Plugin{Dir: filepath.Join(plugins, scheme), t: t, scheme: scheme}
	p.write("plugin.yaml", fmt.Appendf(nil, form, scheme, scheme))
	p.write("get.sh", []byte(serveFolder))
	require.NoError(t, os.Mkdir(filepath.Join(p.Dir, "calls"), 0o700))
	return p
}

// Script makes the plugin run some lines of shell instead. The address is "$6".
func (p *Plugin) Script(lines string) { p.write("get.sh", []byte("#!/bin/sh\n"+lines+"\n")) }

// Serve copies what a repository has now to a bucket and a path in it, and returns their address.
func (p *Plugin) Serve(path string, repository *Repository) string {
	repository.files.Range(func(name, data any) bool {
		p.write(filepath.Join("files", path, name.(string)), data.([]byte))
		return true
	})
	return p.scheme + "://" + path
}

// Calls returns the runs since the last call of Calls, by the last part of their address.
func (p *Plugin) Calls() map[string][]Call {
	p.t.Helper()
	notes, err := filepath.Glob(filepath.Join(p.Dir, "calls", "*"))
	require.NoError(p.t, err)
	calls := map[string][]Call{}
	for _, note := range notes {
		text, err := os.ReadFile(note)
		require.NoError(p.t, err)
		require.NoError(p.t, os.Remove(note))
		call := Call{Variables: map[string]string{}}
		for line := range strings.Lines(string(text)) {
			switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); name {
			case "argument":
				call.Arguments = append(call.Arguments, value)
			case "content":
				call.Contents = append(call.Contents, value)
			default:
				call.Variables[name] = value
			}
		}
		address, _, _ := strings.Cut(call.Arguments[len(call.Arguments)-1], "?")
		calls[filepath.Base(address)] = append(calls[filepath.Base(address)], call)
	}
	return calls
}

func (p *Plugin) write(name string, data []byte) {
	p.t.Helper()
	path := filepath.Join(p.Dir, name)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p.t, os.WriteFile(path, data, 0o700))
}
