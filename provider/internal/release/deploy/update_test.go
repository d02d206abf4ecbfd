package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

type (
	fixture = releasetest.Fixture
	values  = releasetest.Values
)

var (
	red = values{"colour": "red"}
	// After refuseExtra, failing fails once the settings are written.
	failing = values{"colour": "blue", "extra": true}
	refused = apierrors.NewBadRequest("the test says so")
)

func refuseExtra(f *fixture) { f.Fail("create Service shop/extra", 1, refused) }

func update(t *testing.T, f *fixture, s release.Spec) *release.State {
	t.Helper()
	state, err := Update(f.Context, s)
	require.NoError(t, err)
	return state
}

func statuses(f *fixture) (texts []string) {
	for _, head := range f.History() {
		texts = append(texts, fmt.Sprint(head.Revision, " ", head.Status))
	}
	return texts
}

func colour(f *fixture) string {
	settings := f.Get(releasetest.ConfigMap("settings"))
	if settings == nil {
		return ""
	}
	return object.Field[string](settings.Object, "data", "colour")
}

// writesOf returns what an action writes, apart from the lock.
func writesOf(f *fixture, action func()) []string {
	before := len(f.Writes())
	action()
	return slices.DeleteFunc(f.Writes()[before:], func(write string) bool { return strings.Contains(write, "Lease") })
}

func TestARecordIsWrittenBeforeItsObjectsAndMarkedAfterThem(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	var state *release.State
	const record = " Secret shop/sh.helm.release.v1.app.v"
	for _, c := range []struct {
		name   string
		values values
		want   []string
	}{
		{"an install", red, []string{"create" + record + "1", "create ConfigMap shop/settings", "update" + record + "1"}},
		{"the same inputs", red, []string{"patch" + record + "1"}},
		{"an upgrade", values{"colour": "blue"}, []string{"create" + record + "2", "patch ConfigMap shop/settings", "update" + record + "2", "update" + record + "1"}},
	} {
		assert.Equal(t, c.want, writesOf(f, func() { state = update(t, f, f.Spec(state, c.values)) }), c.name)
	}
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, statuses(f))
}

func TestAChartThatFailsItsChecksLeavesNothing(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	state, err := Update(f.Context, f.Spec(nil, values{"invalid": true}))
	require.ErrorContains(t, err, "Not_A_Name")
	assert.Nil(t, state)
	assert.Empty(t, f.Writes())
}

func TestAFailureIsRecordedAndUndoneIfTheChartIsAtomic(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		installed, adopted, atomic bool
		says                       string
		statuses                   []string
		colour, unsettled          string
	}{
		"an install":        {statuses: []string{"1 failed"}, colour: "blue", unsettled: attemptFailed},
		"an upgrade":        {installed: true, statuses: []string{"1 deployed", "2 failed"}, colour: "blue", unsettled: attemptFailed},
		"an atomic install": {atomic: true, says: "so it was uninstalled"},
		"an atomic install that adopts": {
			atomic: true, adopted: true, says: "because it was adopted", statuses: []string{"1 failed"}, colour: "blue", unsettled: attemptFailed,
		},
		"an atomic upgrade": {
			installed: true, atomic: true, says: "rolled back to revision 1", statuses: []string{"1 superseded", "2 failed", "3 deployed"},
			colour: "red", unsettled: "the last attempt failed and was rolled back",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := releasetest.New(t)
			s := f.Spec(nil, failing)
			s.Policy.Atomic = c.atomic
			if c.installed {
				s.Prior = update(t, f, f.Spec(nil, red))
			}
			if c.adopted {
				f.Put(releasetest.ConfigMap("settings").Stub())
				s.Policy.TakeOwnership = true
			}
			refuseExtra(f)
			state, err := Update(f.Context, s)
			require.ErrorContains(t, err, "the test says so")
			assert.ErrorContains(t, err, c.says)
			assert.Equal(t, c.statuses, statuses(f))
			assert.Equal(t, c.colour, colour(f))
			require.Equal(t, c.unsettled == "", state == nil)
			if state != nil {
				assert.Equal(t, c.unsettled, state.Unsettled)
				assert.Contains(t, string(state.Inputs.Values), c.colour)
				assert.Equal(t, f.History().Latest().Status, state.Status.Status)
			}
		})
	}
}

