package check

import (
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// isPending reports an object that will change between now and a turn.
func (c *checker) isPending(turn int, key object.Key) bool {
	if c.timeline.view.Brings(key) {
		return true
	}
	if _, touched := c.timeline.before(turn).own(key); !touched {
		return false
	}
	return !slices.ContainsFunc(c.timeline.subjects, func(other *subject) bool { return other.Key() == key && !c.isWritten(other) })
}

// unsettled names something that comes before a write, and may make the server accept what it refuses now. It is empty if nothing does.
func (c *checker) unsettled(t *trial, refusal error) string {
	if opaque := c.timeline.view.UnknownObjects(); len(opaque) > 0 {
		return log.Some(opaque, 2)
	}
	if len(c.Preceding) > 0 {
		return "the uninstall that comes first"
	}
	if t.Kind() == object.Service && apierrors.IsInvalid(refusal) && c.freesPorts(t) {
		return "a Service that gives up its address or its port first"
	}
	if hooks := t.empoweredHooks(); len(hooks) > 0 {
		return "the hook " + hooks[0].Key().String()
	}
	if len(t.Charges) > 0 {
		return "the usage of " + object.Quota.Kind + " " + t.Charges[0].Quota.Name
	}
	candidates := c.timeline.view.BroughtKeys()
	// A policy engine's rules and exceptions are custom resources.
	if i := slices.IndexFunc(candidates, func(key object.Key) bool { return !object.BuiltIn(key.Group) }); i >= 0 {
		return candidates[i].String()
	}
	for _, keys := range c.timeline.versions {
		candidates = slices.AppendSeq(candidates, maps.Keys(keys))
	}
	slices.SortFunc(candidates, object.Compare)
	api, _ := c.model.APIs.Find(t.write.GroupVersionKind())
	turn := t.turn
	if t.isRetried(t.write) {
		turn = c.timeline.waiting
	}
	for _, key := range candidates {
		if key != t.Key() && bearsOn(key, t.write.Object, crdOf(api.GVR().GroupResource())) && c.isPending(turn, key) {
			return key.String()
		}
	}
	return ""
}

// freesPorts reports whether a Service that holds an address or a node port now may have let go by a write's turn.
func (c *checker) freesPorts(t *trial) bool {
	return slices.ContainsFunc(c.timeline.view.BroughtKeys(), func(key object.Key) bool { return key.GroupKind == object.Service }) ||
		slices.ContainsFunc(c.timeline.subjects, func(s *subject) bool {
			changes := s.step.Action == plan.Recreate || s != t.subject && s.step.Action == plan.Update && c.isWritten(s)
			return s.Kind() == object.Service && s.turn <= t.turn && changes
		})
}

// bearsOn reports whether the server's verdict on an object may depend on another.
func bearsOn(key object.Key, o object.Object, crd object.Key) bool {
	switch {
	case key.GroupKind == object.Namespace:
		return key.Name == o.GetNamespace()
	case key.Namespace != "" && key.Namespace != o.GetNamespace() && o.GetNamespace() != "":
		return false
	case key == crd, slices.Contains(admission.Kinds, key.GroupKind):
		return true
	case key.Group == object.Role.Group:
		return o.Kind().Group == key.Group
	}
	// An operator's webhook may look for what a custom resource names.
	return !object.BuiltIn(o.Kind().Group) && mentions(o.Object["spec"], key.Name)
}
