package downloader

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
	"helm.sh/helm/v4/pkg/helmpath"
)

// plugin is one of Helm's plugins, as far as its plugin.yaml is about downloads. Helm's own loader is of no use here:
// Helm 3's gives up at the first broken plugin and doesn't know the new form, and Helm 4's is internal.
type plugin struct {
	Name string `yaml:"name"`

	// Downloaders is the form of Helm 3, which Helm 4 reads too.
	Downloaders []struct {
		Protocols []string `yaml:"protocols"`
		Command   string   `yaml:"command"`
	} `yaml:"downloaders"`

	// These are the form of Helm 4.
	Type    string `yaml:"type"`
	Runtime string `yaml:"runtime"`
	Config  struct {
		Protocols []string `yaml:"protocols"`
	} `yaml:"config"`
	RuntimeConfig struct {
		PlatformCommand  []platformCommand `yaml:"platformCommand"`
		ProtocolCommands []struct {
			Protocols       []string          `yaml:"protocols"`
			PlatformCommand []platformCommand `yaml:"platformCommand"`
		} `yaml:"protocolCommands"`
	} `yaml:"runtimeConfig"`

	dir string
}

type platformCommand struct {
	OS      string   `yaml:"os"`
	Arch    string   `yaml:"arch"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args"`
}

// Plugins are those that are installed, in the order in which Helm asks them.
type Plugins struct {
	found []plugin
	// broken lists each plugin.yaml that can't be read. It matters only if no other plugin will do.
	broken []string
}

func pluginsPath() string { return cmp.Or(os.Getenv("HELM_PLUGINS"), helmpath.DataPath("plugins")) }

// Installed reads the plugins that Helm would find.
func Installed() (all Plugins) {
	for _, folder := range filepath.SplitList(pluginsPath()) {
		entries, _ := os.ReadDir(folder) // Most people have no plugins, and no such folder.
		for _, entry := range entries {
			// `helm plugin install` makes a link to a local plugin, so the entry's own type doesn't tell.
			file, err := filepath.Abs(filepath.Join(folder, entry.Name(), "plugin.yaml"))
			if _, statErr := os.Stat(file); err != nil || statErr != nil {
				continue
			}
			p := plugin{dir: filepath.Dir(file)}
			if data, err := os.ReadFile(file); err != nil || yaml.Unmarshal(data, &p) != nil {
				all.broken = append(all.broken, file)
				continue
			}
			all.found = append(all.found, p)
		}
	}
	return all
}

// usualPlugins has the plugin that most people use for a scheme.
var usualPlugins = map[string]string{
	"s3": "https://github.com/hypnoglow/helm-s3",
	"gs": "https://github.com/hayorov/helm-gcs",
}

// For returns the first plugin that can be run for a scheme.
func (all Plugins) For(scheme string) (Downloader, error) {
	var unusable error
	for _, p := range all.found {
		commands, serves := p.commandsFor(scheme)
		words := wordsFor(commands, runtime.GOOS, runtime.GOARCH)
		switch {
		case !serves:
		case p.Runtime != "" && p.Runtime != "subprocess":
			unusable = fmt.Errorf("the Helm plugin %s for %s:// has the runtime %s, and Wasm plugins are not supported: "+
				"install one with the subprocess runtime", p.Name, scheme, p.Runtime)
		case len(words) == 0:
			unusable = fmt.Errorf("the Helm plugin %s has no command for %s:// on %s/%s: update it, or install another",
				p.Name, scheme, runtime.GOOS, runtime.GOARCH)
		default:
			return Downloader{name: p.Name, dir: p.dir, words: words}, nil
		}
	}
	return Downloader{}, cmp.Or(unusable, all.missing(scheme))
}

func (all Plugins) missing(scheme string) error {
	next := "install one with `helm plugin install`, or use https://, http://, oci://, git+https:// or a path"
	if usual, ok := usualPlugins[scheme]; ok {
		next = "install one, as with `helm plugin install " + usual + "`"
	}
	if len(all.broken) > 0 {
		next += " (" + strings.Join(all.broken, " and ") + " could not be read)"
	}
	return fmt.Errorf("no Helm plugin in %s downloads from %s://: %s", pluginsPath(), scheme, next)
}

// commandsFor reports whether the plugin claims a scheme, and with what commands.
func (p plugin) commandsFor(scheme string) (_ []platformCommand, serves bool) {
	for _, legacy := range p.Downloaders {
		if slices.Contains(legacy.Protocols, scheme) {
			return []platformCommand{{Command: legacy.Command}}, true
		}
	}
	if p.Type != "getter/v1" || !slices.Contains(p.Config.Protocols, scheme) {
		return nil, false
	}
	for _, own := range p.RuntimeConfig.ProtocolCommands {
		if slices.Contains(own.Protocols, scheme) {
			return own.PlatformCommand, true
		}
	}
	return p.RuntimeConfig.PlatformCommand, true
}

// wordsFor returns the program and the arguments of the command that fits a platform most closely.
func wordsFor(commands []platformCommand, system, arch string) []string {
	for _, platform := range []platformCommand{{OS: system, Arch: arch}, {OS: system}, {}} {
		for _, c := range commands {
			fits := strings.EqualFold(c.OS, platform.OS) && strings.EqualFold(c.Arch, platform.Arch)
			if fits && c.Command != "" {
				return append(strings.Split(c.Command, " "), c.Args...)
			}
		}
	}
	return nil
}
