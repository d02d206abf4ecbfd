package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reportdir"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

const reportDirVariable = "HELMCHAIN_REPORT_DIR"

// report is this instance's part in the report of a preview.
type report struct {
	// run is the same for all instances.
	run      string
	provider urn.URN
	// configured is the folder in the provider's settings, and ofStack that in the stack's config.
	configured string
	ofStack    atomic.Pointer[string]
	// applying says that the run is no preview, and refreshing that it may be no more than a refresh.
	applying, refreshing atomic.Bool

	opening sync.Once
	opened  atomic.Bool
	err     error
}

func (r *report) dir() reportdir.Dir {
	return reportdir.Dir{Path: cmp.Or(r.configured, os.Getenv(reportDirVariable), *cmp.Or(r.ofStack.Load(), new(""))), Run: r.run}
}

func (r *report) isWanted() bool { return r.dir().Path != "" }

// open clears the folder of earlier runs, on the first call.
func (r *report) open() error {
	if !r.isWanted() {
		return nil
	}
	r.opening.Do(func() {
		err := r.dir().Clear()
		if err == nil {
			err = r.dir().Summarize(func([]review.Release) review.Summary {
				return review.Summary{Stack: urn.Stack(r.provider), Unfinished: true}
			})
		}
		r.err = reportFault(err)
		r.opened.Store(err == nil)
	})
	return r.err
}

func (r *report) put(entry review.Release, objects []byte) error {
	if err := r.open(); err != nil {
		return err
	}
	return reportFault(r.dir().Put(entry, objects))
}

// Subject is what a warning is about. It is zero for the whole run.
type Subject = reportdir.Subject

// SubjectOf names a resource as the report does, which knows a Chart's Release by the Chart.
func SubjectOf(name urn.URN) Subject {
	if !name.IsValid() {
		return Subject{}
	}
	return Subject{URN: string(urn.Declared(name)), Name: name.Name()}
}

// Warned puts in a preview's report a warning that goes to the terminal.
func (r *Run) Warned(about Subject, warning string) error {
	if !r.report.isWanted() || r.report.applying.Load() {
		return nil
	}
	return reportFault(r.report.dir().Warn(about, warning))
}

// ReportTo gives the folders in the provider's settings and the stack's config to an instance that may never be configured.
func (r *Run) ReportTo(configured, ofStack string) {
	r.report.configured = configured
	r.report.ofStack.Store(&ofStack)
}

func reportFault(err error) error {
	if err != nil {
		return fmt.Errorf("writing the report (reportDir or %s): %w", reportDirVariable, err)
	}
	return nil
}

// FileBadConfig writes the whole report of a run that ends at a provider's own settings.
func FileBadConfig(run *Run, provider urn.URN, failures props.Failures) error {
	dir := run.report.dir()
	if dir.Path == "" || len(failures) == 0 || !provider.IsValid() {
		return nil
	}
	// The reasons may quote secret settings.
	var names []string
	for _, failure := range failures {
		names = append(names, failure.Property)
	}
	refusal := "the provider's settings are not valid: " + strings.Join(names, ", ")
	return reportFault(errors.Join(
		dir.Clear(),
		dir.Put(review.Release{URN: string(provider), Name: provider.Name(), Action: review.Unknown, Error: refusal}, nil),
		dir.Summarize(func(releases []review.Release) review.Summary {
			return review.Summary{Stack: urn.Stack(provider), Releases: releases}
		}),
	))
}

// closeReport writes the summary. idle says that the engine has asked about nothing, as in the preview of a destroy.
func closeReport(run *Run, idle bool) error {
	r := &run.report
	if !r.isWanted() || r.applying.Load() {
		return nil
	}
	if idle {
		hasCharts := len(run.Journal.Members()) > 0 || run.Journal.HasReporter()
		if hasCharts || r.provider == "" {
			return nil
		}
		if err := r.open(); err != nil {
			return err
		}
	}
	if !r.opened.Load() && r.refreshing.Load() {
		return nil
	}
	// Nothing has said whether the run is a preview, for a Release on its own that stays as it is or fails its check.
	for _, res := range run.resources.All {
		if res.progress.asked && !res.chart.Declared && !res.account.filed {
			if err := file(run, res); err != nil {
				return err
			}
		}
	}
	if !r.opened.Load() {
		return nil
	}
	return reportFault(r.dir().Summarize(func(releases []review.Release) review.Summary { return r.summary(releases, run.Journal.Members()) }))
}

func (r *report) summary(releases []review.Release, members []journal.Member) review.Summary {
	summary := review.Summary{Stack: urn.Stack(r.provider), Releases: releases}
	filed := map[string]bool{}
	for _, entry := range releases {
		if name := urn.URN(entry.URN); name.IsValid() {
			filed[object.Digest(name)] = true
			filed[object.Digest(urn.ReleaseOf(name))] = true
		}
	}
	for _, member := range members {
		if !filed[member.Resource] {
			summary.Missing = append(summary.Missing, member.Name)
		}
	}
	return summary
}
