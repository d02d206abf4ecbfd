// Package live reads what the cluster holds, in the form that plan.Make takes.
package live

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Survey returns a request with all that Plan needs to know of the cluster, which is nil offline.
func Survey(ctx context.Context, cluster *kube.Client, request plan.Request) (plan.Request, error) {
	request.Offline = cluster == nil
	if request.Offline {
		return request, nil
	}
	whole, heads := request.Reads()
	foundWhole, err := Whole(ctx, cluster, whole)
	if err != nil {
		return request, err
	}
	found, err := Heads(ctx, cluster, heads)
	if err != nil {
		return request, err
	}
	known := request.Live
	request.Live = Objects{}
	for _, objects := range []Objects{known, found, foundWhole} {
		maps.Copy(request.Live, objects)
	}
	if request.Operation == plan.Repair {
		return request, nil
	}

	request, err = addStrays(ctx, cluster, request)
	if err == nil {
		request.Owners, err = ownersOf(ctx, cluster, request)
	}
	if err == nil {
		request, err = addStorage(ctx, cluster, request)
	}
	if err != nil {
		return request, err
	}
	return lookCloser(ctx, cluster, request)
}

// lookCloser reads what surrounds the objects that a first plan would delete or scale down.
func lookCloser(ctx context.Context, cluster *kube.Client, request plan.Request) (plan.Request, error) {
	first := plan.Make(request)
	// Once an object has been deleted to be made again, no field manager says whose its count was.
	mayLoseCount := func(step plan.Step) bool {
		return plan.DropsReplicas(step) || step.Immutable || request.Policy.MayAdoptPods(step)
	}
	request, err := addAutoscalers(ctx, cluster, request, plan.Objects(plan.Where(first.Writes, mayLoseCount)))
	if err != nil {
		return request, err
	}
	request.PodsToAdopt, err = podsBeside(ctx, cluster, plan.Objects(plan.Where(first.Writes, request.Policy.MayAdoptPods)), "")
	if err != nil {
		return request, err
	}
	deletions := plan.Objects(plan.Where(first.Steps(), func(step plan.Step) bool {
		return step.Action == plan.Delete && request.Live[step.Key()].Object != nil
	}))
	if err := AddContents(ctx, cluster, request.Live, deletions); err != nil {
		return request, err
	}
	if request, err = addData(ctx, cluster, first, request); err != nil {
		return request, err
	}
	claims := object.OfKind(deletions, object.VolumeClaim)
	if request.Operation != plan.Uninstall {
		request.ClaimUsers, err = claimUsers(ctx, cluster, claims)
		if err != nil || len(claims) == 0 {
			return request, err
		}
	}
	return addLeftovers(ctx, cluster, request, claims)
}

// addData finds the data that goes with the objects which a first plan deletes, recreates or scales down.
func addData(ctx context.Context, cluster *kube.Client, first plan.Change, request plan.Request) (plan.Request, error) {
	var cheap, thorough []object.Object
	var claims []object.Key
	for _, step := range first.Steps() {
		live := request.Live[step.Key()].Object
		switch {
		case step.Action != plan.Delete && (step.Action != plan.Recreate || step.Orphans):
			// Those that it is to use are read too, so that an undoing can tell them from new ones.
			if plan.MayDeleteClaims(step.Declared) {
				claims = append(claims, slices.Concat(step.Data, plan.Claims(step.Declared))...)
			}
		case live == nil:
		case request.Policy.Consent.All, plan.IsHook(live) && object.BuiltIn(step.Kind().Group):
			// No refusal depends on the one, and the other is replaced at every upgrade.
			cheap = append(cheap, step.Object)
		default:
			thorough = append(thorough, step.Object)
		}
	}
	claimants := slices.Concat(AddDependents(ctx, cluster, request.Live, cheap, Storage), AddDependents(ctx, cluster, request.Live, thorough, AllData))
	request.OwnsClaims = slices.Contains(claimants, request.Release)
	stubs := make([]object.Object, len(claims))
	for i, claim := range claims {
		stubs[i] = claim.Stub()
	}
	found, err := Heads(ctx, cluster, stubs)
	request.MissingClaims = map[object.Key]bool{}
	for _, claim := range claims {
		entry, exists := found[claim]
		if _, known := request.Live[claim]; exists && !known {
			request.Live[claim] = entry
		}
		request.MissingClaims[claim] = !exists
	}
	return request, err
}

// Unread lists the objects that the cluster could not be asked about.
func Unread(objects Objects) []object.Key {
	keys := slices.SortedFunc(maps.Keys(objects), object.Compare)
	return slices.DeleteFunc(keys, func(key object.Key) bool { return objects[key].Unread == nil })
}
