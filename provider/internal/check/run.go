package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/rbac"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

type checker struct {
	*draft.Draft
	Release
	schemas    map[schema.GroupKind]*validate.Schema
	notChecked []string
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

// Run looks for every reason why carrying out the release's change would fail. The error words the findings that are
// errors, and the result is filled in as far as the checks got.
//
// A repair and an uninstall have no report of their own for findings, so their warnings are logged and their result is empty.
func Run(ctx context.Context, r Release) (Result, error) {
	if r.Draft == nil {
		return Result{}, requireRights(ctx, r)
	}
	d := r.Draft
	if d.Record == nil {
		return Result{}, nil
	}
	r.Model = d.Model()
	c := &checker{Draft: d, Release: r, model: r.Model, before: object.Index(r.Before), schemas: map[schema.GroupKind]*validate.Schema{}}
	var err error
	if c.faults, c.notChecked, err = checkRights(ctx, r); err != nil {
		return Result{}, err
	}
	c.chain = &admission.Chain{Server: validate.ServerOf(c.model.Version), APIs: c.model.APIs}
	c.access = sync.OnceValue(func() access.Rights { return access.Of(slices.Concat(r.Before, d.Record.All())) })
	folder, err := c.readFolder(ctx)
	if err != nil {
		return Result{NotChecked: c.notChecked}, err
	}
	findings, err := c.run(ctx, folder)
	return Result{Findings: findings, NotChecked: c.notChecked, folder: folder, schemas: c.schemas}, err
}

func checkRights(ctx context.Context, r Release) (faults []validate.Fault, notChecked []string, err error) {
	if r.Change.Request.Offline || len(r.Change.Steps())+len(r.RecordVerbs) == 0 {
		return nil, nil, nil
	}
	server, err := ask.Of(r.Model.Cluster)
	if err != nil {
		return nil, nil, err
	}
	faults, notChecked = rbac.Check(ctx, server, rbac.Request{Change: r.Change, Model: r.Model, Records: r.Records, RecordVerbs: r.RecordVerbs, Preview: r.Preview && !r.Final})
	return faults, notChecked, nil
}

func requireRights(ctx context.Context, r Release) error {
	faults, _, err := checkRights(ctx, r)
	warnings, errs := validate.Word(validate.Settle(faults, r.SkipChecks))
	for _, warning := range warnings {
		log.Warn(ctx, "%s", warning)
	}
	if len(errs) > 0 {
		return errors.New("nothing was changed in release " + r.Change.Request.Release.String() + ":" + log.Lines(errs))
	}
	return err
}

func (c *checker) unchecked(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.notChecked, text) {
		c.notChecked = append(c.notChecked, text)
	}
}

func (c *checker) run(ctx context.Context, folder []plan.Step) (findings []validate.Fault, err error) {
	c.timeline = c.newTimeline(c.model.View(ctx), folder)
	c.add(validate.Duplicates(c.Record.Objects, c.Options.Operation == plan.Install)...)
	c.add(validate.NodePorts(object.Unique(c.Record.Objects))...)
	if text := c.SchemaViolation(ctx); text != "" {
		c.add(validate.Fault{Check: validate.ValuesSchema, Detail: text})
	}
	c.brokenHooks()
	c.unmatchedPatches()
	c.refusals()
	if err := c.writes(ctx); err != nil {
		return nil, err
	}
	c.namespaces(ctx)
	c.ordering(ctx)
	if err := c.Record.Fit(); err != nil {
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
		return findings, &draft.MissingAPIs{Failure: err, APIs: slices.Compact(c.missing)}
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
		_ = kube.Each(ctx, admission.Always(c.Input.Release.Namespace), func(_ int, list object.Key) error {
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
	if opaque := c.timeline.view.UnknownObjects(); len(opaque) > 0 && len(trials) > 0 {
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
	steps := plan.With(c.FolderSteps, plan.Create, plan.Update)
	if c.Change.Request.Offline {
		return steps, nil
	}
	var updated []object.Object
	for _, step := range plan.With(steps, plan.Update) {
		updated = append(updated, step.Declared)
	}
	found, err := live.Whole(ctx, c.model.Cluster, updated)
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
