package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Basis is what a draft is checked against, besides its model.
type Basis struct {
	// Change is what writing the draft would do.
	Change plan.Change
	// Before is the deployed manifest, if it could be read. Digests has its objects' digests, by ID, in any case.
	Before  []object.Object
	Digests map[string]string
	// Final says that no other resource has its turn before this one, so that what is missing now stays missing.
	Final bool
	// Stored is the likeness of the record that the update makes, if it makes one.
	Stored object.Object
	// Preceding holds the steps of an uninstall that comes first.
	Preceding []plan.Step
	// Found holds the faults that other checks have found.
	Found        []validate.Fault
	Waits        ready.Policy
	SkipChecks   []validate.Check
	ServerDryRun bool
}

type checker struct {
	*Draft
	Basis
	// model has the chart's templated CRDs too.
	model    *model.Model
	timeline *timeline
	chain    *admission.Chain
	before   map[object.Key]object.Object
	access   func() access.Rights
	// alive holds a function for each object that isLive was asked about.
	alive sync.Map
	// webhooks names the configurations of those that will see a write which the server was not asked about.
	webhooks []string
	// missing names the APIs that objects need and nothing provides.
	missing []string

	mu     sync.Mutex
	faults []validate.Fault
}

// Check looks for every reason why writing the draft would fail.
func (d *Draft) Check(ctx context.Context, basis Basis) (findings []validate.Fault, err error) {
	if d.Record == nil {
		return nil, nil
	}
	c := &checker{Draft: d, Basis: basis, model: d.Model(), before: object.Index(basis.Before), faults: basis.Found}
	c.chain = &admission.Chain{Server: validate.ServerOf(c.model.Version), APIs: c.model.APIs}
	c.access = sync.OnceValue(func() access.Rights { return access.Of(slices.Concat(basis.Before, d.Record.All())) })
	size := make(chan error, 1)
	go func() { size <- d.Record.Fit() }()
	folder, err := c.readFolder(ctx)
	if err != nil {
		return nil, err
	}
	d.wholeFolder = folder
	c.timeline = c.newTimeline(c.model.View(ctx), folder)
	c.add(validate.Duplicates(d.Record.Objects, d.at.Operation == plan.Install)...)
	c.add(validate.NodePorts(object.Unique(d.Record.Objects))...)
	c.skippedSchema(ctx)
	c.brokenHooks()
	c.unmatchedPatches()
	c.refusals()
	if err := c.writes(ctx); err != nil {
		return nil, err
	}
	c.namespaces(ctx)
	c.ordering(ctx)
	if err := <-size; err != nil {
		c.add(validate.Fault{Check: validate.Plan, Detail: err.Error()})
	}
	findings = validate.Settle(c.withoutIdleCRDs(ctx, c.findings()), c.SkipChecks)
	_, errs := validate.Word(findings)
	if len(errs) == 0 {
		return findings, context.Cause(ctx)
	}
	err = fmt.Errorf("the chart can't be applied:%s", log.Lines(errs))
	if len(c.missing) > 0 && !slices.Contains(c.SkipChecks, validate.APIs) {
		slices.Sort(c.missing)
		return findings, &MissingAPIs{Failure: err, APIs: slices.Compact(c.missing)}
	}
	return findings, err
}

// withoutIdleCRDs leaves out the warnings about CRDs that are known to have no instances.
func (c *checker) withoutIdleCRDs(ctx context.Context, faults []validate.Fault) []validate.Fault {
	var idle sync.Map
	narrowing := slices.DeleteFunc(slices.Clone(faults), func(f validate.Fault) bool { return !f.Narrows })
	_ = kube.Each(ctx, narrowing, func(_ int, f validate.Fault) error {
		idle.Store(f.Object, live.HasNoInstances(ctx, c.model.Cluster, f.Object))
		return nil
	})
	return slices.DeleteFunc(faults, func(f validate.Fault) bool {
		isIdle, _ := idle.Load(f.Object)
		return f.Narrows && isIdle == true
	})
}

// writes judges each write of the update, and those that it leads to.
func (c *checker) writes(ctx context.Context) error {
	if len(c.Change.Steps()) > 0 {
		// Each write asks for these, one after another.
		_ = kube.Each(ctx, admission.Always(c.in.Release.Namespace), func(_ int, list object.Key) error {
			_, err := c.timeline.view.List(list.GroupKind, list.Namespace)
			return err
		})
	}
	trials, err := c.contents(ctx)
	if err != nil {
		return err
	}
	if err := c.askServer(ctx, trials); err != nil {
		return err
	}
	for _, t := range trials {
		c.add(c.conclude(t, t.Faults)...)
		if !t.answered && (t.hook == nil || t.due) {
			c.noteUnchecked(t.Verdict)
		}
	}
	c.deletions(ctx)
	c.quotas(trials)
	c.references(ctx, trials)
	if slices.Sort(c.webhooks); len(c.webhooks) > 0 {
		c.unchecked("what the admission webhooks of %s make of the chart's objects", strings.Join(slices.Compact(c.webhooks), ", "))
	}
	if unread := c.timeline.view.Unread(); len(unread) > 0 {
		c.unchecked("admission and references, as far as they depend on what could not be read: %s", strings.Join(unread, ", "))
	}
	if opaque := c.timeline.view.Opaque(); len(opaque) > 0 && len(trials) > 0 {
		c.unchecked("the namespaces, policies and quotas that %s may bring", log.Some(opaque, 3))
	}
	return nil
}

func (c *checker) noteUnchecked(verdict admission.Verdict) {
	for _, policy := range verdict.Unchecked {
		c.unchecked("%s", policy)
	}
	for _, key := range verdict.Webhooks {
		c.webhooks = append(c.webhooks, key.Name)
	}
}

func (c *checker) add(faults ...validate.Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, faults...)
}

func fault(check validate.Check, o object.Object, format string, args ...any) validate.Fault {
	return validate.Fault{Check: check, Source: o.Source, Object: o.Key(), Detail: fmt.Sprintf(format, args...)}
}

// readFolder returns the steps that write crds/, planned by the whole of what they change.
func (c *checker) readFolder(ctx context.Context) ([]plan.Step, error) {
	steps := plan.With(c.folder, plan.Create, plan.Update)
	if c.Change.Request.Offline {
		return steps, nil
	}
	found, err := live.Whole(ctx, c.model.Cluster, c.fromFolder(plan.Update))
	if err != nil {
		return nil, err
	}
	for i, step := range steps {
		if step.Action == plan.Update {
			steps[i] = step.Replan(found[step.Key()])
		}
	}
	for _, step := range c.Change.Writes {
		if step.Live.Unread != nil {
			found[step.Key()] = step.Live
		}
	}
	if unread := live.Unread(found); len(unread) > 0 {
		c.unchecked("the owners and immutable fields of %s, which could not be read", log.Some(unread, 4))
	}
	return steps, nil
}
