package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// brokenHooks reports the hooks that are no objects. As in Helm, that matters only once their event comes.
func (c *checker) brokenHooks() {
	for _, hook := range c.Record.BrokenHooks() {
		due := slices.ContainsFunc(hook.Events, func(event string) bool { return c.Input.Policy.Runs(event, c.Options.Operation) })
		if !due && (object.Hook{Events: hook.Events}).IsTest() {
			continue
		}
		c.add(validate.Fault{Check: validate.Validation, Warning: !due, Detail: fmt.Sprintf("%v, so that %s hook can't run", hook.Fault, strings.Join(hook.Events, ","))})
	}
}

// unmatchedPatches reports the patches that found no object, unless the update may yet render one.
func (c *checker) unmatchedPatches() {
	if c.Unknown[diff.Everything] != nil {
		return
	}
	for _, name := range c.Record.Unmatched {
		f := validate.Fault{Check: validate.Patches, Source: name, Detail: "it matches no rendered object or hook: correct its target, or remove it"}
		if len(c.Folder.Objects) > 0 {
			f.Detail += " (crds/ is not rendered, and so never patched)"
		}
		if c.HasUnknowns() || len(c.UnknownLookups)+len(c.model.UnknownAPIs()) > 0 && c.Preview {
			f = f.Unless("that depends on what this preview doesn't know")
		}
		c.add(f)
	}
}

// ordering finds depends-on annotations that can't be followed.
func (c *checker) ordering(ctx context.Context) {
	if c.HasUnknowns() {
		return
	}
	stages, err := order.Install(c.Record.Objects, c.Folder.Objects)
	if err != nil {
		c.add(validate.Fault{Check: validate.Plan, Detail: err.Error()})
	}
	if !c.Preview {
		return
	}
	own := object.Index(slices.Concat(c.Record.Objects, c.Folder.Objects, object.HookObjects(c.Hooks("pre-"))))
	for _, stage := range stages {
		for _, key := range stage.Needs {
			if own[key].Unstructured != nil || c.model.Will(ctx, key) {
				continue
			}
			if c.model.Offline() {
				c.unchecked("whether %s exists, which a %s annotation names", key, order.DependsOn)
			} else if head, err := c.model.Cluster.Head(ctx, key, ""); head == nil && err == nil {
				c.add(validate.Fault{Check: validate.References, Warning: true, Detail: fmt.Sprintf(
					"%s, which a %s annotation names, is in neither the chart, a dependency nor the cluster. "+
						"Unless skipAwait is set, the update waits half of its timeout for it, and then goes on", key, order.DependsOn)})
			}
		}
	}
}

func (c *checker) refusals() {
	if c.Unknown[diff.Everything] != nil || c.Input.UnknownName {
		return
	}
	for _, step := range plan.With(c.Change.Steps(), plan.Refuse) {
		c.add(fault(validate.Plan, step.Declared, "%s", step.Reason))
	}
	for _, s := range c.timeline.subjects {
		// The update says so at the hook's turn.
		if s.due && s.step.Action == plan.Keep && s.step.Warn && c.Preview {
			c.add(fault(validate.Plan, s.Object, "this hook is not written").Harmless(s.step.Reason))
		}
	}
}

// namespaces finds those that objects need and nothing is known to create.
func (c *checker) namespaces(ctx context.Context) {
	if !c.Preview || c.model.Offline() || c.HasUnknowns() {
		return
	}
	needed := map[string]bool{c.Input.Release.Namespace: true}
	for _, o := range c.Record.Objects {
		needed[o.GetNamespace()] = true
	}
	delete(needed, "")
	for _, namespace := range object.OfKind(c.Record.All(), object.Namespace) {
		delete(needed, namespace.GetName())
	}
	if c.Input.Policy.CreateNamespace {
		delete(needed, c.Input.Release.Namespace)
	}
	names := slices.Sorted(maps.Keys(needed))
	_ = kube.Each(ctx, names, func(_ int, name string) error {
		key := object.Key{GroupKind: object.Namespace, Name: name}
		if !c.isLive(ctx, key) && !c.model.Will(ctx, key) {
			c.add(validate.Fault{Check: validate.References, Warning: !c.Final, Detail: fmt.Sprintf(
				"namespace %s doesn't exist: the update fails unless another resource creates it first, or createNamespace is set", name)})
		}
		return nil
	})
}
