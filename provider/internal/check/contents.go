package check

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// contents checks that each object's kind will be served, and that the API server will accept the object.
func (c *checker) contents(ctx context.Context) ([]*trial, error) {
	type source struct {
		*model.Model
		schema.GroupKind
	}
	schemas := map[source]*validate.Schema{}
	trials := make([][]*trial, len(c.timeline.subjects))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	defer func() { _ = group.Wait() }()
	for i, s := range c.timeline.subjects {
		from := source{c.modelFor(s), s.Kind()}
		if !c.served(s, from.Model) {
			continue
		}
		if _, known := schemas[from]; !known && !object.BuiltIn(s.Kind().Group) {
			var err error
			if schemas[from], err = c.schema(ctx, from.Model, s.Kind()); err != nil {
				return nil, err
			}
		}
		custom := schemas[from]
		if custom != nil && s.hook == nil {
			c.schemas[s.Kind()] = custom
		}
		group.Go(func() error {
			trials[i] = c.judge(ctx, s, custom)
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(trials...), nil
}

// modelFor leaves out the CRDs of the manifest for a hook that comes before it.
func (c *checker) modelFor(s *subject) *model.Model {
	if s.hook == nil || s.turn >= c.timeline.manifest || object.BuiltIn(s.Kind().Group) {
		return c.model
	}
	api, _ := c.model.APIs.Find(s.GroupVersionKind())
	crd := crdOf(api.GVR().GroupResource())
	if _, hooked := c.timeline.before(s.turn).own(crd); hooked || c.model.Offline() && c.Digests[crd.ID()] != "" {
		return c.model
	}
	return c.FolderModel
}

func crdOf(resource schema.GroupResource) object.Key {
	return object.Key{GroupKind: object.CRD, Name: resource.String()}
}

// served reports whether a model serves an object's kind, and otherwise notes what that means.
func (c *checker) served(s *subject, m *model.Model) bool {
	kind := s.GroupVersionKind()
	if _, ok := m.APIs.Find(kind); ok {
		return true
	}
	if s.isIdleTest() {
		return false
	}
	name := s.GetAPIVersion() + " " + kind.Kind
	var versions []string
	for _, api := range m.APIs.Versions(s.Kind()) {
		versions = append(versions, api.GroupVersion().String())
	}
	_, templated := c.model.APIs.Find(kind)
	f := fault(validate.APIs, s.Object, "nothing provides %s", name)
	f.Warning = s.late
	switch incomplete := m.UnknownAPIs(); {
	case m.Promised(kind.GroupVersion()):
		c.unchecked("%s objects, since no CRD for them can be read", name)
	case m.APIs.Down[kind.Group]:
		c.unchecked("%s objects, since their APIService is not available", name)
	case c.Unknown.Has(s.Key(), "apiVersion"):
	case len(incomplete) > 0 && !object.BuiltIn(kind.Group):
		c.unchecked("%s objects, since the APIs of %s are not known yet", name, log.Some(incomplete, 3))
	case templated:
		f.Detail = fmt.Sprintf("this %s hook comes before the chart's CRD for %s: move that to crds/, or make it an earlier hook", s.events(), name)
		c.add(f)
	case len(versions) == 0 && m.Offline() && c.hadKind(s.Kind()):
		c.unchecked("%s objects, whose CRD is in the cluster and not from a dependency", name)
	case len(versions) > 0:
		c.add(s.weigh(fault(validate.APIs, s.Object, "%s will not be served; the cluster has it as %s", name, log.Some(versions, 5))))
	default:
		if !s.late && !object.BuiltIn(kind.Group) {
			c.missing = append(c.missing, s.GetAPIVersion()+"/"+kind.Kind)
		}
		c.add(f)
	}
	return false
}

func (c *checker) hadKind(kind schema.GroupKind) bool {
	return !c.model.Declared(kind) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(c.Digests)), func(id string) bool { return object.ParseID(id).GroupKind == kind })
}

// schema returns the validator of a custom kind, or nil if its CRD can't be had.
func (c *checker) schema(ctx context.Context, m *model.Model, kind schema.GroupKind) (*validate.Schema, error) {
	crd, err := m.Definition(ctx, kind)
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
	if by := marks[object.InstalledBy]; marks[object.Stack] == c.Input.Stack && by != c.Input.Release.String() && !shipped && !m.Declared(kind) {
		c.add(validate.Fault{Check: validate.Dependencies, Warning: true, Detail: fmt.Sprintf(
			"this chart uses %s, whose CRD release %s of this stack installed, but doesn't depend on it. "+
				"That works today and fails on a new cluster: add it to dependsOn", kind, by)})
	}
	custom, _ := validate.NewSchema(crd) // A CRD with no versions has a fault of its own.
	return custom, nil
}
