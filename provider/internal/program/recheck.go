package program

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

const recheckVariable = "HELMCHAIN_RECHECK"

// rechecking is what a run knows of the setting recheck. That is kept from the engine, which would show it as a change
// of the provider and store it.
type rechecking struct {
	// own is the provider's, if this process has checked its config, and ofStack that in the stack's config.
	own     string
	ofStack atomic.Pointer[string]

	tooNew sync.Once
}

// AskRecheck notes a provider's setting. After a refresh, another process than this one serves that provider.
func (r *Run) AskRecheck(provider urn.URN, setting string) {
	r.rechecking.own = setting
	if setting != "" {
		journal.AskRecheck(r.engine, object.Digest(provider), setting)
	}
}

// StartRecheck gives the run the setting in the stack's config, and fails if the one that counts is not valid.
func StartRecheck(run *Run, ofStack string) error {
	run.rechecking.ofStack.Store(&ofStack)
	_, err := recheckOf(run)
	return err
}

// mayRecheck is false for a command that does more than preview.
func (r *Run) mayRecheck() bool { return r.Flags.Previews && !r.report.applying.Load() }

// recheckOf returns the setting that counts.
func recheckOf(run *Run) (input.Recheck, error) {
	if !run.mayRecheck() {
		return input.Recheck{}, nil
	}
	r := &run.rechecking
	ofStack := *cmp.Or(r.ofStack.Load(), new(""))
	setting, err := input.ParseRecheck(cmp.Or(r.own, run.Journal.Recheck(object.Digest(run.Provider.URN)), os.Getenv(recheckVariable), ofStack))
	if err != nil {
		return setting, fmt.Errorf("recheck (%s, or the stack's helmchain:recheck) %w", recheckVariable, err)
	}
	return setting, nil
}

// Attach gives a Release the console for what is found between the engine's calls about it.
func Attach(run *Run, name urn.URN, console Console) { run.resource(name).console = console }

// recheckUnchanged is for a Release about which the engine will make no further call.
func recheckUnchanged(ctx context.Context, run *Run, res *resource) error {
	setting, err := recheckOf(run)
	if !setting.On || !res.progress.unchanged {
		return err
	}
	ctx, end := run.Begin(log.To(ctx, res.console, &redact.Set{}))
	defer end()
	c := NewCall(ctx, run, res.urn, res.checked, res.stored.state)
	s, err := specToPreview(ctx, c)
	if err != nil {
		showRecheck(ctx, c, &review.Recheck{KubeVersion: setting.KubeVersion, Error: log.Clean(ctx, err.Error())})
	} else {
		showRecheck(ctx, c, release.Recheck(ctx, s, setting.KubeVersion))
	}
	return nil
}

func specToPreview(ctx context.Context, c Call) (release.Spec, error) {
	cluster, err := c.connect(ctx, true)
	if err != nil {
		return release.Spec{}, err
	}
	s, err := c.specToRender(ctx, cluster, release.Preview)
	s.Previous = c.in.Previous
	return s, err
}

// recheckChanged is for a Release whose own preview has passed. That has judged only the objects that change, and only
// for the cluster's own version.
func recheckChanged(ctx context.Context, c Call, s release.Spec) error {
	setting, err := recheckOf(c.run)
	isAllJudged := c.prior == nil && setting.KubeVersion == ""
	if !setting.On || isAllJudged {
		return err
	}
	r := release.Recheck(ctx, s, setting.KubeVersion)
	told := c.resource.account
	r.Findings = slices.DeleteFunc(r.Findings, func(f review.Finding) bool {
		return slices.ContainsFunc(told.Findings, func(other review.Finding) bool { return other.String() == f.String() })
	})
	r.NotChecked = slices.DeleteFunc(r.NotChecked, func(text string) bool { return slices.Contains(told.NotChecked, text) })
	showRecheck(ctx, c, r)
	return nil
}

// showRecheck leaves it to concludeRechecks to fail the preview, which Pulumi would end at once.
func showRecheck(ctx context.Context, c Call, r *review.Recheck) {
	if ctx.Err() != nil {
		return
	}
	c.resource.account.Recheck = r
	if model.IsNewerThanLibraries(r.KubeVersion) {
		c.run.rechecking.tooNew.Do(func() {
			c.resource.console.About(Subject{}).Warning(fmt.Sprintf("%s: this provider knows Kubernetes up to %s, and of later versions only the removals "+
				"that were planned by then. For the rest, upgrade helmchain", r.Title(), model.LibraryVersion))
		})
	}
	log.Show(ctx, r.Lines())
	for _, f := range r.Findings {
		if f.Severity == review.Warning {
			log.Warn(ctx, "%s: %s", r.Title(), f)
		}
	}
	if r.Error != "" {
		c.resource.console.Error(r.Failure())
		c.run.Journal.FailRecheck(c.resource.urn.Name())
	}
}

// concludeRechecks ends a resource's turn, and if that was the last, fails the preview for what the rechecks have found.
// The engine doesn't say when the program is over until it is too late to fail, so the stack's state says who is to come.
func concludeRechecks(run *Run, res *resource) error {
	if !run.mayRecheck() {
		return nil
	}
	run.Journal.EndTurn(res.digests()...)
	failed := run.Journal.FailedRechecks(func() (expected []string) {
		for name := range run.Stack().releases {
			if !run.Flags.Spares(name) {
				expected = append(expected, object.Digest(name))
			}
		}
		return expected
	})
	if len(failed) == 0 {
		return nil
	}
	run.fail(res)
	return fmt.Errorf("the recheck is over, and the next deploy of %s would fail: see the errors of each. `pulumi up` doesn't recheck", log.Some(failed, 10))
}
