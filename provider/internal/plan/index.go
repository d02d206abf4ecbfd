package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// index is a Request with the tables by which its questions are answered: whose an object is, and what is in effect.
type index struct {
	Request
	// manifests holds the objects of each revision in effect, and earlierHooks the newest form of their hooks.
	manifests    []map[object.Key]object.Object
	earlierHooks map[object.Key]object.Hook
	// wanted holds the target's objects.
	wanted map[object.Key]object.Object
}

func newIndex(request Request) *index {
	x := &index{Request: request, earlierHooks: map[object.Key]object.Hook{}}
	x.Target.Objects = object.Unique(x.Target.Objects)
	x.wanted = object.Index(x.Target.Objects)
	for _, revision := range x.InEffect {
		x.manifests = append(x.manifests, object.Index(revision.Objects))
		for _, hook := range revision.Hooks {
			x.earlierHooks[hook.Key()] = hook
		}
	}
	return x
}

// objectsInEffect returns the newest form of each object that a revision in effect has.
func (x *index) objectsInEffect() (objects []object.Object) {
	for _, revision := range slices.Backward(x.InEffect) {
		objects = append(objects, object.Unique(revision.Objects)...)
	}
	return firstOfEach(objects)
}

// observed returns what the cluster holds. Where it can't say, the revisions in effect are taken at their word.
func (x *index) observed(key object.Key) Live {
	live := x.Live[key]
	if !x.Offline && live.Unread == nil || live.exists() {
		return live
	}
	for _, manifest := range x.manifests {
		if o, ok := manifest[key]; ok {
			live.Object = x.Release.Stamp(o)
		}
	}
	if hook, ok := x.earlierHooks[key]; ok && !live.exists() && x.hasLeftObject(hook) {
		live.Object = markHook(hook.Object, x.Release.String()+" earlier")
	}
	if x.Operation == Uninstall && slices.Contains(object.Keys(x.Folder.Objects), key) {
		live.Object = key.Stub().Annotated(map[string]string{object.InstalledBy: x.Release.String()})
	}
	return live
}

// hasLeftObject reports whether a hook of a revision in effect has run, and not been cleaned up.
func (x *index) hasLeftObject(hook object.Hook) bool {
	for _, current := range x.Target.Hooks {
		// Pulumi's state has a hook's name, and none of its annotations.
		if current.Key() == hook.Key() && len(hook.Events) == 0 {
			hook = current
		}
	}
	return !hook.Deletes(object.OnSuccess) && (len(hook.Events) == 0 || slices.ContainsFunc(hook.Events, object.IsDeployEvent))
}

// allHooks returns each hook that may have an object in the cluster, once.
func (x *index) allHooks() []object.Hook {
	hooks := slices.Concat(x.Leftovers, x.Target.Hooks)
	for _, revision := range slices.Backward(x.InEffect) {
		hooks = append(hooks, revision.Hooks...)
	}
	return firstOfEach(hooks)
}

// firstOfEach deletes the items whose key an earlier one has.
func firstOfEach[T interface{ Key() object.Key }](items []T) []T {
	seen := map[object.Key]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item.Key()]
		seen[item.Key()] = true
		return repeated
	})
}
