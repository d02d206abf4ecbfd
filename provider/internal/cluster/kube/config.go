// Package kube connects to a cluster: kubeconfigs, clients that ride out transient faults, discovery and watches.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/oidc"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// ErrNoConfig means that no kubeconfig was found.
var ErrNoConfig = errors.New("no kubeconfig was found")

// Settings say which cluster to use, and how.
type Settings struct {
	// Kubeconfig is a path, a list of paths or a file's contents. Empty means the usual search.
	Kubeconfig string
	Context    string
	// Cluster, if set, takes the place of the context's.
	Cluster string
	QPS     float32
	Burst   int
}

// Target is a loaded kubeconfig context.
type Target struct {
	config *rest.Config
	// oidc is set for a user with that auth-provider.
	oidc *oidc.Login
	// Context is empty in a pod. Namespace is its default.
	Context   string
	Namespace string
}

// Server is the API server's address.
func (t *Target) Server() string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(redact.WithoutLogins(t.config.Host)), "/"), ":443")
}

func unusable(err error) error {
	return errors.New("the kubeconfig is not usable: " + redact.WithoutLogins(err.Error()))
}

// Load reads the kubeconfig. It does not contact the cluster.
func Load(settings Settings) (*Target, error) {
	merged, err := read(settings.Kubeconfig)
	if errors.Is(err, ErrNoConfig) && settings.Kubeconfig == "" && settings.Context+settings.Cluster == "" {
		if config, inClusterErr := rest.InClusterConfig(); inClusterErr == nil {
			// With no files to read, this loader answers for the pod, as it does in Helm and kubectl.
			pod := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(&clientcmd.ClientConfigLoadingRules{}, &clientcmd.ConfigOverrides{})
			namespace, _, err := pod.Namespace()
			return newTarget(config, namespace, settings), err
		}
	}
	if err != nil {
		return nil, err
	}
	if settings.Context == "" && merged.CurrentContext == "" {
		return nil, errors.New("the kubeconfig has no current context: set the provider's `context`")
	}
	overrides := &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Cluster: settings.Cluster}}
	loader := clientcmd.NewNonInteractiveClientConfig(*merged, settings.Context, overrides, nil)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, unusable(err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, unusable(err)
	}
	target := newTarget(config, namespace, settings)
	target.Context = cmp.Or(settings.Context, merged.CurrentContext)
	if provider := config.AuthProvider; provider != nil && provider.Name == oidc.Name {
		config.AuthProvider = nil
		// As in kubectl, a token wins.
		if config.BearerToken != "" {
			return target, nil
		}
		user := merged.Contexts[target.Context].AuthInfo
		if target.oidc, err = oidc.New(provider.Config, user, merged.AuthInfos[user].LocationOfOrigin); err != nil {
			return nil, unusable(err)
		}
	}
	return target, nil
}

func newTarget(config *rest.Config, namespace string, settings Settings) *Target {
	config.QPS = settings.QPS
	config.Burst = settings.Burst
	return &Target{config: config, Namespace: namespace}
}

func read(kubeconfig string) (*clientcmdapi.Config, error) {
	if IsContents(kubeconfig) {
		config, err := parse([]byte(kubeconfig), "the kubeconfig")
		if err == nil && clientcmdapi.IsConfigEmpty(config) {
			return nil, errors.New("the kubeconfig is malformed: it has no clusters")
		}
		return config, err
	}
	paths := filepath.SplitList(kubeconfig)
	if kubeconfig == "" {
		paths = clientcmd.NewDefaultClientConfigLoadingRules().GetLoadingPrecedence()
	}
	merged := clientcmdapi.NewConfig()
	for _, path := range paths {
		config, err := readFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// As in kubectl, the first file to define a name wins.
		addMissing(merged.Clusters, config.Clusters)
		addMissing(merged.AuthInfos, config.AuthInfos)
		addMissing(merged.Contexts, config.Contexts)
		if merged.CurrentContext == "" {
			merged.CurrentContext = config.CurrentContext
		}
	}
	if len(merged.Clusters)+len(merged.Contexts) == 0 {
		return nil, fmt.Errorf("%w in %s", ErrNoConfig, strings.Join(paths, ", "))
	}
	return merged, nil
}

// IsContents tells a kubeconfig from its path. It errs towards contents, which are never quoted in a message, since they hold credentials.
func IsContents(kubeconfig string) bool {
	for _, path := range filepath.SplitList(kubeconfig) {
		if len(filepath.Base(path)) > 255 {
			return true
		}
	}
	return strings.ContainsAny(kubeconfig, "\n{") || strings.Contains(kubeconfig, ": ")
}

func readFile(path string) (*clientcmdapi.Config, error) {
	if inHome, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, inHome)
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config, err := parse(data, "kubeconfig "+path)
	if err != nil {
		return nil, err
	}
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = path
	}
	return config, clientcmd.ResolveLocalPaths(config)
}

var lineNumber = regexp.MustCompile(`\bline \d+`)

func parse(data []byte, name string) (*clientcmdapi.Config, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is malformed: %w", name, err)
	}
	config, err := clientcmd.Load(text)
	if err == nil {
		return config, nil
	}
	// The parser's message may quote a credential, so only its line number is passed on.
	if line := lineNumber.FindString(err.Error()); line != "" {
		return nil, fmt.Errorf("%s is malformed: the YAML breaks at %s", name, line)
	}
	return nil, fmt.Errorf("%s is malformed: it doesn't have the fields and types of a kubeconfig", name)
}

func addMissing[V any](into, from map[string]V) {
	for name, value := range from {
		if _, ok := into[name]; !ok {
			into[name] = value
		}
	}
}

// TargetOf is Load for a cluster that no kubeconfig describes.
func TargetOf(config *rest.Config) *Target { return &Target{config: config} }
