package program

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// KubernetesProvider is a provider of pulumi-kubernetes among a Chart's `provider` and `providers`, or else the stack's default one.
type KubernetesProvider struct {
	// URN is empty for the default one.
	URN urn.URN
	// Settings choose its cluster. They are nil if it has none, or if they are Unknown.
	Settings  *spec.KubernetesSettings
	Namespace string

	Unknown, UnknownNamespace                   bool
	SecretContext, EmptyKubeconfig, RendersYAML bool
}

func (k *KubernetesProvider) String() string {
	if k.URN == "" {
		return "the stack's kubernetes: config"
	}
	return "the kubernetes provider " + k.URN.Name()
}

// connectionOf returns where a Release goes.
func connectionOf(run *Run, res *resource, in *input.Inputs) *kube.Connection {
	switch {
	case in.Unknown(spec.KubernetesInput) && res.chart.Kubernetes != nil:
		return run.connection(kube.UnknownConnection(string(res.chart.Kubernetes.URN)))
	case in.Unknown("kubeconfig", spec.KubernetesInput):
		return run.connection(kube.UnknownConnection(cmp.Or(res.chart.KubeconfigOrigin, string(res.urn))))
	case in.Kubeconfig != "":
		return connectionBy(run, &spec.KubernetesSettings{Kubeconfig: in.Kubeconfig})
	}
	return connectionBy(run, in.Kubernetes)
}

// connectionBy lays a Release's own choice of a cluster, which may be nil, over the provider's.
func connectionBy(run *Run, own *spec.KubernetesSettings) *kube.Connection {
	settings := run.Config.Kube
	if own != nil {
		settings.Kubeconfig = own.Kubeconfig
		settings.Context = own.Context
		settings.Cluster = own.Cluster
	}
	return run.connection(kube.NewConnection(settings))
}

// settleCluster gives a Release the settings of its Chart's kubernetes provider. Diff and Create see to it that those move no release unasked.
func settleCluster(ctx context.Context, run *Run, res *resource, in *input.Inputs) error {
	in.Set(spec.KubernetesInput, nil)
	k := res.chart.Kubernetes
	if k == nil {
		return nil
	}
	leadsElsewhere := func() bool {
		if k.Settings == nil {
			return false
		}
		theirs, ours := connectionBy(run, k.Settings).Server(), connectionOf(run, res, in).Server()
		return theirs != "" && ours != "" && theirs != ours
	}
	switch isNew := res.stored.state == nil && res.stored.inputs == nil; {
	case hasOwnKubeconfig(in, run.Config):
		if k.URN != "" && leadsElsewhere() {
			log.Warn(ctx, "%s leads to another address than helmchain's kubeconfig, which is the one that counts", k)
		}
	case k.Unknown:
		in.Set(spec.KubernetesInput, props.Unknown)
	case isNew && k.RendersYAML:
		return fmt.Errorf("%s renders YAML and has no cluster, and a Helm release needs one: set `kubeconfig`, or take the provider out", k)
	case k.EmptyKubeconfig:
		return fmt.Errorf("the kubeconfig of %s is empty: leave it unset to use the default one", k)
	case k.Settings != nil:
		if run.Config.Kube.Context != "" && leadsElsewhere() {
			log.Warn(ctx, "this release goes where %s leads, which is another address than that of helmchain's context. "+
				"Set helmchain's `kubeconfig` too if that is to count", k)
		}
		in.Set(spec.KubernetesInput, input.Secret(k.Settings))
	}
	return nil
}

func hasOwnKubeconfig(in *input.Inputs, config spec.Config) bool {
	return in.Has("kubeconfig") || config.Kube.Kubeconfig != ""
}

// defaultNamespace is that of a new release which names none. It is empty if that of the context applies.
func defaultNamespace(k *KubernetesProvider, in *input.Inputs, config spec.Config) (namespace string, unknown bool) {
	switch {
	case k == nil || hasOwnKubeconfig(in, config):
	case k.UnknownNamespace || k.Namespace != "":
		return k.Namespace, k.UnknownNamespace
	case k.Unknown && config.Namespace == "":
		return "", true
	}
	return config.Namespace, false
}

// destination words where a release goes, for a preview.
func destination(c Call) string {
	k := c.resource.chart.Kubernetes
	isSecret := c.in.Kubeconfig == "" && c.run.Provider.SecretContext
	if c.in.Kubernetes != nil {
		isSecret = k != nil && k.SecretContext
	}
	text := c.connection.Describe()
	if isSecret {
		text = "a context whose name is secret"
	}
	if k != nil && c.in.Has(spec.KubernetesInput) {
		text += ", from " + k.String()
	}
	return text
}
