package apply

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Leftovers returns the objects that the release's hooks have left in the cluster, and that a destroy deletes:
// all but what may hold data or is marked to be kept. A post-delete hook is left to its delete policy,
// since its logs are all that remains of the release.
func (a *Applier) Leftovers(ctx context.Context, hooks []object.Hook) ([]object.Object, error) {
	objects := object.HookObjects(slices.DeleteFunc(slices.Clone(hooks), func(hook object.Hook) bool {
		return slices.Contains(hook.Events, "post-delete") || object.Kept(hook) ||
			hook.Kind() == object.VolumeClaim || hook.Kind() == object.Namespace || hook.Kind() == object.CRD
	}))
	heads, err := a.Cluster.SurveyHeads(ctx, objects)
	return slices.DeleteFunc(objects, func(o object.Object) bool {
		live := heads.Live[o.Key()]
		return live == nil || !a.leftByHook(o, live)
	}), err
}

// leftByHook also recognises the pods that the Helm CLI ran for the release, as in `helm test`.
func (a *Applier) leftByHook(o object.Object, live *Head) bool {
	_, owned := object.OwnerOf(live)
	byHelm := (o.Kind() == object.Job || o.Kind() == object.Pod) && live.Annotations[attemptAnnotation] == "" &&
		live.Annotations["helm.sh/hook"] != "" && writtenByHelm(live)
	return hookOf(a.Release, live) || !owned && byHelm
}

// InTheWay reports a leftover that has to go along with the manifest. A finished pod holds on to its volume claims,
// a custom resource needs its controller, and a webhook its backend. Post-delete hooks may still use the others.
func InTheWay(o object.Object) bool {
	return o.Kind() == object.Job || o.Kind() == object.Pod || !object.BuiltIn(o.Kind().Group) ||
		o.Kind() == object.MutatingWebhook || o.Kind() == object.ValidatingWebhook
}

// Mounting returns the hooks whose pods use a volume claim among objects.
func Mounting(hooks []object.Hook, objects []object.Object) []object.Hook {
	claims := object.Index(object.OfKind(objects, object.VolumeClaim))
	return slices.DeleteFunc(slices.Clone(hooks), func(hook object.Hook) bool {
		volumes := slices.Concat(object.Items(hook.Object.Object, "spec", "volumes"), object.Items(hook.Object.Object, "spec", "template", "spec", "volumes"))
		return !slices.ContainsFunc(volumes, func(volume map[string]any) bool {
			name := object.Field[string](volume, "persistentVolumeClaim", "claimName")
			_, used := claims[object.Key{GroupKind: object.VolumeClaim, Namespace: hook.GetNamespace(), Name: name}]
			return used
		})
	})
}
