package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Forecast is the state that an update will leave, as far as a preview can tell.
type Forecast struct {
	State
	// The parts of State that may turn out otherwise.
	UnknownRevision, UnknownObjects, UnknownNotes, UnknownAddresses bool
	// Incomplete says that the chart may bring CRDs beyond those listed.
	Incomplete bool
	// Snapshot holds the objects, for the previews of dependents. It is nil if the chart was not rendered.
	Snapshot model.Snapshot
	// Drops are the kinds whose CRDs the update deletes.
	Drops []schema.GroupKind
}

// Preview works out and reports what Deploy would do. It writes nothing.
func (t *Task) Preview(ctx context.Context, want *Want) (*Forecast, error) {
	s, unchecked, err := t.look(ctx, want)
	if err != nil {
		return nil, err
	}
	err = t.prepare(ctx, want, s, true)
	s.findings.Warn(ctx)
	if err != nil {
		return nil, err
	}
	if s.adopts || len(s.findings.Adopts) > 0 || t.Settings.TakeOwnership && !s.readable && t.Prior == nil {
		report.Warn(ctx, "%s. If pulumi-kubernetes manages it today, first set retainOnDelete on that resource and run `pulumi up`: "+
			"pulumi-kubernetes uninstalls when its resource leaves the program, whoever owns the release by then.", s.adoption(t.Release))
	}
	if s.draft != nil {
		unchecked = append(unchecked, s.draft.Unchecked...)
	}
	forecast := t.forecast(ctx, want, s)
	if lines := t.changes(ctx, s); len(lines) > 0 {
		report.Info(ctx, "%s", strings.Join(lines, "\n"))
	}
	if len(unchecked) > 0 {
		report.Info(ctx, "not checked:%s", report.Lines(unchecked))
	}
	return forecast, nil
}

// look reads the release's history, or makes one up from the state.
func (t *Task) look(ctx context.Context, want *Want) (s *step, unchecked []string, err error) {
	s = &step{history: t.rememberedHistory(), cluster: t.prior().Cluster}
	if t.Cluster == nil {
		return s, nil, nil
	}
	if !want.Draft.Unnamed {
		history, err := t.history(ctx)
		if s.readable = err == nil; s.readable {
			s.history = history
		} else if !apierrors.IsForbidden(err) {
			return nil, nil, err
		} else {
			unchecked = append(unchecked, fmt.Sprintf("who owns the release, and the old values of fields: "+
				"these credentials can't read Helm's records (%ss in namespace %s)", t.Driver, t.Release.Namespace))
		}
	}
	s.cluster, err = t.identify(ctx, s.history.Marks(), s.readable)
	return s, unchecked, err
}

func (t *Task) rememberedHistory() release.History {
	if t.Prior == nil {
		return nil
	}
	status := t.Prior.Status
	latest := release.Head{Revision: status.Revision, Status: status.Status, Labels: release.Labels{
		release.InputsLabel: t.Prior.Inputs.Digest(), release.OperationLabel: string(t.Prior.Operation),
	}}
	if !t.Prior.Imported && (t.Prior.Unsettled == "" || status.Status == release.Failed) {
		latest.Labels[release.RevisionLabel] = strconv.Itoa(status.Revision)
	}
	if status.Status != release.Deployed && t.Prior.Operation != release.Install {
		return release.History{{Revision: status.Revision - 1, Status: release.Deployed}, latest}
	}
	return release.History{latest}
}

func (s *step) adoption(name object.Release) string {
	switch {
	case s.adopts:
		return "this update adopts the existing release " + name.String()
	case len(s.findings.Adopts) > 0:
		return "this update adopts " + report.Some(s.findings.Adopts, 3)
	}
	return "this update adopts release " + name.String() + " if it exists"
}

