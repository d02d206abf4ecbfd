package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Unaffected reports whether the chart still renders and passes the checks as it did, now that its dependencies have changed.
// It compares digests, so it needs no access to Helm's records.
func Unaffected(ctx context.Context, s Spec) bool {
	s, err := fetchForPreview(ctx, s)
	if err != nil || s.lacksChart() {
		return false
	}
	quiet := log.Muted(ctx)
	o := fromState(s)
	d, err := renderAgain(quiet, s, o, keepCourse(s.Prior))
	if err != nil || !matchesDigests(quiet, d, *s.Prior) {
		return false
	}
	if d.Record == nil {
		return true
	}
	t := Target{Course: keepCourse(s.Prior), Record: d.Record, Draft: d}
	c, err := planChange(quiet, s, o, t)
	if err != nil {
		return false
	}
	checked, err := checkDraft(quiet, s, o, t, c)
	warnOfFindings(ctx, checked)
	return err == nil
}

// PostRendererChanged reports whether the post-renderer does something else than it did with the same inputs, or now
// fails. It warns if that can't be told.
func PostRendererChanged(ctx context.Context, s Spec) bool {
	s, err := fetchForPreview(ctx, s)
	if err != nil || s.lacksChart() {
		return false
	}
	changed, err := comparePostRenderer(log.Muted(ctx), s)
	if err != nil && ctx.Err() == nil {
		log.Warn(ctx, "not checked: whether the post-renderer's output has changed: %v. "+
			"To apply it whatever it is, change another input, such as `description`.", err)
	}
	return changed
}

func comparePostRenderer(ctx context.Context, s Spec) (changed bool, err error) {
	options, err := renderOptions(ctx, s, fromState(s), keepCourse(s.Prior))
	if err != nil {
		return false, err
	}
	d := draft.ProbePostRenderer(ctx, s.Render, options)
	switch {
	case d == nil:
		return false, errors.New("the chart doesn't render against the cluster as it is seen now")
	case d.Record == nil:
		// The update says how it fails.
		return true, nil
	case s.Prior.PostRendered == nil:
		return compareWithUnknownEdits(ctx, s, d)
	}
	return d.EditsDiffer(ctx, s.Prior.PostRendered), nil
}

// Reasons for an update.
const (
	unfinishedDestroy = "a destroy began and didn't finish"
	unknownRun        = "revision %d was made by a run that this state doesn't know of"
)

// Unfinished gives the reason for an update that a failed destroy or a killed run has left in the records, if any.
// Neither leaves a trace in the state.
func Unfinished(ctx context.Context, s Spec) string {
	history, _ := History(ctx, s) // Credentials that can't read it can't update it either.
	if !holds(s.Prior, history) {
		return ""
	}
	return unfinished(history.Latest(), s.Prior.Status.Revision)
}

// unfinished says what this provider has begun since it stored a state with a given revision, if anything.
func unfinished(latest storage.Head, stored int) string {
	switch {
	case latest.Labels[storage.DestroyLabel] != "", latest.Removing() && !latest.Contested():
		return unfinishedDestroy
	case latest.Ours() && latest.Revision > stored:
		return fmt.Sprintf(unknownRun, latest.Revision)
	}
	return ""
}
