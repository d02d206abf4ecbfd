package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
)

// Basis is what a draft is checked against, besides its model.
type Basis struct {
	// Change is what writing the draft would do.
	Change change.Change
	// Before is the deployed manifest, if it could be read. Digests has its objects' digests, by ID, in any case.
	Before  []object.Object
	Digests map[string]string
	// Final says that no other resource has its turn before this one, so that what is missing now stays missing.
	Final bool
}

type checker struct {
	*Draft
	Basis
	// model has the chart's templated CRDs too.
	model *model.Model
	// updates holds the steps that change a live object, which they have seen whole.
	updates map[object.Key]change.Step

	mu       sync.Mutex
	faults   []validate.Fault
	warnings []string
	hint     bool
}

// Check looks for every reason why writing the draft would fail.
func (d *Draft) Check(ctx context.Context, basis Basis) (warnings []string, err error) {
	if d.Record == nil {
		return nil, nil
	}
	c := &checker{Draft: d, Basis: basis, model: d.model()}
	size := make(chan error, 1)
	go func() { size <- d.Record.Fit() }()
	if err := c.gatherUpdates(ctx); err != nil {
		return nil, err
	}
	c.add(validate.Duplicates(d.Record.Objects, d.at.Operation == change.Install)...)
	c.brokenHooks()
	c.unmatchedPatches()
	c.refusals()
	if err := c.contents(ctx); err != nil {
		return nil, err
	}
	c.namespaces(ctx)
	c.ordering(ctx)
	if err := <-size; err != nil {
		c.add(validate.Fault{Detail: err.Error()})
	}
	return c.verdict()
}

func (c *checker) add(faults ...validate.Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, faults...)
}

func fault(o object.Object, format string, args ...any) validate.Fault {
	return validate.Fault{Source: o.Source, Object: o.Key(), Detail: fmt.Sprintf(format, args...)}
}

// gatherUpdates finds the live objects that the draft would change.
func (c *checker) gatherUpdates(ctx context.Context) error {
	c.updates = map[object.Key]change.Step{}
	if c.Change.Request.Offline {
		return nil
	}
	found, err := live.Whole(ctx, c.model.Cluster, c.fromFolder(change.Update))
	if err != nil {
		return err
	}
	steps := slices.Clone(c.Change.Writes)
	for _, step := range change.With(c.folder, change.Update) {
		steps = append(steps, step.Replan(found[step.Key()]))
	}
	for _, step := range steps {
		if step.Live.Unread != nil {
			found[step.Key()] = step.Live
		} else if step.Action == change.Update && step.Live.Whole() != nil {
			c.updates[step.Key()] = step
		}
	}
	if unread := live.Unread(found); len(unread) > 0 {
		c.unchecked("the owners and immutable fields of %s, which could not be read", report.Some(unread, 4))
	}
	return nil
}

// brokenHooks reports the hooks that are no objects. As in Helm, that matters only once their event comes.
func (c *checker) brokenHooks() {
	for _, hook := range c.Record.BrokenHooks() {
		due := slices.ContainsFunc(hook.Events, func(event string) bool { return c.in.Policy.Runs(event, c.at.Operation) })
		if !due && (object.Hook{Events: hook.Events}).IsTest() {
			continue
		}
		c.add(validate.Fault{Warning: !due, Detail: fmt.Sprintf("%v, so that %s hook can't run", hook.Fault, strings.Join(hook.Events, ","))})
	}
}

