package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func record(t *testing.T, revision int, objects ...string) *storage.Record {
	t.Helper()
	r, err := storage.NewRecord(object.Release{Namespace: "shop", Name: "app"}, revision, &render.Result{Manifest: &engine.Manifest{}})
	require.NoError(t, err)
	for _, text := range objects {
		r.Objects = append(r.Objects, clustertest.Object(text))
	}
	return r
}

func TestWhichRevisionsAPlanStartsFrom(t *testing.T) {
	t.Parallel()
	prior := &State{Objects: map[string]string{"ConfigMap shop/a": ""}, Hooks: map[string]string{"Job.batch shop/b": ""}}
	readable := Observed{Readable: true, History: history("deployed old install", "failed now upgrade")}
	earlier := []*storage.Record{record(t, 1)}
	for name, c := range map[string]struct {
		prior    *State
		observed Observed
		action   Action
		earlier  []*storage.Record
		want     []string
	}{
		"a first install":   {nil, Observed{Readable: true}, Revise, nil, nil},
		"an upgrade":        {prior, readable, Revise, earlier, []string{"record 1"}},
		"a retry":           {prior, readable, Resume, earlier, []string{"record 1", "record 2"}},
		"unreadable":        {prior, Observed{}, Revise, nil, []string{"state 1 with 1 hooks"}},
		"records have gone": {prior, Observed{Readable: true}, Revise, nil, []string{"state 0 with 0 hooks"}},
	} {
		target := Target{Course: Course{c.action, 2, plan.Upgrade}, Record: record(t, 2), Earlier: c.earlier}
		var got []string
		for _, revision := range deployRequest(Spec{Prior: c.prior}, c.observed, target).InEffect {
			if revision.NamesOnly {
				got = append(got, fmt.Sprintf("state %d with %d hooks", revision.Number, len(revision.Hooks)))
			} else {
				got = append(got, fmt.Sprint("record ", revision.Number))
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestARepairPutsBackEditsOnlyOnceTheUserHasBeenToldOfSomething(t *testing.T) {
	t.Parallel()
	deployed := Status{Revision: 1, Status: storage.Deployed}
	for name, c := range map[string]struct {
		prior   *State
		history storage.History
		spares  bool
	}{
		"no refresh":       {&State{Status: deployed}, history("deployed now install"), true},
		"drift":            {&State{Status: deployed, Drift: []string{"edited"}}, history("deployed now install"), false},
		"a failed attempt": {&State{Status: deployed, Unsettled: "failed"}, history("deployed now install"), false},
		"a killed run":     {&State{Status: deployed}, history("superseded old install", "deployed now upgrade"), false},
		"no state":         {nil, history("deployed now install"), false},
	} {
		request, err := repairRequest(t.Context(), Spec{Prior: c.prior}, Observed{History: c.history}, Target{Record: record(t, 1)})
		require.NoError(t, err)
		assert.Equal(t, c.spares, request.SparesEdits, name)
	}
}

func TestWhatEachCourseDoesToTheRecords(t *testing.T) {
	t.Parallel()
	two := history("superseded old install", "deployed now upgrade")
	takesNamespace := plan.Change{DeleteNamespace: []plan.Step{{Action: plan.Delete}}}
	for name, c := range map[string]struct {
		spec    Spec
		history storage.History
		action  Action
		change  plan.Change
		want    string
	}{
		"a repair":                {history: two, action: Keep},
		"a retry":                 {history: two, action: Resume, want: "update"},
		"room in the history":     {spec: Spec{Settings: Settings{MaxHistory: 3}}, history: two, want: "create update"},
		"a full history":          {spec: Spec{Settings: Settings{MaxHistory: 2}}, history: two, want: "create update delete"},
		"an uninstall":            {spec: Spec{Goal: Uninstall}, history: two, want: "delete"},
		"with their namespace":    {spec: Spec{Goal: Uninstall}, history: two, change: takesNamespace},
		"when they have all gone": {spec: Spec{Goal: Uninstall}},
	} {
		assert.Equal(t, c.want, strings.Join(recordVerbs(c.spec, c.history, c.action, c.change), " "), name)
	}
}

func TestARevisionThatTheStateDoesNotDescribeMayHoldSecrets(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		history storage.History
		target  int
		want    bool
	}{
		"as stored":            {history("deployed old install"), 2, false},
		"a killed upgrade":     {history("deployed old install", "pending-upgrade new upgrade"), 3, true},
		"which is now resumed": {history("deployed old install", "pending-upgrade new upgrade"), 2, false},
		"never ours":           {history("deployed"), 2, false},
	} {
		assert.Equal(t, c.want, hasUnknownSecrets(c.history, c.target, State{Inputs: inputs("old")}), name)
	}
}
