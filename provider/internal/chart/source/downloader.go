package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
)

// pluginTimeout bounds a whole download. Plugins print a file only once they have all of it, so silence is no sign of a stall.
const pluginTimeout = 10 * time.Minute

// downloader is the command of a Helm plugin that prints the file at an address.
type downloader struct {
	name, dir string
	// words are the program and its first arguments, as plugin.yaml has them.
	words []string
}

// needsPlugin reports an address whose scheme Helm leaves to its plugins.
func needsPlugin(address *url.URL) bool {
	return !slices.Contains([]string{"http", "https", "oci"}, address.Scheme)
}

// throughPlugin gets an address once. A failure isn't tried again, since an exit status doesn't say whether that would help.
func (f *Fetcher) throughPlugin(ctx context.Context, address *url.URL, with access, limit int64) ([]byte, error) {
	if !within(with.origin, address) {
		with = access{ca: with.ca, caFile: with.caFile}
	}
	return f.downloads.get(ctx, keyOf(address.String(), with), func() ([]byte, error) {
		d, err := f.plugins().downloader(address.Scheme)
		if err != nil {
			return nil, err
		}
		late := fmt.Errorf("the Helm plugin %s did not finish in %s: %w", d.name, f.pluginTimeout, os.ErrDeadlineExceeded)
		ctx, cancel := context.WithTimeoutCause(ctx, f.pluginTimeout, late)
		defer cancel()
		return d.run(ctx, address, with, limit)
	})
}

// run calls the plugin as Helm does: COMMAND certFile keyFile caFile URL.
func (d downloader) run(ctx context.Context, address *url.URL, with access, limit int64) ([]byte, error) {
	var scratch scratchFolder
	defer scratch.remove()
	files, err := scratch.tlsFiles(with)
	if err != nil {
		return nil, fmt.Errorf("writing the certificates for the Helm plugin %s: %w", d.name, err)
	}
	variables := d.variables(with)
	environment := os.Environ()
	for name, value := range variables {
		environment = append(environment, name+"="+value)
	}
	argument := asArgument(address, with)
	data, err := command.Command{
		Path:      d.program(variables),
		Args:      slices.Concat(d.words[1:], files, []string{argument}),
		Env:       environment,
		MaxOutput: limit,
		MustWrite: true,
	}.Output(ctx)
	if failure, failed := errors.AsType[*command.Failure](err); failed {
		secrets := append(secretsIn(argument), with.password, string(with.key))
		return nil, fmt.Errorf("the Helm plugin %s failed: %s", d.name, failure.Describe(secrets...))
	}
	if errors.Is(err, command.ErrTooMuchOutput) {
		return nil, tooLarge(limit)
	}
	return data, err
}

// program is in the plugin's folder. As in Helm 4, it alone has its variables expanded.
func (d downloader) program(variables map[string]string) string {
	path := os.Expand(d.words[0], func(name string) string { return cmp.Or(variables[name], os.Getenv(name)) })
	return filepath.Join(d.dir, strings.TrimPrefix(path, d.dir))
}

// asArgument spells an address as one word, also for a script that passes it on without quotes. It starts with its
// scheme, so it is never an option.
func asArgument(address *url.URL, with access) string {
	text := address.String()
	if with.userinfo != "" && address.User == nil {
		text = strings.Replace(text, "://", "://"+with.userinfo+"@", 1)
	}
	return strings.ReplaceAll(text, " ", "%20")
}

// secretsIn returns the password and the values in the query of an address, which a plugin may quote on their own.
func secretsIn(text string) (secrets []string) {
	address, err := url.Parse(text)
	if err != nil {
		return nil
	}
	for _, values := range address.Query() {
		secrets = append(secrets, values...)
	}
	password, _ := address.User.Password()
	return append(secrets, password)
}

// variables returns what Helm adds to a plugin's environment.
func (d downloader) variables(with access) map[string]string {
	helm, _ := exec.LookPath("helm")
	variables := map[string]string{
		"HELM_BIN":                          cmp.Or(helm, "helm"),
		"HELM_CACHE_HOME":                   helmpath.CachePath(),
		"HELM_CONFIG_HOME":                  helmpath.ConfigPath(),
		"HELM_DATA_HOME":                    helmpath.DataPath(),
		"HELM_PLUGINS":                      pluginsPath(),
		"HELM_REGISTRY_CONFIG":              registryFile(),
		"HELM_REPOSITORY_CONFIG":            repositoriesFile(),
		"HELM_REPOSITORY_CACHE":             helmpath.CachePath("repository"),
		"HELM_CONTENT_CACHE":                helmpath.CachePath("content"),
		"HELM_DEBUG":                        "false",
		"HELM_NAMESPACE":                    "default",
		"HELM_MAX_HISTORY":                  "10",
		"HELM_BURST_LIMIT":                  "100",
		"HELM_QPS":                          "0.00",
		"HELM_KUBEINSECURE_SKIP_TLS_VERIFY": "false",
		// A script with `set -u` needs even the empty ones.
		"HELM_KUBEAPISERVER":       "",
		"HELM_KUBEASGROUPS":        "",
		"HELM_KUBEASUSER":          "",
		"HELM_KUBECAFILE":          "",
		"HELM_KUBECONTEXT":         "",
		"HELM_KUBETLS_SERVER_NAME": "",
		"HELM_KUBETOKEN":           "",
	}
	for name, usual := range variables {
		variables[name] = cmp.Or(os.Getenv(name), usual)
	}
	variables["HELM_PLUGIN_NAME"] = d.name
	variables["HELM_PLUGIN_DIR"] = d.dir
	variables["HELM_PLUGIN_USERNAME"] = with.username
	variables["HELM_PLUGIN_PASSWORD"] = with.password
	variables["HELM_PLUGIN_PASS_CREDENTIALS_ALL"] = "false"
	return variables
}

// scratchFolder holds the certificates of repositoryOpts while a plugin runs, since a plugin takes only paths.
// It is made when it is first needed, for its owner alone.
type scratchFolder struct{ path string }

// tlsFiles returns the paths of the certificate, the key and the CA, which are empty for those that with lacks.
func (s *scratchFolder) tlsFiles(with access) ([]string, error) {
	cert, certErr := s.file("cert.pem", with.cert, with.certFile)
	key, keyErr := s.file("key.pem", with.key, with.keyFile)
	ca, caErr := s.file("ca.pem", with.ca, with.caFile)
	return []string{cert, key, ca}, cmp.Or(certErr, keyErr, caErr)
}

func (s *scratchFolder) file(name string, content []byte, saved string) (_ string, err error) {
	switch {
	case saved != "":
		return filepath.Abs(saved)
	case len(content) == 0:
		return "", nil
	case s.path == "":
		if s.path, err = os.MkdirTemp("", "helmchain-plugin-"); err != nil {
			return "", err
		}
	}
	path := filepath.Join(s.path, name)
	return path, os.WriteFile(path, asText(content), 0o600)
}

func (s *scratchFolder) remove() { _ = os.RemoveAll(s.path) }
