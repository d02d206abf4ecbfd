package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Run looks for every reason why carrying out the release's change would fail. The error words the findings that are
// errors, and the result has them too.
//
// A repair and an uninstall have no report of their own for findings, so their warnings are logged and their result is empty.
func Run(ctx context.Context, r Release) (Result, error) {
	if r.Draft != nil && r.Draft.Record == nil {
		// The draft says that the whole chart is not checked.
		return Result{}, nil
	}
	p, err := prepare(ctx, r)
	if err != nil {
		return Result{}, err
	}
	var all Report
	for _, c := range append(slices.Clip(All), planCheck) {
		report, err := c.report(ctx, p)
		if err != nil {
			return Result{}, err
		}
		all.add(report.Findings...)
		all.NotChecked = append(all.NotChecked, report.NotChecked...)
		all.MissingAPIs = append(all.MissingAPIs, report.MissingAPIs...)
	}
	if r.Draft == nil {
		return Result{}, concludeUnrendered(ctx, r, all)
	}
	return conclude(ctx, p, all)
}

func concludeUnrendered(ctx context.Context, r Release, all Report) error {
	warnings, errs := validate.Word(validate.Settle(all.Findings, r.SkipChecks))
	for _, warning := range warnings {
		log.Warn(ctx, "%s", warning)
	}
	if len(errs) > 0 {
		return fmt.Errorf("nothing was changed in release %s:%s", r.Change.Request.Release, log.Lines(errs))
	}
	return nil
}

func conclude(ctx context.Context, p *Prepared, all Report) (Result, error) {
	findings := withoutIdleCRDs(ctx, p.Model.Cluster, withoutUnknowns(p.Draft, all.Findings))
	for i, f := range findings {
		findings[i] = masked(p.Draft.Masked, f)
	}
	result := Result{Findings: promoted(p, validate.Settle(findings, p.SkipChecks)), folder: p.Folder, schemas: p.Server.Schemas}
	for _, line := range slices.Concat(all.NotChecked, unknownToAll(p)) {
		if !slices.Contains(result.NotChecked, line) {
			result.NotChecked = append(result.NotChecked, line)
		}
	}
	_, errs := validate.Word(result.Findings)
	if len(errs) == 0 {
		return result, context.Cause(ctx)
	}
	err := fmt.Errorf("the chart can't be applied:%s%s", log.Lines(errs), p.Strict.Remedy(result.Findings))
	if len(all.MissingAPIs) > 0 {
		return result, &draft.MissingAPIs{Failure: err, APIs: slices.Compact(slices.Sorted(slices.Values(all.MissingAPIs)))}
	}
	return result, err
}

// promoted makes errors of the warnings of strict checks. One that an unknown input may cure is left to the update.
func promoted(p *Prepared, findings []validate.Fault) []validate.Fault {
	for i, f := range findings {
		if mayBeCured := f.Conditional && p.Draft.HasUnknowns(); !mayBeCured {
			findings[i] = p.Strict.Promote(f)
		}
	}
	return findings
}

// unknownToAll names what the timeline could not show to any check. It is complete once they have all run.
func unknownToAll(p *Prepared) []string {
	var r Report
	if unread := p.Timeline.View.Unread(); len(unread) > 0 {
		r.notChecked("admission and references, as far as they depend on what could not be read: %s", strings.Join(unread, ", "))
	}
	if unknown := p.Timeline.View.UnknownObjects(); len(unknown) > 0 && len(p.Server.Writes) > 0 {
		r.notChecked("the namespaces, policies and quotas that %s may bring", log.Some(unknown, 3))
	}
	return r.NotChecked
}

// Result is what the checks have found out.
type Result struct {
	// Findings holds the errors and the warnings, sorted.
	Findings []validate.Fault
	// NotChecked lists what the checks had to take on trust, beyond the draft's own list.
	NotChecked []string

	// folder has the writes of crds/ with their whole live objects, and schemas those of the manifest's custom kinds.
	folder  []plan.Step
	schemas map[schema.GroupKind]*validate.Schema
}

// FolderSteps returns steps for crds/ with the whole live objects that the checks have read.
func (r Result) FolderSteps(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if at := slices.IndexFunc(r.folder, func(whole plan.Step) bool { return whole.Key() == step.Key() }); at >= 0 {
			steps[i] = r.folder[at]
		}
	}
	return steps
}

// AsStored returns an object as the API server will store it, as far as the checks have found its schema.
func (r Result) AsStored(o object.Object) object.Object {
	if custom := r.schemas[o.Kind()]; custom != nil {
		return custom.Defaulted(o)
	}
	return validate.Normalized(o)
}
