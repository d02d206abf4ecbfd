package live

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// addLeftovers looks for the Jobs and Pods of hooks. No record need name them: a hook may be called after its revision,
// and that revision's record be long gone. claims are the volume claims that are to be deleted.
func addLeftovers(ctx context.Context, cluster *kube.Client, request plan.Request, claims []object.Object) (plan.Request, error) {
	candidates, err := listHooks(ctx, cluster, request.Release, claims)
	if err != nil {
		return request, err
	}
	found, err := Whole(ctx, cluster, candidates)
	if err != nil {
		return request, err
	}
	for _, candidate := range candidates {
		entry := found[candidate.Key()]
		if entry.Whole() == nil {
			continue
		}
		o := object.Object{Unstructured: entry.Whole(), Source: "an earlier hook"}
		// What Helm ran doesn't name its release. To have used the release's claim is as good as that.
		if plan.MadeByHook(request.Release, o) || object.NeedsAny(o, object.Keys(claims)) && object.HasEnded(o.Object) {
			events := strings.Split(strings.ReplaceAll(o.GetAnnotations()[object.HookAnnotation], " ", ""), ",")
			request.Leftovers = append(request.Leftovers, object.Hook{Object: o, Events: events})
			request.Live[o.Key()] = entry
		}
	}
	return request, nil
}

func listHooks(ctx context.Context, cluster *kube.Client, release object.Release, claims []object.Object) ([]object.Object, error) {
	type scope struct {
		kind      schema.GroupKind
		namespace string
	}
	scopes := []scope{{object.Job, release.Namespace}, {object.Pod, release.Namespace}}
	for _, claim := range claims {
		if jobs := (scope{object.Job, claim.GetNamespace()}); !slices.Contains(scopes, jobs) {
			scopes = append(scopes, jobs, scope{object.Pod, claim.GetNamespace()})
		}
	}
	found, err := kube.Map(ctx, scopes, func(at scope) (hooks []object.Object, err error) {
		api, err := cluster.API(ctx, at.kind.WithVersion("v1"))
		if err != nil {
			return nil, err
		}
		contents, err := list(ctx, cluster, api, at.namespace)
		if apierrors.IsForbidden(err) {
			// The hooks that the records name are still found.
			return nil, nil
		}
		for _, content := range contents {
			if plan.MadeByHook(release, content.Object) || len(claims) > 0 && plan.MadeByHelmHook(content.Object) {
				hooks = append(hooks, content.Stub())
			}
		}
		return hooks, err
	})
	return slices.Concat(found...), err
}
