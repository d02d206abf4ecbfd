// Package stack drives the real Pulumi and Helm CLIs, with a home, a file backend and plugins of their own, so that
// nothing reads or changes the user's settings. Workspace is the core; Stack wraps it for tests.
package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const providerProgram = "pulumi-resource-helmchain"

// Options adjust a workspace.
type Options struct {
	// Name is the stack's name; the default is "dev".
	Name string
	// Kubeconfig is the text of the file that KUBECONFIG names. It overrides the cluster given to New.
	Kubeconfig string
	// Peer also installs the pulumi-kubernetes plugin.
	Peer bool
	// NoProvider leaves the helmchain plugin out.
	NoProvider bool
}

// Workspace is a Pulumi project with one stack, and the private settings to run it with.
type Workspace struct {
	// Dir is the project's folder, and the working directory of commands.
	Dir string

	root string
	name string

	mu       sync.Mutex
	env      map[string]string
	commands []*Command
}

// NewWorkspace sets up a workspace in root, an empty folder. Write a project into Dir, then call Init.
//
// The helmchain plugin comes from the folder HELMCHAIN_PLUGIN_DIR, or else from the checkout's bin.
func NewWorkspace(root string, opts Options) (*Workspace, error) {
	w := &Workspace{Dir: filepath.Join(root, "project"), root: root, name: cmp.Or(opts.Name, "dev")}
	for _, dir := range []string{"project", "home", "state", "logs"} {
		if err := os.MkdirAll(w.path(dir), 0o755); err != nil {
			return nil, err
		}
	}
	pulumi, err := tools.Path(tools.Pulumi)
	if err != nil {
		return nil, err
	}
	// Nothing else is inherited: no credentials, proxies or XDG folders.
	w.env = map[string]string{
		"PATH":   filepath.Dir(pulumi) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME":   w.path("home"),
		"USER":   "tester",
		"TMPDIR": os.TempDir(),
		// A program built with -race would otherwise sleep for a second as it exits.
		"GORACE": "atexit_sleep_ms=0 log_path=" + w.path(raceLog),

		"HELM_CACHE_HOME":     w.path("home", "helm", "cache"),
		"HELM_CONFIG_HOME":    w.path("home", "helm", "config"),
		"HELM_DATA_HOME":      w.path("home", "helm", "data"),
		"HELMCHAIN_CACHE_DIR": w.path("home", "helmchain"),

		"PULUMI_HOME":                                 w.path("home", "pulumi"),
		"PULUMI_BACKEND_URL":                          "file://" + w.path("state"),
		"PULUMI_CONFIG_PASSPHRASE":                    "test",
		"PULUMI_OPTION_NON_INTERACTIVE":               "true",
		"PULUMI_SKIP_UPDATE_CHECK":                    "true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE":             "true",
		"PULUMI_IGNORE_AMBIENT_PLUGINS":               "true",
		"NO_COLOR":                                    "1",
		// Some commands download a plugin all the same. They fail on this unknown scheme before any host is looked up.
		"PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES": ".*=tests-are-offline:",
	}
	return w, errors.Join(w.SetKubeconfig(opts.Kubeconfig), w.installPlugins(opts))
}

// Init creates and selects the stack. The flags are those of `pulumi stack init`.
func (w *Workspace) Init(ctx context.Context, flags ...string) error {
	if output, err := w.Pulumi(ctx, append([]string{"stack", "init", w.name}, flags...)...); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// Close kills whatever the workspace's commands have left running.
func (w *Workspace) Close() {
	w.mu.Lock()
	commands := slices.Clone(w.commands)
	w.mu.Unlock()
	for _, command := range commands {
		command.stop()
	}
}

// Env sets a variable for later commands. An empty value removes it.
func (w *Workspace) Env(name, value string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if value == "" {
		delete(w.env, name)
		return
	}
	w.env[name] = value
}

// Environ returns the whole environment of the workspace's commands, as exec.Cmd takes it.
func (w *Workspace) Environ() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(w.env)) {
		environ = append(environ, name+"="+w.env[name])
	}
	return environ
}

// SetKubeconfig makes KUBECONFIG name a file with this text. With no text, there is no kubeconfig at all.
func (w *Workspace) SetKubeconfig(text string) error {
	if text == "" {
		w.Env("KUBECONFIG", "")
		return nil
	}
	w.Env("KUBECONFIG", w.path("kubeconfig"))
	return os.WriteFile(w.path("kubeconfig"), []byte(text), 0o600)
}

// InstallPlugin links a program into the private plugin folder. The kind is "resource" or "language".
func (w *Workspace) InstallPlugin(kind, name, version, program string) error {
	dir := w.path("home", "pulumi", "plugins", kind+"-"+name+"-v"+version)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	link := filepath.Join(dir, "pulumi-"+kind+"-"+name)
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	return os.Symlink(program, link)
}

// UseProvider makes later commands run the helmchain plugin of a released commit. With no commit, they run today's.
func (w *Workspace) UseProvider(commit string) error {
	program, err := providerPath()
	if commit != "" {
		program, err = tools.Path(tools.Released(commit))
	}
	if err != nil {
		return err
	}
	return w.installProvider(program)
}

func (w *Workspace) installProvider(program string) error {
	return w.InstallPlugin("resource", "helmchain", cmp.Or(os.Getenv("HELMCHAIN_VERSION"), "0.3.0"), program)
}

func (w *Workspace) installPlugins(opts Options) error {
	install := func(kind, name, version string, find func() (string, error)) error {
		program, err := find()
		if err != nil {
			return err
		}
		return w.InstallPlugin(kind, name, version, program)
	}
	// Pulumi asks for no particular version of a language host.
	err := install("language", "yaml", "1.0.0", func() (string, error) { return tools.Path(tools.YAMLHost) })
	if err == nil && opts.Peer {
		err = install("resource", "kubernetes", tools.PeerVersion, func() (string, error) { return tools.Path(tools.Peer) })
	}
	if err == nil && !opts.NoProvider {
		err = w.UseProvider("")
	}
	return err
}

func providerPath() (string, error) {
	dir := os.Getenv("HELMCHAIN_PLUGIN_DIR")
	if dir == "" {
		checkout, err := tools.Checkout()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(checkout, "bin")
	}
	return providerIn(dir)
}

func providerIn(dir string) (string, error) {
	path := filepath.Join(dir, providerProgram)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("finding the plugin: %w; run `make build`", err)
	}
	return filepath.Abs(path)
}

func (w *Workspace) path(elements ...string) string {
	return filepath.Join(w.root, filepath.Join(elements...))
}
