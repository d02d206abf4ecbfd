package program

import (
	"cmp"
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// placement is the inputs by which a Release chooses its cluster, the first that is set.
type placement struct {
	kubeconfig string
	kubernetes *spec.KubernetesSettings
	// provider changes when the engine replaces the provider, as it does if that comes to name another cluster.
	provider string
	// providerFile changes with the path of the provider's kubeconfig.
	providerFile string
}

func placementOf(in *input.Inputs) placement {
	p := placement{in.Kubeconfig, in.Kubernetes, in.Text(input.Provider + ".id"), in.Text(input.Provider + ".file")}
	if in.Unknown(input.Provider + ".id") {
		p.provider = "unknown"
	}
	return p
}

// asksForMove is the one rule by which a release may change clusters: the program names a cluster, and has changed what it names.
// A setting that is taken away names none. Nor does a kubernetes provider that the release never went by, since it may have
// been there all along.
func asksForMove(before, now placement, config spec.Config) bool {
	wasOwn := before.kubeconfig != "" || before.kubernetes != nil
	switch {
	case now.kubeconfig != "":
		return now.kubeconfig != before.kubeconfig
	case now.kubernetes != nil:
		return wasOwn && namesAnother(cmp.Or(before.kubernetes, &spec.KubernetesSettings{}), now.kubernetes)
	}
	pins := config.Kube.Context+config.ClusterIdentifier != "" || kube.IsContents(config.Kube.Kubeconfig)
	if wasOwn {
		return pins || now.providerFile != ""
	}
	hasAnotherFile := now.providerFile != "" && now.providerFile != before.providerFile
	return (pins || hasAnotherFile) && now.provider != before.provider
}

// namesAnother is false for settings of which some have only been taken away.
func namesAnother(before, now *spec.KubernetesSettings) bool {
	isNew := func(was, is string) bool { return is != "" && is != was }
	return isNew(before.Kubeconfig, now.Kubeconfig) || isNew(before.Context, now.Context) || isNew(before.Cluster, now.Cluster)
}

// ProviderMoves reports whether new settings of a provider lead to another cluster. It errs towards yes, since replacing
// a release on its own cluster only relabels it.
func ProviderMoves(ctx context.Context, before, after spec.Config) (bool, error) {
	if before.ClusterIdentifier != "" && after.ClusterIdentifier != "" {
		return before.ClusterIdentifier != after.ClusterIdentifier, nil
	}
	if before.Kube.Kubeconfig == after.Kube.Kubeconfig && before.Kube.Context == after.Kube.Context {
		return false, nil
	}
	old, now := kube.NewConnection(before.Kube), kube.NewConnection(after.Kube)
	if err := now.Malformed(); err != nil {
		return false, err
	}
	// With no kubeconfig, as in an offline preview, nothing shows a move.
	if now.Server() == "" || now.Server() == old.Server() {
		return false, nil
	}
	// The engine doesn't say whether this is a preview.
	if after.PreviewMode == kube.NeverConnect {
		return true, nil
	}
	uid := now.UID(ctx)
	return uid == "" || uid != old.UID(ctx), nil
}
