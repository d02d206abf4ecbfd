package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// Relaxed marks a webhook configuration that is, for a moment, more lenient than the chart has it.
const Relaxed = "helmchain/relaxed"

// update makes a step one that changes its object in place.
func (w writer) update(step Step, why string) Step {
	live := step.Live.Object
	step.merging = merge.Input{
		Exempt: w.Policy.IgnoreDrift.For(step.Key()), Autoscaled: w.isAutoscaled(step.Key()), Judge: w.judge(step),
		Reclaims: func(path string) bool { return w.dropsControllerOf(step.Key(), live, path) },
	}
	for i, revision := range w.InEffect {
		before, has := w.manifests[i][step.Key()]
		if !has && IsHook(step.Declared) && revision.Number != w.Target.Number {
			before, has = object.Index(object.HookObjects(revision.Hooks))[step.Key()]
		}
		// An earlier try of this very revision may not have got as far as an object that was there before it.
		unwritten := revision.Number == w.Target.Number && (!w.owns(live) || revision.Existed[step.Key()])
		if has && !revision.NamesOnly && !unwritten {
			step.merging.Before = append(step.merging.Before, before)
		}
	}
	// An earlier hook may never have run, and another release may have written it since.
	if len(step.merging.Before) == 0 || IsHook(step.Declared) || live.GetAnnotations()[Relaxed] != "" {
		step.merging.Inherits = managed.Helm
		if w.Policy.TakeOwnership {
			step.merging.Inherits |= managed.Pulumi
		}
	}
	step.presume = w.presuming(step)
	step.admitted = w.Admitted[step.Key()]
	step.rewritten = w.Rewritten[step.Key().ID()]
	return step.with(Update, "%s", why)
}

// Merged returns the object as a step writes it. For an update, the step must have seen it whole.
func (s Step) Merged() merge.Result {
	in := s.merging
	if len(s.Paths) > 0 {
		return merge.Settle(in, s.Object)
	}
	in.Wanted = s.Object
	if s.Action == Update {
		in.Live = s.Live.Whole()
	}
	result := merge.Merge(in)
	if owner, stamped := object.OwnerOf(s.Object); stamped {
		// No exemption keeps an object from saying whose it is.
		result.Object = owner.Stamp(result.Object)
	}
	return result
}

// Writes reports a step that sends its object. An update that has not seen the live object whole is taken to.
func (s Step) Writes() bool {
	if s.Action == Update && s.Live.Whole() != nil {
		return !s.IsNeedless() && len(merge.Patch(s.Live.content(), s.Merged().Object.Object)) > 0
	}
	return s.Action == Create || s.Action == Update || s.Action == Recreate
}

// DropsReplicas reports an update that would change an object's count of replicas, though the chart has no new one.
func DropsReplicas(s Step) bool {
	live, counted := replicasOf(s.Live.content())
	wanted, set := replicasOf(s.Object.Object)
	hadWanted := func(before object.Object) bool {
		had, _ := replicasOf(before.Object)
		return had == wanted
	}
	isChartsChoice := set && (wanted == live || !slices.ContainsFunc(s.merging.Before, hadWanted))
	if s.Action != Update || !counted || isChartsChoice {
		return false
	}
	merged, stays := replicasOf(s.Merged().Object.Object)
	return !stays || merged != live
}

func replicasOf(content map[string]any) (count int64, set bool) {
	count, set = object.Field[any](content, "spec", "replicas").(int64)
	return count, set
}

// isAutoscaled reports an object that an autoscaler of the chart, or one that stays in the cluster, is aimed at.
func (w writer) isAutoscaled(key object.Key) bool {
	return w.autoscaled[key] || slices.Contains(w.UnknownAutoscalers, key.Namespace)
}

func (w writer) findAutoscaled() map[object.Key]bool {
	// One that the release has had is as the target says, or else is about to go. So is one that goes with its owner.
	others := slices.DeleteFunc(slices.Clone(w.Autoscalers), func(o object.Object) bool {
		return w.owns(o) || slices.ContainsFunc(w.droppedRequests, func(dropped object.Object) bool { return isOwnerOf(dropped, o) })
	})
	targets := map[object.Key]bool{}
	for _, o := range slices.Concat(w.Target.Objects, others) {
		reference := object.Field[map[string]any](o.Object, "spec", "scaleTargetRef")
		if reference == nil {
			continue
		}
		// Custom autoscalers let the kind default.
		kind := schema.FromAPIVersionAndKind(cmp.Or(object.Field[string](reference, "apiVersion"), "apps/v1"),
			cmp.Or(object.Field[string](reference, "kind"), object.Deployment.Kind))
		targets[object.Key{GroupKind: kind.GroupKind(), Namespace: o.GetNamespace(), Name: object.Field[string](reference, "name")}] = true
	}
	return targets
}
