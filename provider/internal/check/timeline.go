package check

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// subject is an object to check, at its turn in the update.
type subject struct {
	object.Object
	// step has no action for an object that this update leaves alone.
	step plan.Step
	turn int
	// hook is nil for an object of the manifest or of crds/. due says that its event is part of this update.
	hook *object.Hook
	due  bool
	// late says that the chart's own pods run first, and may register its kind.
	late bool
	// after holds the hooks that run before it is written.
	after []object.Hook
	// next gives the object as it will be stored.
	next func() object.Object
}

// live is what an update of the object starts from. It is nil for a new object, and for one that could not be read.
func (s *subject) live() *unstructured.Unstructured {
	if s.step.Action != plan.Update {
		return nil
	}
	return s.step.Live.Whole()
}

// isUnseen reports an update of an object that could not be read, as in an offline preview.
func (s *subject) isUnseen() bool { return s.step.Action == plan.Update && s.live() == nil }

func (s *subject) events() string { return strings.Join(s.hook.Events, ",") }

// timeline is the cluster through an update, as the chart's own steps change it.
type timeline struct {
	view     *model.View
	subjects []*subject
	versions map[schema.GroupKind]map[object.Key][]version
	// turn is the last so far. manifest is the first of the manifest, and waiting that at which it is all written.
	turn, manifest, waiting int
	ran                     []object.Hook
}

// version is an object from the end of a turn on. get is nil once it is deleted.
type version struct {
	turn int
	get  func() object.Object
}

// newTimeline orders a Change. folder has the steps for crds/ with their whole live objects.
func (c *checker) newTimeline(view *model.View, folder []plan.Step) *timeline {
	t := &timeline{view: view, versions: map[schema.GroupKind]map[object.Key][]version{}}
	t.delete(c.Preceding...)
	t.turn++
	for _, home := range plan.With(c.Change.CreateNamespace, plan.Create) {
		if exists, err := t.before(t.turn).Get(home.Key()); exists == nil && err == nil {
			t.add(&subject{Object: home.Declared, step: home})
		}
	}
	t.turn++
	if c.Placeholder.Unstructured != nil {
		t.add(&subject{Object: c.Placeholder, step: plan.Step{Action: plan.Create, Object: c.Placeholder}})
	}
	t.turn++
	for _, step := range folder {
		t.add(&subject{Object: step.Declared, step: step})
	}
	t.addHooks(c.Change.Pre)
	t.manifest = t.turn + 1
	steps := map[object.Key]plan.Step{}
	for _, step := range c.Change.Writes {
		steps[step.Key()] = step
	}
	stages, err := order.Install(c.Record.Objects, c.Folder.Objects)
	if err != nil {
		stages = []order.Stage{{Objects: object.Unique(c.Record.Objects)}}
	}
	for _, stage := range stages {
		for _, together := range order.Turns(stage.Objects) {
			t.turn++
			for _, o := range together {
				t.add(&subject{Object: o, step: steps[o.Key()]})
			}
		}
	}
	t.turn++
	t.delete(c.Change.Deletes...)
	t.waiting = t.turn + 1
	t.addHooks(c.Change.Post)
	t.addHooks(c.Change.Tests)
	t.addOtherHooks(c.Record.Hooks, c.Input.Policy)
	return t
}

func (t *timeline) add(s *subject) {
	s.turn, s.after = t.turn, t.ran
	s.next = sync.OnceValue(func() object.Object {
		if s.live() != nil {
			return s.step.Merged().Object
		} else if s.step.Unstructured != nil {
			return s.step.Fresh()
		}
		return merge.Merge(merge.Input{Wanted: s.Object}).Object
	})
	t.subjects = append(t.subjects, s)
	if slices.Contains([]plan.Action{plan.Create, plan.Update, plan.Recreate}, s.step.Action) {
		t.note(s.Key(), s.next)
	}
}

func (t *timeline) note(key object.Key, get func() object.Object) {
	if t.versions[key.GroupKind] == nil {
		t.versions[key.GroupKind] = map[object.Key][]version{}
	}
	t.versions[key.GroupKind][key] = append(t.versions[key.GroupKind][key], version{t.turn, get})
}

func (t *timeline) delete(steps ...plan.Step) {
	for _, step := range plan.With(steps, plan.Delete) {
		t.note(step.Key(), nil)
	}
}

func (t *timeline) addHooks(run plan.HookRun) {
	for _, step := range run.Steps {
		t.turn++
		t.add(&subject{Object: step.Hook.Object, step: step.Start, hook: &step.Hook, due: true, late: len(t.ran) > 0 || t.waiting > 0})
		if step.Hook.Runs() {
			t.ran = append(slices.Clip(t.ran), step.Hook)
		}
	}
	t.turn++
	for _, step := range run.Steps {
		if step.Hook.Deletes(object.OnSuccess) {
			t.delete(step.Cleanup)
		}
	}
}

// addOtherHooks adds those of other events, which meet the cluster as this update leaves it.
func (t *timeline) addOtherHooks(hooks []object.Hook, policy plan.Policy) {
	t.turn++
	due := map[int]bool{}
	for _, s := range t.subjects {
		if s.hook != nil {
			due[s.hook.Index] = true
		}
	}
	for _, hook := range hooks {
		if !due[hook.Index] && (hook.IsTest() || !policy.DisableHooks) {
			t.add(&subject{Object: hook.Object, hook: &hook, late: true})
		}
	}
}

// writes reports whether any step puts an object in place.
func (t *timeline) writes(key object.Key) bool {
	return slices.ContainsFunc(t.versions[key.GroupKind][key], func(v version) bool { return v.get != nil })
}

// changesAdmission reports whether a turn, or a later one of the manifest, writes what decides about other writes.
func (t *timeline) changesAdmission(from int) bool {
	for _, kind := range admission.Kinds {
		for _, versions := range t.versions[kind] {
			if slices.ContainsFunc(versions, func(v version) bool { return v.turn >= from && v.turn < t.waiting }) {
				return true
			}
		}
	}
	return false
}

// world is the cluster at the start of a turn. It implements admission.Cluster.
type world struct {
	*timeline
	at int
}

func (t *timeline) before(turn int) world { return world{t, turn} }

// own returns an object as the chart's earlier steps have left it, if any has touched it.
func (w world) own(key object.Key) (_ *unstructured.Unstructured, touched bool) {
	for _, v := range slices.Backward(w.versions[key.GroupKind][key]) {
		if v.turn < w.at && v.get == nil {
			return nil, true
		} else if v.turn < w.at {
			return v.get().Unstructured, true
		}
	}
	return nil, false
}

func (w world) Get(key object.Key) (*unstructured.Unstructured, error) {
	if u, touched := w.own(key); touched {
		return u, nil
	}
	return w.view.Get(key)
}

func (w world) Has(key object.Key) (bool, error) {
	if u, touched := w.own(key); touched {
		return u != nil, nil
	}
	return w.view.Has(key)
}

func (w world) List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, error) {
	others, err := w.view.List(kind, namespace)
	if len(w.versions[kind]) == 0 {
		return others, err
	}
	found := map[object.Key]*unstructured.Unstructured{}
	for _, u := range others {
		found[object.KeyOf(u)] = u
	}
	for key := range w.versions[kind] {
		if u, touched := w.own(key); touched && key.Namespace == namespace {
			found[key] = u
		}
	}
	var all []*unstructured.Unstructured
	for _, key := range slices.SortedFunc(maps.Keys(found), object.Compare) {
		if found[key] != nil {
			all = append(all, found[key])
		}
	}
	return all, err
}