// unmatchedPatches reports the patches that found no object, unless the update may yet render one.
func (c *checker) unmatchedPatches() {
	if c.Unknown[diff.Everything] != nil {
		return
	}
	for _, name := range c.Record.Unmatched {
		f := validate.Fault{Source: name, Detail: "it matches no rendered object or hook: correct its target, or remove it"}
		if len(c.Folder.Objects) > 0 {
			f.Detail += " (crds/ is not rendered, and so never patched)"
		}
		if c.HasUnknowns() || len(c.lookups.Unanswered())+len(c.model.Incomplete()) > 0 && c.at.Preview {
			f.Warning = true
			f.Detail += " (unless that depends on what this preview doesn't know)"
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
		c.add(validate.Fault{Detail: err.Error()})
	}
	if !c.at.Preview {
		return
	}
	own := object.Index(slices.Concat(c.Record.Objects, c.Folder.Objects, object.HookObjects(c.hooksOf("pre-"))))
	for _, stage := range stages {
		for _, key := range stage.Needs {
			if own[key].Unstructured != nil || c.model.Will(ctx, key) {
				continue
			}
			if c.model.Offline() {
				c.unchecked("whether %s exists, which a %s annotation names", key, order.DependsOn)
			} else if head, err := c.model.Cluster.Head(ctx, key, ""); head == nil && err == nil {
				c.warnings = append(c.warnings, fmt.Sprintf("%s, which a %s annotation names, is in neither the chart, a dependency nor the cluster. "+
					"Unless skipAwait is set, the update waits half of its timeout for it, and then goes on", key, order.DependsOn))
			}
		}
	}
}

func (c *checker) refusals() {
	if c.Unknown[diff.Everything] != nil || c.in.UnknownName {
		return
	}
	for _, step := range change.With(c.Change.Steps(), change.Refuse) {
		c.add(fault(step.Declared, "%s", step.Reason))
	}
}

// namespaces finds those that objects need and nothing is known to create.
func (c *checker) namespaces(ctx context.Context) {
	if !c.at.Preview || c.model.Offline() || c.HasUnknowns() {
		return
	}
	needed := map[string]bool{c.in.Release.Namespace: true}
	for _, o := range c.Record.Objects {
		needed[o.GetNamespace()] = true
	}
	delete(needed, "")
	for _, namespace := range object.OfKind(c.Record.All(), object.Namespace) {
		delete(needed, namespace.GetName())
	}
	if c.in.Policy.CreateNamespace {
		delete(needed, c.in.Release.Namespace)
	}
	names := slices.Sorted(maps.Keys(needed))
	_ = kube.Each(ctx, names, func(_ int, name string) error {
		key := object.Key{GroupKind: object.Namespace, Name: name}
		if live, err := c.model.Cluster.Head(ctx, key, "v1"); live == nil && err == nil && !c.model.Will(ctx, key) {
			c.add(validate.Fault{Warning: !c.Final, Detail: fmt.Sprintf(
				"namespace %s doesn't exist: the update fails unless another resource creates it first, or createNamespace is set", name)})
		}
		return nil
	})
}

// quotedValue matches the value at the start of a fault's detail.
var quotedValue = regexp.MustCompile(`^([a-z ]+ )("[^"]*"|-?\d[\d.e+]*)`)

func (c *checker) verdict() (warnings []string, err error) {
	var errs []string
	for _, f := range c.faults {
		if c.Unknown.Whole(f.Object) || f.Path != "" && c.Unknown.HasLike(f.Object, f.Path) {
			continue
		}
		if f.Path != "" && c.Masked.HasLike(f.Object, f.Path) {
			f.Detail = quotedValue.ReplaceAllString(f.Detail, "${1}"+redact.Mask)
		}
		// A template that picks a stand-in apart tends to get nothing, whichever one it is.
		if f.Missing && !f.Warning && c.HasUnknowns() {
			f.Warning, f.Detail = true, f.Detail+" (unless it comes from an unknown input)"
		}
		if f.Warning {
			warnings = append(warnings, f.String())
		} else {
			errs = append(errs, f.String())
		}
	}
	slices.Sort(warnings)
	warnings = append(warnings, c.warnings...)
	slices.Sort(errs)
	if errs = slices.Compact(errs); len(errs) == 0 {
		return warnings, nil
	}
	text := fmt.Sprintf("the chart can't be applied:%s", report.Lines(errs))
	if c.hint {
		text += "\n" + Hint
	}
	return warnings, errors.New(text)
}
