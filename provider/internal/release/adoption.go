package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

var errOffline = errors.New("the cluster was not read")

// reviewAdoption adds the risk that takeOwnership misses the release which it was meant for.
func reviewAdoption(ctx context.Context, p Prepared, masks review.Masks, r *review.Release) {
	isNew := p.Spec.Prior == nil && p.Spec.Replaces.State == nil && !p.Spec.unknownName()
	if !isNew || !review.AdoptsNothing(p.Change) {
		return
	}
	neighbours, err := neighbouringReleases(ctx, p)
	if err != nil {
		r.NotChecked = append(r.NotChecked, log.Clean(ctx, fmt.Sprintf("whether takeOwnership misses a release of a similar name: %v", err)))
	}
	others := namesakes(ctx, p)
	for _, name := range neighbours {
		others = append(others, object.Release{Namespace: p.Spec.Release.Namespace, Name: name})
	}
	r.Risks = append(r.Risks, masks.MissedAdoption(p.Change, others)...)
}

// namesakes returns the releases that other tools have made under the release's name, in any namespace. Those of other stacks
// are left out, since each stack of a program has one. Credentials that can't look so far find none.
func namesakes(ctx context.Context, p Prepared) (found []object.Release) {
	if !p.Readable {
		return nil
	}
	histories, _ := historiesEverywhere(ctx, p.Storage)
	for release, history := range histories {
		if isAnotherTools(history.Alive().Latest()) {
			found = append(found, release)
		}
	}
	return found
}

// neighbouringReleases names those in the release's namespace, but for the ones that are known to be the stack's own.
func neighbouringReleases(ctx context.Context, p Prepared) (names []string, _ error) {
	s := p.Spec
	switch {
	case s.offline():
		return nil, errOffline
	case !p.Readable:
		return releasesByObjects(ctx, s.Cluster.Client, s.Release.Namespace)
	}
	heads, err := p.Storage.Find(ctx, nil)
	if err != nil {
		return nil, err
	}
	// As for the release's own records, the other driver may be out of reach.
	ofOtherDriver, _ := p.Storage.Other().Find(ctx, nil)
	histories := map[string]storage.History{}
	for _, head := range slices.Concat(heads, ofOtherDriver) {
		histories[head.Release.Name] = append(histories[head.Release.Name], head)
	}
	for name, history := range histories {
		if len(history.Alive()) > 0 && history.Marks()[storage.StackLabel] != s.Owner.Stack {
			names = append(names, name)
		}
	}
	return names, nil
}

// releasesByObjects is for credentials that can't list Helm's records. Nearly every release has an object of these kinds.
func releasesByObjects(ctx context.Context, cluster *kube.Client, namespace string) (names []string, _ error) {
	kinds := []schema.GroupKind{object.Deployment, object.StatefulSet, object.DaemonSet, object.Service, object.ConfigMap}
	found, err := kube.Map(ctx, kinds, func(kind schema.GroupKind) ([]plan.Content, error) {
		return live.InNamespaces(ctx, cluster, kind, namespace)
	})
	for _, content := range slices.Concat(found...) {
		if owner, owned := object.OwnerOf(content.Object); owned && owner.Namespace == namespace {
			names = append(names, owner.Name)
		}
	}
	return names, err
}