func (t *Task) forecast(ctx context.Context, want *Want, s *step) *Forecast {
	if s.draft != nil && s.draft.Record == nil {
		f := &Forecast{State: t.prior(), UnknownObjects: true, UnknownNotes: true, UnknownAddresses: true, Incomplete: true}
		chart := want.Draft.Chart
		f.Status = Status{
			Name: t.Release.Name, Namespace: t.Release.Namespace, Revision: s.revision, Status: release.Deployed,
			Chart: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
		}
		if f.Cluster, f.UnknownRevision = s.cluster, t.Prior != nil; t.Prior == nil {
			f.CRDs, f.APIs = s.draft.Provides()
		}
		return f
	}
	f := &Forecast{State: *t.state(ctx, want, s)}
	if s.draft == nil || s.action == keep {
		f.UnknownAddresses = len(f.LoadBalancers) > 0
		return f
	}
	unsure := s.draft.Unsure()
	if unsure {
		f.CRDs, f.APIs = s.draft.Provides()
	}
	f.Snapshot, f.Incomplete, f.LoadBalancers = s.draft.Snapshot(ctx), want.Draft.Values.Blind, nil
	f.UnknownRevision, f.UnknownObjects = unsure && t.Prior != nil, unsure
	f.UnknownNotes = !s.draft.SteadyNotes(ctx)
	f.UnknownAddresses = unsure || len(apply.LoadBalancers(s.record.Objects)) > 0
	for _, crd := range object.OfKind(objectsOf(s.earlier), object.CRD) {
		if !unsure && !slices.ContainsFunc(f.CRDs, func(kept model.CRD) bool { return kept.Name == crd.GetName() }) && t.applier().WouldDelete(ctx, crd) {
			f.Drops = append(f.Drops, object.DefinedKind(crd))
		}
	}
	if want.CreateNamespace {
		f.Snapshot.Add(t.applier().Home().Stub().Unstructured)
	}
	return f
}

// changes words what the step will do to the cluster.
func (t *Task) changes(ctx context.Context, s *step) []string {
	if s.action == keep {
		return []string{fmt.Sprintf("revision %d stays; no hook runs", s.revision)}
	}
	if s.draft.Record == nil {
		return nil
	}
	d, prior := s.draft, t.prior()
	view := diff.View{Masked: []diff.Fields{d.Masked, prior.Masked}, Unknown: d.Unknown, Clean: report.Secrets(ctx).CleanValue}
	var objects []string
	if good := s.lastGood(); good != nil {
		view.Generated = d.Generated(ctx)
		objects = view.Describe(good.Objects, s.record.Objects)
	} else if s.readable || s.operation == release.Install {
		objects = view.Name(nil, s.record.Objects)
	} else {
		view.Generated = d.Generated(ctx)
		objects = view.Name(prior.Objects, s.record.Objects)
	}
	if objects = append(d.FolderChanges(prior.Folder), objects...); len(objects) == 0 {
		objects = []string{"no object changes"}
	}
	lines := append([]string{fmt.Sprintf("%s %s %s as revision %d:", s.operation, d.Folder.Chart, d.Folder.Version, s.revision)}, objects...)
	for _, when := range []string{"pre-", "post-"} {
		for _, hook := range d.HooksOf(when) {
			lines = append(lines, fmt.Sprintf("%s%s hook: %s", when, s.operation, hook.Key()))
		}
	}
	return lines
}

// Unaffected reports whether the chart still renders and validates as it did, now that its surroundings have changed.
// It compares digests, so it needs no access to Helm's records.
func (t *Task) Unaffected(ctx context.Context, want *Want) bool {
	s := &step{history: t.rememberedHistory(), course: course{revision: t.Prior.Status.Revision, operation: t.Prior.Operation}}
	quiet := report.Muted(ctx)
	d, err := t.draft(quiet, want, s, true)
	if err != nil || !t.matches(quiet, d, nil) {
		return false
	}
	findings, err := d.Check(quiet, t.past(want, s))
	findings.Warn(ctx)
	return err == nil
}
