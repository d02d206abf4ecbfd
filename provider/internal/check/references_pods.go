package check

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// reference is an object that has to be there by a turn.
type reference struct {
	key  object.Key
	turn int
}

// absentReferences warns of what a pod, a claim or an Ingress needs, and nothing is known to make.
func absentReferences(ctx context.Context, p *Prepared) (r Report) {
	t := p.Timeline
	var unknown []object.Key
	for ref, users := range referrers(p) {
		if exists, err := t.Before(ref.turn).Has(ref.key); exists || err != nil || isStaticClass(t, ref) {
			continue
		}
		switch prospect := prospectOf(ctx, p, ref); {
		case prospect == mayBeMade:
		case prospect == makerIsUnknown, p.Model.Offline(), len(t.View.UnknownObjects()) > 0:
			unknown = append(unknown, ref.key)
		default:
			for _, user := range users {
				r.add(absence(t, user, ref.key))
			}
		}
	}
	if len(unknown) > 0 {
		slices.SortFunc(unknown, object.Compare)
		r.notChecked("whether the cluster will have %s, which the chart refers to", log.Some(slices.Compact(unknown), 4))
	}
	return r
}

// referrers returns the objects that need each reference.
func referrers(p *Prepared) map[reference][]*timeline.Entry {
	users := map[reference][]*timeline.Entry{}
	for _, w := range p.Server.Writes {
		isWrittenNow := w.Made == nil && !w.IsIdleHook() && !p.Draft.IsUnknown(w.Key())
		if !isWrittenNow {
			continue
		}
		// All but a hook that runs can wait for the rest of the update.
		turn := p.Timeline.End
		if w.IsRunningHook() {
			turn = w.Turn
		}
		for _, key := range needsOf(p.Draft.Unknown, w.Object) {
			mayGoTogether := w.Hook != nil && !w.Hook.Runs() && p.Timeline.Writes(key)
			if !mayGoTogether {
				users[reference{key, turn}] = append(users[reference{key, turn}], w.Entry)
			}
		}
	}
	return users
}

func absence(t *timeline.Timeline, user *timeline.Entry, key object.Key) validate.Fault {
	f := validate.Faultf(user.Object, "it needs %s, which neither the cluster, a dependency nor the chart has: "+
		"correct the name, or add what creates it to dependsOn", key)
	if user.Hook != nil && t.Before(t.End).Touched(key) {
		f.Detail = "it needs " + key.String() + ", which isn't there at the turn of this " + user.Events() + " hook"
	}
	f.Warning = true
	return f
}

// needsOf leaves out what every cluster has, and what an unknown input names.
func needsOf(unknown diff.Fields, o object.Object) []object.Key {
	needs := object.Needs(o)
	if unknown.Has(o.Key(), "") {
		known := object.Needs(unknown.Omit(o))
		needs = slices.DeleteFunc(needs, func(key object.Key) bool { return !slices.Contains(known, key) })
	}
	class := object.Field[string](o.Object, "spec", "ingressClassName")
	namesClass := o.Kind() == object.Ingress && class != "" && !unknown.Has(o.Key(), "spec.ingressClassName")
	if namesClass {
		needs = append(needs, object.Key{GroupKind: object.IngressClass, Name: class})
	}
	return slices.DeleteFunc(needs, isStandard)
}

// isStaticClass reports a class that only pairs claims with volumes, and so need not exist.
func isStaticClass(t *timeline.Timeline, ref reference) bool {
	return ref.key.GroupKind == object.StorageClass && hasVolume(t.Before(ref.turn), func(volume *unstructured.Unstructured) bool {
		class, _ := classOf(volume.Object)
		return class == ref.key.Name
	})
}

func isStandard(key object.Key) bool {
	switch key.GroupKind {
	case object.ServiceAccount:
		return key.Name == "default"
	case object.ConfigMap:
		return key.Name == "kube-root-ca.crt"
	case object.PriorityClass:
		return key.Name == "system-cluster-critical" || key.Name == "system-node-critical"
	}
	return false
}
