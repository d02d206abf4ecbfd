package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
)

// Outgoing is the part of a prune that waits for a rollout: what the old pods use, and their successors don't.
//
// All else goes before the wait for readiness, as with Helm, since a successor may need it out of the way. That includes
// what the new pods still refer to, which a controller may be waiting to make, or which they are meant to start without.
type Outgoing struct {
	// Users are the objects whose old pods use it.
	Users   []object.Object
	Deletes []Step
}

// splitOutgoing parts a prune into what goes at once, and what the pods that the writes replace still use.
func splitOutgoing(deletes, writes []Step) (first []Step, outgoing Outgoing) {
	due := newSupport(deletes)
	for _, step := range writes {
		for _, key := range object.PodUses(step.Declared) {
			delete(due.named, key)
		}
	}
	used := map[object.Key]bool{}
	for _, step := range writes {
		keys := due.usedBy(earlierForms(step), step.Declared)
		if len(keys) > 0 {
			outgoing.Users = append(outgoing.Users, step.Declared)
		}
		for _, key := range keys {
			used[key] = true
		}
	}
	first, outgoing.Deletes = splitUsed(deletes, used)
	return first, outgoing
}

// splitLast moves behind the deletions that come last whatever their pods use.
func splitLast(first, last []Step) (_, _ []Step) {
	used := map[object.Key]bool{}
	for _, key := range newSupport(first).usedBy(Objects(With(last, Delete)), object.Key{}.Stub()) {
		used[key] = true
	}
	first, later := splitUsed(first, used)
	return first, append(last, later...)
}

// splitUsed takes out the steps for used objects, and for their Namespaces.
func splitUsed(steps []Step, used map[object.Key]bool) (rest, later []Step) {
	namespaces := map[string]bool{}
	for key := range used {
		namespaces[key.Namespace] = true
	}
	for _, step := range steps {
		if used[step.Key()] || step.Kind() == object.Namespace && namespaces[step.GetName()] {
			later = append(later, step)
		} else {
			rest = append(rest, step)
		}
	}
	return rest, later
}

// earlierForms returns those of an object from which running pods may stem.
func earlierForms(write Step) []object.Object {
	if live := write.Live.Whole(); live != nil {
		return append(slices.Clip(write.Before), object.Object{Unstructured: live})
	}
	return write.Before
}

// inert holds the kinds that a pod refers to by name, and that hold nothing which its successor could need.
// A volume claim is not among them, since it takes up a volume and a quota.
var inert = []schema.GroupKind{object.ConfigMap, object.Secret, object.ServiceAccount, object.PriorityClass, object.RuntimeClass}

// support holds the objects of some deletions that a pod can use.
type support struct {
	named    map[object.Key]object.Object
	bindings []object.Object
}

func newSupport(deletes []Step) support {
	s := support{named: map[object.Key]object.Object{}}
	for _, step := range With(deletes, Delete) {
		switch {
		case slices.Contains(inert, step.Kind()):
			s.named[step.Key()] = step.Declared
		case step.Kind() == object.RoleBinding, step.Kind() == object.ClusterRoleBinding:
			s.bindings = append(s.bindings, step.Declared)
		}
	}
	return s
}

// usedBy returns what the pods of some objects use. next is the form that takes their place.
func (s support) usedBy(users []object.Object, next object.Object) (keys []object.Key) {
	if len(s.named)+len(s.bindings) == 0 {
		return nil
	}
	for _, user := range users {
		for _, key := range object.PodUses(user) {
			if o, goes := s.named[key]; goes {
				keys = append(append(keys, key), object.PullSecrets(o.GetNamespace(), o.Object)...)
			}
			if key.GroupKind == object.ServiceAccount {
				keys = append(keys, s.rightsOf(key)...)
			}
		}
		if isCustom(user.Kind()) {
			keys = append(keys, s.droppedBy(user, next)...)
		}
	}
	return keys
}

func (s support) rightsOf(account object.Key) (keys []object.Key) {
	for _, binding := range s.bindings {
		if access.Binds(binding, account) {
			keys = append(keys, binding.Key(), access.RoleOf(binding))
		}
	}
	return keys
}

// droppedBy returns what a custom resource had the name of in some field, and no longer has. Only its operator knows the fields.
func (s support) droppedBy(was, next object.Object) (keys []object.Key) {
	before := textsOf(was.Object["spec"])
	after := textsOf(next.Object["spec"])
	for key := range s.named {
		isInReach := was.GetNamespace() == "" || was.GetNamespace() == key.Namespace
		if isInReach && before[key.Name] > after[key.Name] {
			keys = append(keys, key)
		}
	}
	return keys
}

// textsOf counts the texts among the values of a JSON-like tree.
func textsOf(content any) map[string]int {
	texts := map[string]int{}
	tree.Copy(content, func(leaf any) any {
		if text, isText := leaf.(string); isText {
			texts[text]++
		}
		return leaf
	})
	return texts
}
