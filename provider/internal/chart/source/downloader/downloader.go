// Package downloader finds Helm's downloader plugins, and calls them as Helm does.
package downloader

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

// Request is one file to download.
type Request struct {
	// Address has the login too, if the user wrote one there.
	Address            string
	Username, Password string
	Cert, Key, CA      File
	// Limit is the most bytes that the file may have, and Timeout bounds the whole run.
	Limit   int64
	Timeout time.Duration
}

// File is a certificate or a key. Path is set if it is on disk already.
type File struct {
	Data []byte
	Path string
}

// Downloader is the command of a Helm plugin that prints the file at an address.
type Downloader struct {
	name, dir string
	// words are the program and its first arguments, as plugin.yaml has them.
	words []string
}

// Get runs COMMAND certFile keyFile caFile URL. A file over the limit fails with command.ErrTooMuchOutput.
func (d Downloader) Get(ctx context.Context, r Request) ([]byte, error) {
	late := fmt.Errorf("the Helm plugin %s did not finish in %s: %w", d.name, r.Timeout, os.ErrDeadlineExceeded)
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, late)
	defer cancel()
	var files command.PrivateFiles
	defer files.Release()
	// The address is one word, also for a script that passes it on without quotes. It starts with its scheme, so it is never an option.
	address := strings.ReplaceAll(r.Address, " ", "%20")
	arguments := []string{r.Cert.path(&files), r.Key.path(&files), r.CA.path(&files), address}
	if files.Err != nil {
		return nil, fmt.Errorf("passing the certificates to the Helm plugin %s: %w", d.name, files.Err)
	}
	variables := d.variables(r)
	environment := os.Environ()
	for name, value := range variables {
		environment = append(environment, name+"="+value)
	}
	data, err := command.Command{
		Path:      d.program(variables),
		Args:      slices.Concat(d.words[1:], arguments),
		Env:       environment,
		MaxOutput: r.Limit,
		MustWrite: true,
	}.Output(ctx)
	if failure, failed := errors.AsType[*command.Failure](err); failed {
		secrets := append(secretsIn(address), r.Password, string(r.Key.Data))
		return nil, fmt.Errorf("the Helm plugin %s failed: %s", d.name, failure.Describe(secrets...))
	}
	return data, err
}

// path is empty if there is no such file.
func (f File) path(files *command.PrivateFiles) string {
	if f.Path != "" {
		// A plugin may change its working directory.
		absolute, _ := filepath.Abs(f.Path)
		return cmp.Or(absolute, f.Path)
	}
	if len(f.Data) == 0 {
		return ""
	}
	return files.Add(f.Data)
}

// program is in the plugin's folder. As in Helm 4, it alone has its variables expanded.
func (d Downloader) program(variables map[string]string) string {
	path := os.Expand(d.words[0], func(name string) string { return cmp.Or(variables[name], os.Getenv(name)) })
	return filepath.Join(d.dir, strings.TrimPrefix(path, d.dir))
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

// RepositoriesFile is where `helm repo add` saves.
func RepositoriesFile() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
}

// RegistryFile is where `helm registry login` saves.
func RegistryFile() string {
	return cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
}

// variables returns what Helm adds to a plugin's environment.
func (d Downloader) variables(r Request) map[string]string {
	helm, _ := exec.LookPath("helm")
	variables := map[string]string{
		"HELM_BIN":                          cmp.Or(helm, "helm"),
		"HELM_CACHE_HOME":                   helmpath.CachePath(),
		"HELM_CONFIG_HOME":                  helmpath.ConfigPath(),
		"HELM_DATA_HOME":                    helmpath.DataPath(),
		"HELM_PLUGINS":                      pluginsPath(),
		"HELM_REGISTRY_CONFIG":              RegistryFile(),
		"HELM_REPOSITORY_CONFIG":            RepositoriesFile(),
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
	variables["HELM_PLUGIN_USERNAME"] = r.Username
	variables["HELM_PLUGIN_PASSWORD"] = r.Password
	variables["HELM_PLUGIN_PASS_CREDENTIALS_ALL"] = "false"
	return variables
}
