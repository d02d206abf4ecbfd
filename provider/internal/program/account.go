package program

import (
	"cmp"
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// account is what a preview has to say of a resource.
type account struct {
	review.Release
	// objects is masked YAML.
	objects []byte
	// filed says that the report has it.
	filed bool
}

// fail keeps the first failure.
func (a *account) fail(failure string) { a.Error = cmp.Or(a.Error, failure) }

// Conclude adds a call's failure to a resource's report, and returns the failure with its remedy.
// last says that it is a preview's last call about the resource.
func Conclude(ctx context.Context, run *Run, name urn.URN, last bool, err error) error {
	res, failure := run.resource(name), ""
	res.progress.asked = true
	if err = run.consent.withRemedy(ctx, err); err != nil {
		failure = log.Clean(ctx, err.Error())
	}
	res.account.fail(failure)
	// The engine may end the run at a failure.
	hasFailed := res.chart.Preview && res.account.Error != ""
	if last || hasFailed {
		err = cmp.Or(err, file(run, res))
	}
	// A Chart's turn goes on until Finish.
	if endsTurn := !res.chart.Declared && (last || res.progress.unchanged); err == nil && endsTurn {
		return concludeRechecks(run, res)
	}
	return err
}

// file puts a resource of the program in the report, as far as the preview has got with it.
func file(run *Run, res *resource) error {
	if !run.report.isWanted() {
		res.account = account{}
		return nil
	}
	objects := res.account.objects
	res.account.objects = nil
	res.account.filed = true
	return run.report.put(entryFor(res), objects)
}

func entryFor(res *resource) review.Release {
	entry, before := res.account.Release, res.stored.state
	entry.URN = string(urn.Declared(res.urn))
	entry.Name = res.urn.Name()
	if res.checked != nil {
		entry.Release = res.checked.Release.Name
		entry.Namespace = res.checked.Release.Namespace
	}
	if before != nil {
		entry.PreviousVersion = before.Status.Version
	}
	switch {
	case entry.Action != "":
	case entry.Error != "":
		entry.Action = review.Unknown
	case !res.progress.asked:
		entry.Action = review.Skipped
	case before != nil:
		entry.Chart = before.Status.Chart
		entry.Version = before.Status.Version
		entry.Commits = release.CommitsOf(before.Commits, before.Commits)
		entry.Revision = before.Status.Revision
		fallthrough
	default:
		entry.Action = review.Unchanged
	}
	entry.Dependencies = dependenciesFor(res.chart.Dependencies, cmp.Or(res.outcome.state, before, &release.State{}))
	return entry
}

// dependenciesFor lists those that are releases, or define kinds.
func dependenciesFor(links []*dependency.Link, state *release.State) (dependencies []review.Dependency) {
	kinds := map[string]bool{}
	for _, key := range object.Keys(object.Stubs(state.IDs())) {
		kinds[key.GroupKind.String()] = true
	}
	for _, l := range links {
		name := urn.URN(l.ID)
		if l.Digest == "" && name.Type().Package().Name() != spec.Package {
			continue
		}
		d := review.Dependency{URN: l.ID, Name: name.Name(), CRDs: []string{}, Used: []string{}}
		for _, kind := range l.Kinds {
			if !l.Secret {
				d.CRDs = append(d.CRDs, kind.Kind)
			}
			if !l.Secret && kinds[kind.String()] {
				d.Used = append(d.Used, kind.Kind)
			}
		}
		dependencies = append(dependencies, d)
	}
	return dependencies
}

// fileRemoval puts a release that leaves the stack in the report.
func fileRemoval(run *Run, r removal) error {
	if !run.report.isWanted() {
		return nil
	}
	entry := r.release
	entry.Action = review.Uninstall
	entry.Release = r.uninstall.Request.Release.Name
	entry.Namespace = r.uninstall.Request.Release.Namespace
	entry.Reasons = []string{"the program doesn't have it, or stopped before it came to it"}
	review.Review{Change: r.uninstall, Masks: r.masks}.Describe(&entry)
	return run.report.put(entry, nil)
}