func TestTheSameInputsFinishAFailedRevision(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	refuseExtra(f)
	state, err := Update(f.Context, f.Spec(nil, failing))
	require.Error(t, err)
	state = update(t, f, f.Spec(state, failing))
	assert.Equal(t, []string{"1 deployed"}, statuses(f))
	assert.Empty(t, state.Unsettled)
	assert.Contains(t, f.Said(), "resuming the install of revision 1, which was left failed")
}

func TestARevisionThatIsDeployedIsNotUndoneWhenTidyingFails(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(update(t, f, f.Spec(nil, red)), values{"colour": "blue"})
	s.Policy.Atomic = true
	f.Fail("update "+f.RecordKey(1).String(), 1, refused)
	state, err := Update(f.Context, s)
	require.Error(t, err)
	assert.Equal(t, attemptFailed, state.Unsettled)
	assert.Equal(t, []string{"1 deployed", "2 deployed"}, statuses(f))

	s.Prior = state
	update(t, f, s)
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, statuses(f))
}

func TestAReleaseThatChangesHandsBeforeTheLockIsPreparedAgain(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	prior := update(t, f, f.Spec(nil, red))
	onLock(f, func() { f.Relabel(1, storage.Labels{storage.InstanceLabel: "theirs", storage.OwnerLabel: "theirs"}) })
	_, err := Update(f.Context, f.Spec(prior, values{"colour": "blue"}))
	require.ErrorContains(t, err, "already exists")
	assert.Equal(t, "red", colour(f))
}

// onLock has someone else act just as the lock is taken.
func onLock(f *fixture, act func()) {
	f.Intercept(func(r clustertest.Request) error {
		if r.Verb == "create" && r.Key.Kind == "Lease" {
			act()
		}
		return nil
	})
}

func TestADeadlineThatHasPassedIsNamed(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(nil, red)
	s.Began = time.Now().Add(-time.Hour)
	s.Deadline = time.Minute
	_, err := Update(f.Context, s)
	require.ErrorContains(t, err, "customTimeouts of 1m0s ran out")
	assert.Empty(t, f.Writes())
}

func TestMaxHistoryCountsTheDeployedRevision(t *testing.T) {
	t.Parallel()
	history := storage.History{{Revision: 1}, {Revision: 2}, {Revision: 3}, {Revision: 4}}
	for maxHistory, deleted := range map[int]int{0: 0, 1: 3, 3: 1, 4: 0, 9: 0} {
		excess, kept := trim(history, 4, maxHistory)
		assert.Len(t, excess, deleted, maxHistory)
		assert.Equal(t, history[deleted:3], kept, maxHistory)
	}
}

func TestLabelsHoldWhatThePreviewOfADestroyNeeds(t *testing.T) {
	t.Parallel()
	adoptedBefore := storage.History{{Labels: storage.Labels{storage.AdoptedLabel: "true"}}}
	for name, c := range map[string]struct {
		prepared    release.Prepared
		secretNames bool
		label, want string
	}{
		"plain names":         {label: storage.NamesLabel, want: storage.PlainNames},
		"secret names":        {secretNames: true, label: storage.NamesLabel},
		"protectData is off":  {prepared: release.Prepared{Spec: release.Spec{Owner: release.Owner{ProtectData: new(false)}}}, label: storage.ProtectDataLabel, want: "false"},
		"protectData is gone": {label: storage.ProtectDataLabel},
		"an adoption":         {prepared: release.Prepared{Observed: release.Observed{Adopts: true}}, label: storage.AdoptedLabel, want: "true"},
		"an earlier adoption": {prepared: release.Prepared{Observed: release.Observed{History: adoptedBefore}}, label: storage.AdoptedLabel, want: "true"},
	} {
		labels := storage.Labels{c.label: "stale"}
		labels.Apply(ownerLabels(&c.prepared, c.secretNames))
		assert.Equal(t, c.want, labels[c.label], name)
	}
	assert.NotContains(t, ownerLabels(&release.Prepared{}, false), storage.AdoptedLabel)
}

func TestAnUpdateSaltsTheLabelsOfTheFirstVersion(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	s := f.Spec(update(t, f, f.Spec(nil, red)), red)
	f.Relabel(1, storage.Labels{storage.InputsLabel: s.Inputs.Digest(), "helmchain/twin": "digest"})
	update(t, f, s)
	assert.Equal(t, []string{"1 deployed"}, statuses(f))
	labels := f.History().Latest().Labels
	assert.True(t, labels.HasInputs(s.Inputs.Digest()))
	assert.NotContains(t, labels[storage.InputsLabel], s.Inputs.Digest())
	assert.NotContains(t, labels, "helmchain/twin")
}
