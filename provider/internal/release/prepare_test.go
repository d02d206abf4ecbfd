package release_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

type (
	fixture = releasetest.Fixture
	values  = releasetest.Values
)

var (
	red       = values{"colour": "red"}
	blue      = values{"colour": "blue"}
	withClaim = values{"colour": "red", "claim": true}
)

func install(t *testing.T, f *fixture, v values) *release.State {
	t.Helper()
	state, err := deploy.Update(f.Context, f.Spec(nil, v))
	require.NoError(t, err)
	return state
}

func steps(c plan.Change) (texts []string) {
	for _, step := range plan.With(c.Steps(), plan.Create, plan.Update, plan.Delete) {
		texts = append(texts, fmt.Sprint(step.Action, " ", step.Key().Name))
	}
	return texts
}

func paint(f *fixture, colour string) {
	settings := f.Get(releasetest.ConfigMap("settings"))
	settings.Object["data"] = map[string]any{"colour": colour}
	f.Put(object.Object{Unstructured: settings})
}

func TestEveryModePreparesTheSameChangeAndWritesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		installed, asked values
		meddle           func(*fixture)
		course           release.Course
		steps            []string
		failure          string
	}{
		"an install": {asked: red, course: release.Course{Action: release.Revise, Revision: 1, Operation: plan.Install}, steps: []string{"create settings"}},
		"an upgrade": {
			installed: values{"colour": "red", "extra": true}, asked: blue,
			course: release.Course{Action: release.Revise, Revision: 2, Operation: plan.Upgrade}, steps: []string{"update settings", "delete extra"},
		},
		"nothing to do": {installed: red, asked: red, course: release.Course{Action: release.Keep, Revision: 1, Operation: plan.Install}},
		"a repair": {
			installed: red, asked: red, meddle: func(f *fixture) { f.Remove(releasetest.ConfigMap("settings")) },
			course: release.Course{Action: release.Keep, Revision: 1, Operation: plan.Install}, steps: []string{"create settings"},
		},
		"a template that fails":  {asked: values{"broken": true}, failure: "the chart is broken"},
		"a check that fails":     {asked: values{"invalid": true}, failure: "Not_A_Name"},
		"data that nobody named": {installed: withClaim, asked: red, failure: "PersistentVolumeClaim shop/data"},
		"someone else's release": {
			installed: red, asked: red, failure: "belongs to another Pulumi stack",
			meddle: func(f *fixture) {
				f.Relabel(1, storage.Labels{storage.InstanceLabel: "theirs", storage.OwnerLabel: "theirs", storage.StackLabel: "theirs"})
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := releasetest.New(t)
			var prior *release.State
			if c.installed != nil {
				prior = install(t, f, c.installed)
			}
			if c.meddle != nil {
				c.meddle(f)
			}
			written := f.Writes()
			for _, mode := range []release.Mode{release.Apply, release.Preview, release.Preflight} {
				s := f.Spec(prior, c.asked)
				s.Mode = mode
				p, err := release.Prepare(f.Context, s)
				require.NotNil(t, p)
				assert.Equal(t, mode == release.Preview && c.failure == "", p.Forecast != nil, "only a preview that passes has a forecast")
				if c.failure != "" {
					assert.ErrorContains(t, err, c.failure, mode)
					continue
				}
				require.NoError(t, err, mode)
				assert.Equal(t, c.course, p.Course, mode)
				assert.Equal(t, c.steps, steps(p.Change), mode)
				assert.Equal(t, c.course.Action != release.Keep, p.Draft != nil, "a revision that is kept is not rendered")
			}
			assert.Equal(t, written, f.Writes())
		})
	}
}

func TestAPreviewThatCannotReadTheRecordsGoesByTheState(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	prior := install(t, f, red)
	f.ForbidRecords()
	s := f.Spec(prior, blue)
	s.Previous = func() release.Previous { return release.Previous{Source: s.Source, Render: s.Render} }
	_, err := release.Prepare(f.Context, s)
	require.ErrorContains(t, err, "reading the records", "an update can't do without them")

	s.Mode = release.Preview
	for _, s := range []release.Spec{s, releasetest.Offline(s)} {
		p, err := release.Prepare(f.Context, s)
		require.NoError(t, err)
		assert.Equal(t, review.Upgrade, p.Review.Action)
		assert.Equal(t, 2, p.Review.Revision)
		assert.Contains(t, strings.Join(p.Review.Diff, "\n"), `"red" => "blue"`, "the old side is rendered again")
		assert.Equal(t, s.Cluster.Client != nil, strings.Contains(strings.Join(p.Review.NotChecked, "\n"), "who owns the release"))
	}
}

func TestTheStoredFilesAreReadOnlyWhereTheRecordsAreNoHelp(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(install(t, f, red), blue)
	s.Mode = release.Preview
	reads := 0
	s.Previous = func() release.Previous {
		reads++
		return release.Previous{Source: s.Source, Render: s.Render}
	}
	_, err := release.Refresh(f.Context, s)
	require.NoError(t, err)
	_, err = release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.Zero(t, reads)

	_, err = release.Prepare(f.Context, releasetest.Offline(s))
	require.NoError(t, err)
	assert.Equal(t, 1, reads)
}

