package deploy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func uninstall(f *fixture, prior *release.State) error {
	s := f.Spec(prior, nil)
	s.Goal = release.Uninstall
	p, err := release.Prepare(f.Context, s)
	if err != nil {
		return err
	}
	return Uninstall(f.Context, p)
}

func TestAnUninstallRemovesOnlyWhatIsStillItsOwn(t *testing.T) {
	t.Parallel()
	giveAway := func(f *fixture) { f.Relabel(1, storage.Labels{storage.InstanceLabel: "theirs"}) }
	for name, c := range map[string]struct {
		meddle func(*fixture)
		stays  bool
	}{
		"its own":                      {meddle: func(*fixture) {}},
		"its records are gone":         {meddle: func(f *fixture) { f.Remove(f.RecordKey(1)) }},
		"touched just before the lock": {meddle: func(f *fixture) { onLock(f, func() { f.Relabel(1, storage.Labels{"team": "shop"}) }) }},
		"someone else's":               {meddle: giveAway, stays: true},
		"taken just before the lock":   {meddle: func(f *fixture) { onLock(f, func() { giveAway(f) }) }, stays: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := releasetest.New(t)
			prior := update(t, f, f.Spec(nil, red))
			c.meddle(f)
			require.NoError(t, uninstall(f, prior))
			assert.Equal(t, c.stays, colour(f) == "red")
			assert.Equal(t, c.stays, len(f.History()) > 0)
			assert.Equal(t, c.stays, strings.Contains(f.Said(), "no longer owns"))
		})
	}
}

func TestAFailedUninstallKeepsItsRecordAndGoesOnWithoutItsFinishedHooks(t *testing.T) {
	t.Parallel()
	const hook = "create ConfigMap shop/backup"
	f := releasetest.New(t)
	prior := update(t, f, f.Spec(nil, values{"backup": true}))
	f.Fail("delete ConfigMap shop/settings", 1, refused)
	assert.Contains(t, writesOf(f, func() { require.ErrorContains(t, uninstall(f, prior), "the test says so") }), hook)
	assert.Equal(t, []string{"1 uninstalling"}, statuses(f))
	assert.Equal(t, "a destroy began and didn't finish", release.Unfinished(f.Context, f.Spec(prior, nil)))

	assert.NotContains(t, writesOf(f, func() { require.NoError(t, uninstall(f, prior)) }), hook)
	assert.Empty(t, f.History())
}

func TestOnlyANewDestroyWithHooksStartsTheirCountAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		attempt    string
		hooks, ran int
	}{
		"a new destroy":    {"new", 1, 0},
		"the same destroy": {"old", 1, 1},
		"no hooks":         {"new", 0, 1},
	} {
		change := plan.Change{Request: plan.Request{Progress: plan.Progress{Attempt: c.attempt}}}
		change.Pre.Steps = make([]plan.HookStep, c.hooks)
		labels := storage.Ran("pre-delete", 1)
		labels[storage.DestroyLabel] = "old"
		labels.Apply(destroyLabels(change, storage.Head{Labels: labels}))
		assert.Equal(t, c.ran, labels.Ran("pre-delete"), name)
	}
}
