package program

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func TestAReleaseMovesOnlyToAClusterThatTheProgramHasComeToName(t *testing.T) {
	t.Parallel()
	own := func(kubeconfig string) placement { return placement{kubeconfig: kubeconfig} }
	via := func(context string) placement {
		return placement{kubernetes: &spec.KubernetesSettings{Context: context}}
	}
	by := func(provider string) placement { return placement{provider: provider} }
	file := func(provider, path string) placement {
		return placement{provider: provider, providerFile: path}
	}
	named := spec.Config{Kube: kube.Settings{Context: "prod"}}
	for name, c := range map[string]struct {
		before, now placement
		config      spec.Config
		want        bool
	}{
		"nothing has changed":                   {by("a"), by("a"), named, false},
		"the provider names another":            {by("a"), by("b"), named, true},
		"it has another clusterIdentifier":      {by("a"), by("b"), spec.Config{ClusterIdentifier: "two"}, true},
		"it no longer names one":                {by("a"), by("b"), spec.Config{}, false},
		"another file":                          {file("a", "one"), file("b", "two"), spec.Config{}, true},
		"the same file, without a context":      {file("a", "one"), file("b", "one"), spec.Config{}, false},
		"that provider's context is taken away": {placement{kubernetes: &spec.KubernetesSettings{Kubeconfig: "f", Context: "a"}}, placement{kubernetes: &spec.KubernetesSettings{Kubeconfig: "f"}}, spec.Config{}, false},
		"a first kubeconfig":                    {by("a"), own("b"), spec.Config{}, true},
		"another kubeconfig":                    {own("a"), own("b"), spec.Config{}, true},
		"the same kubeconfig":                   {own("a"), own("a"), named, false},
		"its kubeconfig is taken away":          {own("a"), placement{}, spec.Config{}, false},
		"and the provider's takes over":         {own("a"), placement{}, named, true},
		"a first kubernetes provider":           {placement{}, via("b"), spec.Config{}, false},
		"that provider has changed":             {via("a"), via("b"), spec.Config{}, true},
		"it is the same":                        {via("a"), via("a"), named, false},
		"it is taken away":                      {via("a"), placement{}, spec.Config{}, false},
		"it takes over from the kubeconfig":     {own("a"), via("b"), spec.Config{}, true},
	} {
		assert.Equal(t, c.want, asksForMove(c.before, c.now, c.config), name)
	}
}