func TestAFailedPreviewHasItsStepsOnlyForAReport(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	for _, forReport := range []bool{false, true} {
		s := releasetest.Offline(f.Spec(nil, values{"invalid": true}))
		s.ForReport = forReport
		p, err := release.Prepare(f.Context, s)
		require.Error(t, err)
		assert.Equal(t, "app", p.Review.Chart)
		assert.Equal(t, forReport, len(p.Review.Steps) > 0)
		assert.Equal(t, forReport, len(p.Review.Findings) > 0)
		assert.Equal(t, forReport, bytes.Contains(p.Objects, []byte("name: settings")))
	}
}

func TestAChartThatIsNotKnownYetIsNoFailure(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := releasetest.Offline(f.Spec(install(t, f, red), red))
	s.Source.Unknown = true
	p, err := release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.True(t, p.UnknownChart)
	assert.False(t, release.Unaffected(f.Context, s))
	rendering, err := release.ForPolicies(f.Context, s, nil)
	require.NoError(t, err)
	assert.Equal(t, release.Rendering{UnknownObjects: true}, rendering)
}

func TestOnlyShowPrintsAPreview(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(install(t, f, withClaim), red)
	s.Mode = release.Preview
	s.Policy.Consent.All = true
	before := f.Said()
	p, err := release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.Equal(t, before, f.Said())

	shown := p.Review
	shown.Reasons = []string{"the test says so"}
	p.Show(f.Context, shown, nil)
	assert.Contains(t, f.Said(), "updating because: the test says so")
	assert.Contains(t, f.Said(), "this update deletes PersistentVolumeClaim shop/data")
}

func TestAForecastSaysWhatMayTurnOutOtherwise(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	prior := install(t, f, red)
	type unknowns struct{ revision, objects, notes, apis bool }
	for name, c := range map[string]struct {
		prior    *release.State
		values   draft.Values
		revision int
		want     unknowns
	}{
		"all is known":           {prior, draft.Values{Layers: []values{blue}}, 2, unknowns{}},
		"a value, in an install": {nil, draft.Values{Layers: []values{{"colour": draft.Unknown{}}}}, 1, unknowns{objects: true, notes: true}},
		"a value, in an upgrade": {prior, draft.Values{Layers: []values{{"colour": draft.Unknown{}}}}, 2, unknowns{true, true, true, false}},
		"a whole file":           {prior, draft.Values{UnknownLayer: true}, 2, unknowns{true, true, true, true}},
	} {
		s := releasetest.Offline(f.Spec(c.prior, blue))
		s.Render.Values = c.values
		p, err := release.Prepare(f.Context, s)
		require.NoError(t, err, name)
		got := p.Forecast
		assert.Equal(t, c.want, unknowns{got.UnknownRevision, got.UnknownObjects, got.UnknownNotes, got.UnknownAPIs}, name)
		assert.Equal(t, c.revision, got.Status.Revision, name)
	}
}

func TestANewAPIMakesARevisionOnlyIfTheChartRendersDifferentlyWithIt(t *testing.T) {
	t.Parallel()
	for _, sensitive := range []bool{false, true} {
		f := releasetest.New(t)
		v := values{"sensitive": sensitive}
		s := releasetest.Offline(f.Spec(install(t, f, v), v))
		s.Dependencies.Offline.APIVersions = []string{"example.com/v1"}
		assert.Equal(t, !sensitive, release.Unaffected(f.Context, s))
		for _, decides := range []bool{false, true} {
			s.RenderDecides = decides
			p, err := release.Prepare(f.Context, s)
			require.NoError(t, err)
			assert.Equal(t, sensitive && decides, p.Action == release.Revise)
		}
	}
}

func TestRecordsUnderTheOtherDriverAreTakenUp(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(install(t, f, red), red)
	s.Driver = "configmap"
	p, err := release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.Equal(t, release.Keep, p.Action)
	assert.Equal(t, "secret", p.StateAfter(f.Context).Driver)
}

func TestRecordsThatAnotherToolKeepsElsewhereAreFoundAndAdopted(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	install(t, f, red)
	record := f.Get(f.RecordKey(1))
	f.Remove(f.RecordKey(1))
	record.SetNamespace("flux")
	record.SetLabels(map[string]string{"name": "app", "owner": "helm", "status": storage.Deployed, "version": "1"})
	f.Put(object.Object{Unstructured: record})

	s := f.Spec(nil, blue)
	_, err := release.Prepare(f.Context, s)
	require.ErrorContains(t, err, "was made by another tool")
	s.Policy.TakeOwnership = true
	p, err := release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.True(t, p.Adopts)
	assert.Equal(t, release.Course{Action: release.Revise, Revision: 2, Operation: plan.Upgrade}, p.Course)
	assert.Contains(t, f.Said(), "are in namespace flux")

	s.Release.Namespace = "flux"
	_, err = release.Prepare(f.Context, s)
	assert.ErrorContains(t, err, "only its records are in flux")
}

