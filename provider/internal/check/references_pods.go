package check

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// reference is an object that has to be there by a turn.
type reference struct {
	key  object.Key
	turn int
}

// absentReferences warns of what a pod or a claim needs, and nothing is known to make.
func absentReferences(p *Prepared) (r Report) {
	t := p.Timeline
	var unknown []object.Key
	for ref, users := range referrers(p) {
		switch exists, err := t.Before(ref.turn).Has(ref.key); {
		case exists, err != nil, mayAppear(p, ref):
		case p.Model.Offline() || len(t.View.UnknownObjects()) > 0:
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
	f := validate.Faultf(user.Object, "it needs %s, which neither the cluster, a dependency nor the chart has", key)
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
	return slices.DeleteFunc(needs, isStandard)
}

// mayAppear reports an absent object that a controller or a pod of the chart may make, or that can be done without.
func mayAppear(p *Prepared, ref reference) bool {
	t := p.Timeline
	if ref.key.GroupKind == object.StorageClass {
		// A class that only pairs claims with volumes need not exist.
		volumes, err := t.Before(ref.turn).List(object.Volume, "")
		return err != nil || slices.ContainsFunc(volumes, func(volume *unstructured.Unstructured) bool {
			return object.Field[string](volume.Object, "spec", "storageClassName") == ref.key.Name
		})
	}
	api, _ := p.Model.APIs.Nearest(ref.key.WithVersion(""))
	makers := t.View.Brought(func(other object.Key) bool { return !object.BuiltIn(other.Group) })
	for _, e := range t.Entries {
		if e.Turn >= ref.turn {
			break
		}
		// No pod can make the account that it runs as.
		isOwnAccount := ref.key.GroupKind == object.ServiceAccount && slices.Contains(object.PodNeeds(e.Object), ref.key)
		mayCreate := !isOwnAccount && p.Access().MayCreate(e.Object, ref.key, api.Resource) && hasAccount(t, e, ref.turn)
		if mayCreate {
			return true
		}
		makers = append(makers, e.Object)
	}
	return slices.ContainsFunc(makers, func(o object.Object) bool { return asksFor(o, ref.key) })
}

// hasAccount looks at a hook's own turn, since its account may be cleaned up with it.
func hasAccount(t *timeline.Timeline, e *timeline.Entry, turn int) bool {
	account, _ := access.AccountOf(e.Object)
	if e.Hook != nil {
		turn = e.Turn
	}
	exists, err := t.Before(turn).Has(account)
	return exists || err != nil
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

// asksFor reports an object from which a controller may make another: a custom resource that has its name in a field or
// as a part of its own, an Ingress with it as a certificate, or any object with it as an annotation.
func asksFor(o object.Object, key object.Key) bool {
	if o.GetNamespace() != "" && o.GetNamespace() != key.Namespace {
		return false
	}
	if !object.BuiltIn(o.Kind().Group) {
		return strings.Contains(key.Name, o.GetName()) || apiserver.Mentions(o.Object["spec"], key.Name)
	}
	return apiserver.Mentions(object.Field[any](o.Object, "spec", "tls"), key.Name) || apiserver.Mentions(annotationsOf(o), key.Name)
}

// annotationsOf leaves out the release's name, which many objects of a chart share.
func annotationsOf(o object.Object) any {
	annotations := maps.Clone(object.Field[map[string]any](o.Object, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(name string, _ any) bool { return strings.HasPrefix(name, "meta.helm.sh/") })
	return annotations
}
