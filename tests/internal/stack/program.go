package stack

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// The types of the provider's resources.
const (
	ChartType     = "helmchain:index:Chart"
	ManifestsType = "helmchain:index:Manifests"
	ReleaseType   = "helmchain:index:Release"
	ProviderType  = "pulumi:providers:helmchain"
)

// Declare writes a resource for Resources. The properties and each option are entries of a YAML map on one line.
func Declare(resourceType, name, properties string, options ...string) string {
	return fmt.Sprintf("  %s:\n    type: %s\n    properties: {%s}\n    options: {%s}\n",
		name, resourceType, properties, strings.Join(options, ", "))
}

// Chart declares a Chart.
func Chart(name, properties string, options ...string) string {
	return Declare(ChartType, name, properties, options...)
}

// Manifests declares a Manifests.
func Manifests(name, properties string, options ...string) string {
	return Declare(ManifestsType, name, properties, options...)
}

// Provider declares an explicit provider.
func Provider(name, properties string, options ...string) string {
	return Declare(ProviderType, name, properties, options...)
}

// Entries writes properties that a test holds as data in the form that Declare takes.
func Entries(properties map[string]any) (string, error) {
	if len(properties) == 0 {
		return "", nil
	}
	// JSON is YAML on one line.
	text, err := json.Marshal(properties)
	if err != nil {
		return "", err
	}
	return string(text[1 : len(text)-1]), nil
}

// DependsOn is the option that depends on resources of the program.
func DependsOn(names ...string) string {
	return `dependsOn: ["${` + strings.Join(names, `}", "${`) + `}"]`
}

// Using is the option that chooses a provider of the program.
func Using(provider string) string { return `provider: "${` + provider + `}"` }

// Resources replaces the program with declared resources. Other sections of a program may follow them.
func (s *Stack) Resources(declarations ...string) {
	s.t.Helper()
	s.Program("resources:\n" + strings.Join(declarations, ""))
}

// Templates is Stack.Chart for a chart that has only templates.
func (s *Stack) Templates(dir string, manifests ...string) string {
	s.t.Helper()
	return s.Chart(dir, map[string]string{"templates/all.yaml": strings.Join(manifests, "\n---\n")})
}

// InNamespace gives the context of a test cluster's kubeconfig a default namespace.
func InNamespace(kubeconfig, namespace string) string {
	return strings.Replace(kubeconfig, "user: test}", "user: test, namespace: "+namespace+"}", 1)
}

// SignIn makes later commands act as a new administrator whose default namespace is k's. It returns the user's name,
// for the audit log.
func (s *Stack) SignIn(k *cluster.Kube) string {
	s.t.Helper()
	kubeconfig, user := k.Account("cluster-admin", true)
	s.Kubeconfig(InNamespace(kubeconfig, k.Namespace))
	return user
}

// Contexts gives later commands a kubeconfig with a context for each of several clusters, in the namespace of its Kube.
func (s *Stack) Contexts(current string, clusters map[string]*cluster.Kube) {
	s.t.Helper()
	merged := api.NewConfig()
	merged.CurrentContext = current
	for name, k := range clusters {
		one, err := clientcmd.Load([]byte(k.Kubeconfig()))
		require.NoError(s.t, err)
		merged.Clusters[name], merged.AuthInfos[name] = one.Clusters["test"], one.AuthInfos["test"]
		merged.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name, Namespace: k.Namespace}
	}
	text, err := clientcmd.Write(*merged)
	require.NoError(s.t, err)
	s.Kubeconfig(string(text))
}