func TestAnUninstallIsRefusedOnlyWhenItIsApplied(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(install(t, f, withClaim), nil)
	s.Goal = release.Uninstall
	_, err := release.Prepare(f.Context, s)
	require.ErrorContains(t, err, "PersistentVolumeClaim shop/data")

	s.Mode = release.Preview
	byRecords, err := release.FromRecords(f.Context, f.Records(), f.History())
	require.NoError(t, err)
	for name, s := range map[string]release.Spec{"live": s, "offline": releasetest.Offline(s), "with no state": byRecords} {
		p, err := release.Prepare(f.Context, s)
		require.NoError(t, err, name)
		assert.ErrorContains(t, p.Change.Err(), "PersistentVolumeClaim shop/data", name)
	}

	f.Relabel(1, storage.Labels{storage.InstanceLabel: "theirs"})
	p, err := release.Prepare(f.Context, s)
	require.NoError(t, err)
	assert.True(t, p.NotOurs)
	assert.Empty(t, p.Change.Steps())
}

func TestARefreshSaysWhatHasHappenedSince(t *testing.T) {
	t.Parallel()
	relabel := func(changes storage.Labels) func(*fixture) { return func(f *fixture) { f.Relabel(1, changes) } }
	settings := releasetest.ConfigMap("settings")
	for name, c := range map[string]struct {
		meddle           func(*fixture)
		gone             bool
		unsettled, drift string
	}{
		"nothing":            {meddle: func(*fixture) {}},
		"a deleted object":   {meddle: func(f *fixture) { f.Remove(settings) }, drift: "ConfigMap shop/settings was deleted"},
		"deleted records":    {meddle: func(f *fixture) { f.Remove(f.RecordKey(1)) }, unsettled: "its records are gone"},
		"an uninstall":       {meddle: func(f *fixture) { f.Remove(f.RecordKey(1)); f.Remove(settings) }, gone: true},
		"a new owner":        {meddle: relabel(storage.Labels{storage.InstanceLabel: "theirs", storage.OwnerLabel: "theirs"}), gone: true},
		"half a replacement": {meddle: relabel(storage.Labels{storage.InstanceLabel: "next"}), unsettled: "a replacement of this resource didn't finish"},
		"half a destroy":     {meddle: relabel(storage.Labels{storage.RemovingLabel: "1"}), unsettled: "a destroy began and didn't finish"},
		"another tool": {
			meddle: relabel(storage.Labels{storage.RevisionLabel: ""}), unsettled: "revision 1 was made by another tool, as by `helm upgrade` or `helm rollback`",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := releasetest.New(t)
			prior := install(t, f, red)
			c.meddle(f)
			state, err := release.Refresh(f.Context, f.Spec(prior, nil))
			require.NoError(t, err)
			require.Equal(t, c.gone, state == nil)
			if state != nil {
				assert.Equal(t, c.unsettled, state.Unsettled)
				assert.Equal(t, c.drift, strings.Join(state.Drift, "\n"))
			}
		})
	}
}

func TestAnImportTakesTheClusterAsItsBaseline(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	_, _, err := release.Import(f.Context, f.Spec(nil, nil))
	require.ErrorContains(t, err, "does not exist")

	install(t, f, red)
	paint(f, "green")
	state, given, err := release.Import(f.Context, f.Spec(nil, nil))
	require.NoError(t, err)
	assert.Equal(t, red, given)
	assert.True(t, state.Imported)
	assert.Equal(t, map[string][]string{"ConfigMap shop/settings": {"data.colour"}}, state.Dropped)
}

func TestAPostRenderersChangeIsSeenWithOrWithoutItsStoredEdits(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	painting := func(prior *release.State, colour string) release.Spec {
		s := f.Spec(prior, red)
		s.Render.PostRenderer = &render.PostRenderer{Command: "sed", Args: []string{"s/red/" + colour + "/"}}
		return s
	}
	today, err := deploy.Update(f.Context, painting(nil, "green"))
	require.NoError(t, err)
	require.NotNil(t, today.PostRendered)
	earlier := *today
	earlier.PostRendered = nil
	for name, prior := range map[string]*release.State{"today's state": today, "an earlier version's": &earlier} {
		assert.False(t, release.PostRendererChanged(f.Context, painting(prior, "green")), name)
		assert.True(t, release.PostRendererChanged(f.Context, painting(prior, "blue")), name)
	}
	assert.NotContains(t, f.Said(), "not checked")
	assert.False(t, release.PostRendererChanged(f.Context, releasetest.Offline(painting(&earlier, "blue"))))
	assert.Contains(t, f.Said(), "the release's record is needed")
}
