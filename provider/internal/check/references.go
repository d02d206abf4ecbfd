package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
)

// references warns of what a pod or a claim needs, and nothing is known to make.
func (c *checker) references(ctx context.Context, trials []*trial) {
	if !c.Preview {
		return
	}
	type reference struct {
		key  object.Key
		turn int
	}
	var wanted []reference
	users := map[reference][]*subject{}
	for _, t := range trials {
		if t.made != nil || t.hook != nil && !t.due || c.IsUnknown(t.Key()) {
			continue
		}
		// All but a hook that runs can wait for the rest of the update.
		r := reference{turn: c.timeline.turn}
		if t.hook != nil && t.hook.Runs() {
			r.turn = t.turn
		}
		for _, r.key = range c.needsOf(t.subject) {
			if t.hook != nil && !t.hook.Runs() && c.timeline.writes(r.key) {
				// The two may well be cleaned up together.
				continue
			}
			if len(users[r]) == 0 {
				wanted = append(wanted, r)
			}
			if !slices.Contains(users[r], t.subject) {
				users[r] = append(users[r], t.subject)
			}
		}
	}
	absent := make([]bool, len(wanted))
	_ = kube.Each(ctx, wanted, func(i int, r reference) error {
		exists, err := c.timeline.before(r.turn).Has(r.key)
		absent[i] = !exists && err == nil
		return nil
	})
	var unknown []object.Key
	for i, r := range wanted {
		switch {
		case !absent[i] || c.mayAppear(r.key, r.turn):
		case c.model.Offline() || len(c.timeline.view.UnknownObjects()) > 0:
			unknown = append(unknown, r.key)
		default:
			c.warnOfAbsent(r.key, users[r])
		}
	}
	if slices.SortFunc(unknown, object.Compare); len(unknown) > 0 {
		c.unchecked("whether the cluster will have %s, which the chart refers to", log.Some(slices.Compact(unknown), 4))
	}
}

func (c *checker) warnOfAbsent(key object.Key, users []*subject) {
	for _, s := range users {
		f := fault(validate.References, s.Object, "it needs %s, which neither the cluster, a dependency nor the chart has", key)
		if _, comes := c.timeline.before(c.timeline.turn).own(key); comes && s.hook != nil {
			f.Detail = "it needs " + key.String() + ", which isn't there at the turn of this " + s.events() + " hook"
		}
		f.Warning = true
		c.add(f)
	}
}

// needsOf leaves out what every cluster has, and what an unknown input names.
func (c *checker) needsOf(s *subject) []object.Key {
	needs := object.Needs(s.Object)
	if c.Unknown.Has(s.Key(), "") {
		known := object.Needs(c.Unknown.Omit(s.Object))
		needs = slices.DeleteFunc(needs, func(key object.Key) bool { return !slices.Contains(known, key) })
	}
	return slices.DeleteFunc(needs, isStandard)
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

// mayAppear reports an absent object that a controller or a pod of the chart may make, or that can be done without.
func (c *checker) mayAppear(key object.Key, turn int) bool {
	if key.GroupKind == object.StorageClass {
		// A class that only pairs claims with volumes need not exist.
		volumes, err := c.timeline.before(turn).List(object.Volume, "")
		return err != nil || slices.ContainsFunc(volumes, func(volume *unstructured.Unstructured) bool {
			return object.Field[string](volume.Object, "spec", "storageClassName") == key.Name
		})
	}
	api, _ := c.model.APIs.Nearest(key.WithVersion(""))
	makers := c.timeline.view.Brought(func(other object.Key) bool { return !object.BuiltIn(other.Group) })
	for _, s := range c.timeline.subjects {
		if s.turn >= turn {
			break
		}
		// No pod can make the account that it runs as.
		ownAccount := key.GroupKind == object.ServiceAccount && slices.Contains(object.PodNeeds(s.Object), key)
		if !ownAccount && c.access().MayCreate(s.Object, key, api.Resource) && c.hasAccount(s, turn) {
			return true
		}
		makers = append(makers, s.Object)
	}
	return slices.ContainsFunc(makers, func(o object.Object) bool { return asksFor(o, key) })
}

// hasAccount looks at a hook's own turn, since its account may be cleaned up with it.
func (c *checker) hasAccount(s *subject, turn int) bool {
	account, _ := access.AccountOf(s.Object)
	if s.hook != nil {
		turn = s.turn
	}
	exists, err := c.timeline.before(turn).Has(account)
	return exists || err != nil
}

// asksFor reports an object from which a controller may make another: a custom resource that has its name in a field or
// as a part of its own, an Ingress with it as a certificate, or any object with it as an annotation.
func asksFor(o object.Object, key object.Key) bool {
	if o.GetNamespace() != "" && o.GetNamespace() != key.Namespace {
		return false
	}
	if !object.BuiltIn(o.Kind().Group) {
		return strings.Contains(key.Name, o.GetName()) || mentions(o.Object["spec"], key.Name)
	}
	return mentions(object.Field[any](o.Object, "spec", "tls"), key.Name) || mentions(annotationsOf(o), key.Name)
}

// annotationsOf leaves out the release's name, which many objects of a chart share.
func annotationsOf(o object.Object) any {
	annotations := maps.Clone(object.Field[map[string]any](o.Object, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(name string, _ any) bool { return strings.HasPrefix(name, "meta.helm.sh/") })
	return annotations
}

func mentions(content any, name string) bool {
	switch node := content.(type) {
	case map[string]any:
		return mentions(slices.Collect(maps.Values(node)), name)
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return mentions(item, name) })
	}
	return content == name
}
