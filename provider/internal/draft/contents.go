package draft

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
)

// subject is an object to validate.
type subject struct {
	object.Object
	// late says that the chart's own pods run first, and may register its kind.
	late bool
	// after holds the hooks that run before it is written.
	after []object.Hook
}

// contents checks that each object's kind will be served, and that the API server will accept the object.
func (c *checker) contents(ctx context.Context) error {
	schemas := map[schema.GroupKind]*validate.Schema{}
	before := object.Index(c.Before)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	defer func() { _ = group.Wait() }()
	for _, s := range c.subjects() {
		if !c.served(s) {
			continue
		}
		if _, known := schemas[s.Kind()]; !known && !object.BuiltIn(s.Kind().Group) {
			var err error
			if schemas[s.Kind()], err = c.schema(ctx, s.Kind()); err != nil {
				return err
			}
		}
		custom := schemas[s.Kind()]
		group.Go(func() error {
			faults := c.validate(s, custom, before[s.Key()].Unstructured)
			// A fault of the whole object may come from any of its fields.
			c.add(slices.DeleteFunc(faults, func(f validate.Fault) bool { return f.Path == "" && c.Unknown.Has(f.Object, "") })...)
			return nil
		})
	}
	_ = group.Wait()
	c.allowForMutation(ctx)
	return nil
}

func (c *checker) subjects() []subject {
	var subjects []subject
	for _, o := range c.fromFolder(change.Create, change.Update) {
		subjects = append(subjects, subject{Object: o})
	}
	var ran []object.Hook
	for _, hook := range c.hooksOf("pre-") {
		subjects = append(subjects, subject{Object: hook.Object, late: len(ran) > 0, after: ran})
		if hook.Runs() {
			ran = append(slices.Clip(ran), hook)
		}
	}
	for _, o := range object.Unique(c.Record.Objects) {
		subjects = append(subjects, subject{Object: o, after: ran})
	}
	for _, hook := range slices.Concat(c.hooksOf("post-"), c.hooksFor(object.TestEvent)) {
		subjects = append(subjects, subject{Object: hook.Object, late: true, after: ran})
		if hook.Runs() {
			ran = append(slices.Clip(ran), hook)
		}
	}
	return subjects
}

// hooksOf returns the hooks that will run before ("pre-") or after ("post-") the objects are written.
func (d *Draft) hooksOf(when string) []object.Hook {
	return d.hooksFor(when + string(d.at.Operation))
}

func (d *Draft) hooksFor(event string) []object.Hook {
	if !d.in.Policy.Runs(event, d.at.Operation) {
		return nil
	}
	return object.HooksFor(d.Record.Hooks, event)
}

// served reports whether the model serves an object's kind, and otherwise notes what that means.
func (c *checker) served(s subject) bool {
	kind := s.GroupVersionKind()
	if _, ok := c.model.APIs.Find(kind); ok {
		return true
	}
	name := s.GetAPIVersion() + " " + kind.Kind
	var versions []string
	for _, api := range c.model.APIs.Versions(s.Kind()) {
		versions = append(versions, api.GroupVersion().String())
	}
	switch incomplete := c.model.Incomplete(); {
	case c.model.Promised(kind.GroupVersion()):
		c.unchecked("%s objects, since no CRD for them can be read", name)
	case c.model.APIs.Down[kind.Group]:
		c.unchecked("%s objects, since their APIService is not available", name)
	case c.Unknown.Has(s.Key(), "apiVersion"):
	case len(incomplete) > 0 && !object.BuiltIn(kind.Group):
		c.unchecked("%s objects, since the APIs of %s are not known yet", name, report.Some(incomplete, 3))
	case len(versions) == 0 && c.model.Offline() && c.hadKind(s.Kind()):
		c.unchecked("%s objects, whose CRD is in the cluster and not from a dependency", name)
	case len(versions) > 0:
		c.add(fault(s.Object, "%s will not be served; the cluster has it as %s", name, report.Some(versions, 5)))
	default:
		f := fault(s.Object, "nothing provides %s", name)
		f.Warning, c.hint = s.late, c.hint || !s.late && !object.BuiltIn(kind.Group)
		c.add(f)
	}
	return false
}

func (c *checker) hadKind(kind schema.GroupKind) bool {
	return !c.model.Declared(kind) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(c.Digests)), func(id string) bool { return object.ParseID(id).GroupKind == kind })
}

// schema returns the validator of a custom kind, or nil if its CRD can't be had.
func (c *checker) schema(ctx context.Context, kind schema.GroupKind) (*validate.Schema, error) {
	crd, err := c.model.Definition(ctx, kind)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("reading the CRD of %s: %w", kind, err)
	}
	if crd == nil {
		c.unchecked("the fields of %s objects, since their CRD could not be read", kind)
		return nil, nil
	}
	key, marks := object.KeyOf(crd), crd.GetAnnotations()
	if c.Unknown.Has(key, "spec") {
		c.unchecked("the fields of %s objects, since their CRD depends on unknown inputs", kind)
		return nil, nil
	}
	_, shipped := object.Index(c.Folder.Objects)[key]
	if by := marks[object.InstalledBy]; marks[object.Stack] == c.in.Stack && by != c.in.Release.String() && !shipped && !c.model.Declared(kind) {
		c.warnings = append(c.warnings, fmt.Sprintf(
			"this chart uses %s, whose CRD release %s of this stack installed, but doesn't depend on it. "+
				"That works today and fails on a new cluster: add it to dependsOn.", kind, by))
	}
	custom, _ := validate.NewSchema(crd) // A CRD with no versions has a fault of its own.
	return custom, nil
}

// allowForMutation turns a missing required field into a warning where a mutating webhook may fill it in.
func (c *checker) allowForMutation(ctx context.Context) {
	if !slices.ContainsFunc(c.faults, func(f validate.Fault) bool { return f.Missing }) {
		return
	}
	configurations := object.OfKind(c.Record.Objects, object.MutatingWebhook)
	client, _, _ := c.model.Lookups(ctx, true).GetClientFor(object.MutatingWebhook.Group+"/v1", object.MutatingWebhook.Kind)
	if list, err := client.List(ctx, metav1.ListOptions{}); err == nil {
		for i := range list.Items {
			configurations = append(configurations, object.Object{Unstructured: &list.Items[i]})
		}
	}
	objects := object.Index(c.Record.All())
	for i, f := range c.faults {
		o, ok := objects[f.Object]
		if !ok || !f.Missing {
			continue
		}
		api, _ := c.model.APIs.Find(o.GroupVersionKind())
		for _, configuration := range configurations {
			if slices.ContainsFunc(object.Items(configuration.Object, "webhooks"), func(webhook map[string]any) bool { return order.Intercepts(webhook, o, api.Resource) }) {
				c.faults[i].Warning, c.faults[i].Detail = true, f.Detail+" (unless the webhook "+configuration.GetName()+" sets it)"
			}
		}
	}
}
