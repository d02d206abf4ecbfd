package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reportdir"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const reportDirVariable = "HELMCHAIN_REPORT_DIR"

// reporting is this instance's part in the report of a preview.
type reporting struct {
	// ofStack is the folder in the stack's config, which an explicit provider is not configured with.
	ofStack atomic.Pointer[string]
	// applying says that the run is no preview, and refreshing that it may be no more than a refresh.
	applying, refreshing atomic.Bool

	// warnings holds those that are about no one release, as keys.
	warnings sync.Map

	opening sync.Once
	opened  atomic.Bool
	fault   error
}

func (h *provider) reportDir() (_ reportdir.Dir, wanted bool) { return h.reportDirOf(h.config) }

func (h *provider) reportDirOf(config spec.Config) (_ reportdir.Dir, wanted bool) {
	path := cmp.Or(config.ReportDir, os.Getenv(reportDirVariable), *cmp.Or(h.reporting.ofStack.Load(), new("")))
	return reportdir.Dir{Path: path, Run: object.Digest(h.engine, os.Getppid())}, path != ""
}

// openReport clears the folder of earlier runs, on the first call.
func (h *provider) openReport() error {
	dir, wanted := h.reportDir()
	if !wanted {
		return nil
	}
	h.reporting.opening.Do(func() {
		err := dir.Clear()
		if err == nil {
			err = dir.Summarize(func([]review.Release) review.Summary { return review.Summary{Stack: stackOf(h.urn), Unfinished: true} })
		}
		h.reporting.fault = reportFault(err)
		h.reporting.opened.Store(err == nil)
	})
	return h.reporting.fault
}

func reportFault(err error) error {
	if err != nil {
		return fmt.Errorf("writing the report (reportDir or %s): %w", reportDirVariable, err)
	}
	return nil
}

func (h *provider) put(release review.Release, objects []byte) error {
	dir, wanted := h.reportDir()
	if err := h.openReport(); err != nil || !wanted {
		return err
	}
	return reportFault(dir.Put(release, objects))
}

// hear adds the warnings and the failure of a call to a resource's account.
func (n *note) hear(warnings []string, failure string) {
	for _, warning := range warnings {
		if finding := (review.Finding{Severity: review.Warning, Message: warning}); !slices.Contains(n.account.Findings, finding) {
			n.account.Findings = append(n.account.Findings, finding)
		}
	}
	n.account.Error = cmp.Or(n.account.Error, failure)
}

// file puts a resource of the program in the report, as far as the preview has got with it.
func (h *provider) file(urn resource.URN) error {
	n := h.note(urn)
	if _, wanted := h.reportDir(); !wanted {
		n.account = account{}
		return nil
	}
	release := n.account.Release
	release.URN, release.Name = reportedURN(urn), urn.Name()
	if n.inputs != nil {
		release.Release, release.Namespace = n.inputs.Release.Name, n.inputs.Release.Namespace
	}
	if n.previous != nil {
		release.PreviousVersion = n.previous.Status.Version
	}
	switch {
	case release.Action != "":
	case release.Error != "":
		release.Action = review.Unknown
	case !n.called:
		release.Action = review.Skipped
	case n.previous != nil:
		release.Chart, release.Version, release.Revision = n.previous.Status.Chart, n.previous.Status.Version, n.previous.Status.Revision
		fallthrough
	default:
		release.Action = review.Unchanged
	}
	release.Dependencies = dependenciesFor(n.links, cmp.Or(n.next, n.previous, new(emptyState)))
	objects := n.account.Objects
	n.account.Objects, n.filed = nil, true
	return h.put(release, objects)
}

// reportedURN is the one that the program declares.
func reportedURN(release resource.URN) string {
	if chart, inside := chartOf(release); inside {
		return string(chart)
	}
	return string(release)
}

// dependenciesFor lists those that are releases, or define kinds.
func dependenciesFor(links []*dependency.Link, state *release.State) (dependencies []review.Dependency) {
	kinds := map[string]bool{}
	for _, key := range object.Keys(object.Stubs(state.IDs())) {
		kinds[key.GroupKind.String()] = true
	}
	for _, l := range links {
		urn := resource.URN(l.ID)
		if l.Digest == "" && urn.Type().Package().Name() != spec.Package {
			continue
		}
		d := review.Dependency{URN: l.ID, Name: urn.Name(), CRDs: []string{}, Used: []string{}}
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

// fileRefusal is the whole report of a run that ends at the provider's own settings.
func (h *provider) fileRefusal(urn resource.URN, config spec.Config, failure error) error {
	dir, wanted := h.reportDirOf(config)
	if !wanted || failure == nil || !urn.IsValid() {
		return nil
	}
	return reportFault(errors.Join(
		dir.Clear(),
		dir.Put(review.Release{URN: string(urn), Name: urn.Name(), Action: review.Unknown, Error: failure.Error()}, nil),
		dir.Summarize(func(releases []review.Release) review.Summary {
			return review.Summary{Stack: stackOf(urn), Releases: releases}
		}),
	))
}

// fileRemoval puts a release that leaves the stack in the report.
func (h *provider) fileRemoval(ctx context.Context, release review.Release, uninstall plan.Change, masks review.Masks) {
	if _, wanted := h.reportDir(); !wanted {
		return
	}
	release.Action, release.Release, release.Namespace = review.Uninstall, uninstall.Request.Release.Name, uninstall.Request.Release.Namespace
	release.Reasons = []string{"the program doesn't have it, or stopped before it came to it"}
	review.Review{Change: uninstall, Masks: masks}.Describe(&release)
	if err := h.put(release, nil); err != nil {
		log.Warn(ctx, "%v", err)
	}
}

// warnOfStack gives a warning that is about no one release, and so stands in the summary.
func (h *provider) warnOfStack(ctx context.Context, format string, args ...any) {
	warning := log.Clean(ctx, fmt.Sprintf(format, args...))
	h.reporting.warnings.Store(warning, true)
	log.Warn(ctx, "%s", warning)
}

// closeReport writes the summary. idle says that the engine has asked about nothing, as in the preview of a destroy.
func (h *provider) closeReport(idle bool) error {
	dir, wanted := h.reportDir()
	if !wanted || h.reporting.applying.Load() || idle && (len(h.run.Members()) > 0 || h.run.HasReporter() || h.urn == "") {
		return nil
	}
	if idle {
		if err := h.openReport(); err != nil {
			return err
		}
	}
	// Nothing has said whether the run is a preview, for a Release on its own that stays as it is or fails its check.
	for urn, n := range h.notes.all {
		if n.called && !n.constructed && !n.filed && (h.reporting.opened.Load() || !h.reporting.refreshing.Load()) {
			if err := h.file(urn); err != nil {
				return err
			}
		}
	}
	if !h.reporting.opened.Load() {
		return nil
	}
	return reportFault(dir.Summarize(func(releases []review.Release) review.Summary {
		summary, filed := review.Summary{Stack: stackOf(h.urn), Releases: releases}, map[string]bool{}
		for _, release := range releases {
			if urn := resource.URN(release.URN); urn.IsValid() {
				filed[object.Digest(urn)], filed[object.Digest(releaseOf(urn))] = true, true
			}
		}
		for _, member := range h.run.Members() {
			if !filed[member.Resource] {
				summary.Missing = append(summary.Missing, member.Name)
			}
		}
		for warning := range h.reporting.warnings.Range {
			summary.Warnings = append(summary.Warnings, warning.(string))
		}
		slices.Sort(summary.Warnings)
		return summary
	}))
}

type emptyState = release.State
