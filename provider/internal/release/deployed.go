package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// recallDeployed gives the old side of the target's objects and hooks, for a preview that can't read Helm's records.
// An object of which nothing is known has no entry.
func recallDeployed(ctx context.Context, s Spec, t Target) map[object.Key]skeleton.Old {
	digestOf := maps.Clone(s.Prior.Objects)
	if digestOf == nil {
		return nil
	}
	maps.Copy(digestOf, s.Prior.Hooks)
	isAsDeployed := func(o object.Object) bool {
		return o.Unstructured != nil && digestOf[o.Key().ID()] == object.Digest(o.Object)
	}
	deployed := map[object.Key]skeleton.Old{}
	var changed []object.Object
	for _, o := range t.Record.All() {
		if isAsDeployed(o) {
			deployed[o.Key()] = skeleton.Old{Object: o}
		} else if digestOf[o.Key().ID()] != "" {
			changed = append(changed, o)
		}
	}
	if len(changed) == 0 {
		return deployed
	}
	again, isSameChart := renderPrior(ctx, s, t)
	for _, next := range changed {
		key := next.Key()
		old := skeleton.Old{Object: again[key]}
		if !isAsDeployed(old.Object) {
			evidence := skeleton.Evidence{
				Skeleton: s.Prior.Skeletons[key.ID()], Again: again[key], Next: next,
				Generated: t.Draft.Generated(ctx)[key.ID()], Doubt: skeleton.DoubtsAll,
			}
			if !isSameChart || again[key].Unstructured == nil {
				evidence.Doubt, evidence.LookedUp = doubtAbout(key, t.Draft.MissedLookups(), s.Prior)
			}
			old = evidence.Recall()
			if old.Unstructured == nil && isSameChart {
				old = evidence.Infer()
			}
		}
		if old.Unstructured != nil {
			deployed[key] = old
		}
	}
	return deployed
}

// doubtAbout says what the lookups that no cluster answered may have done to a deployed object.
func doubtAbout(key object.Key, missed []object.Key, prior *State) (doubt skeleton.Doubt, lookedUp []string) {
	for _, asked := range missed {
		switch {
		case asked == key:
			return skeleton.DoubtsAll, nil
		case asked.GroupKind == object.Secret && prior.Masked[diff.Everything] == nil:
			// The update has found out which fields depend on a Secret, in order to mask them.
			lookedUp = prior.Masked[key.ID()]
		case asked.GroupKind == object.Secret, asked.GroupKind == object.ConfigMap:
			doubt = skeleton.DoubtsFreeText
		case prior.Objects[asked.ID()] == "":
			// A chart looks up an object of its own to keep that as it is. Any other may decide anything.
			return skeleton.DoubtsAll, nil
		}
	}
	return doubt, lookedUp
}

// renderPrior renders the inputs in the state again. isSameChart is false if today's chart or post-renderer had to do.
func renderPrior(ctx context.Context, s Spec, t Target) (_ map[object.Key]object.Object, isSameChart bool) {
	if s.Previous == nil {
		return nil, false
	}
	if t.Action == Resume {
		return object.Index(t.Record.All()), true
	}
	in, isSameChart, err := previousInput(ctx, s)
	if err != nil {
		return nil, false
	}
	options := t.Draft.Options
	options.Revision = s.Prior.Status.Revision
	options.Operation = s.Prior.Operation
	options.Deployed = s.Prior.Operation != plan.Install
	record := draft.Probe(ctx, in, options, options.Model).Record
	if record == nil {
		return nil, false
	}
	return object.Index(record.All()), isSameChart
}

// presumedLive returns those of the deployed objects that the cluster can be taken to hold. After a failure it may hold an
// earlier revision's, to which the user is about to go back.
func presumedLive(prior *State, deployed map[object.Key]skeleton.Old) map[object.Key]object.Object {
	if !prior.isSettled() {
		return nil
	}
	objects := map[object.Key]object.Object{}
	for key, old := range deployed {
		// A gap in a custom resource is not even of the field's type.
		isComparable := object.BuiltIn(key.Group) || !skeleton.HasGaps(old.Object.Object["spec"])
		if isComparable && prior.Objects[key.ID()] != "" {
			objects[key] = old.Object
		}
	}
	return objects
}

// skeletons returns those that are worth their size. A published chart can be fetched and rendered again, so it keeps only
// its Secrets', which give stand-ins their keys, and its StatefulSets', in case its version is withdrawn.
func skeletons(in draft.Input, objects ...[]object.Object) map[string]skeleton.Skeleton {
	isRepeatable := in.Chart.IsPublished() && in.PostRenderer == nil
	all := map[string]skeleton.Skeleton{}
	for _, o := range slices.Concat(objects...) {
		if !isRepeatable || o.Kind() == object.Secret || o.Kind() == object.StatefulSet {
			all[o.Key().ID()] = skeleton.Of(o)
		}
	}
	return all
}
