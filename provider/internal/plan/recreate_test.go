package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func upgrading(before, after, live object.Object, frozen bool, policy Policy) Change {
	objects := cluster(app.Stamp(live))
	entry := objects[live.Key()]
	entry.Immutable = frozen
	objects[live.Key()] = entry
	return plan(Request{Operation: Upgrade, InEffect: []Revision{deployed(before)}, Target: attempt(2, after), Live: objects, Policy: policy})
}

func TestOnlyWhatIsListedAndCannotBeUpdatedIsRecreated(t *testing.T) {
	t.Parallel()
	listing := func(kind, name string) Policy { return Policy{Recreate: []object.Selector{{Kind: kind, Name: name}}} }
	sealed := with(config, "immutable: true")
	for name, c := range map[string]struct {
		object object.Object
		// frozen stands for a refusal by the server.
		frozen bool
		policy Policy
		want   string
	}{
		"listed":            {sealed, false, listing("ConfigMap", ""), "recreate config"},
		"not listed":        {sealed, false, listing("ConfigMap", "other"), "update config"},
		"mutable":           {config, false, listing("ConfigMap", ""), "update config"},
		"refused":           {config, true, listing("ConfigMap", "config"), "recreate config"},
		"kept":              {sealed.Keeping(), false, listing("ConfigMap", ""), "update config"},
		"a claim":           {claim, true, listing("PersistentVolumeClaim", ""), "update data"},
		"a Namespace":       {space, true, listing("Namespace", ""), "update space"},
		"a custom resource": {widget, true, listing("Widget", ""), "recreate widget!"},
		"one without data":  {monitor, true, listing("Widget", ""), "recreate monitor"},
	} {
		before := with(c.object, "data: {a: old}")
		assert.Equal(t, c.want, outline(upgrading(before, with(c.object, "data: {a: new}"), before, c.frozen, c.policy).Steps()), name)
	}
}

func TestARecreatedStatefulSetKeepsItsCountAndLosesNothing(t *testing.T) {
	t.Parallel()
	set := func(fields string) object.Object {
		return with(stub("StatefulSet.apps ns/db"), "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, "+fields+"}")
	}
	const one, two = "volumeClaimTemplates: [{metadata: {name: a}}]", "volumeClaimTemplates: [{metadata: {name: a}}, {metadata: {name: b}}]"
	policy := Policy{Recreate: []object.Selector{{Kind: "StatefulSet"}}}
	for after, addsClaims := range map[string]bool{
		one + ", serviceName: renamed": false,
		two:                            true,
		two + ", updateStrategy: {type: OnDelete}": false,
	} {
		steps := upgrading(set(one), set(after), set(one+", replicas: 5"), true, policy).Steps()
		assert.Equal(t, "recreate db", outline(steps), after)
		assert.True(t, steps[0].Orphans, after)
		assert.Equal(t, addsClaims, AddsClaims(steps[0]), after)
		assert.Empty(t, DroppedClaims(steps[0]), after)
		assert.EqualValues(t, 5, object.Field[any](steps[0].Fresh().Object, "spec", "replicas"), after)
	}
	assert.Equal(t, []string{"b"}, DroppedClaims(upgrading(set(two), set(one), set(two), true, policy).Steps()[0]))
}

func TestARecreationThatWasCutShortTakesItsCountFromThePods(t *testing.T) {
	t.Parallel()
	set := func(fields string) object.Object {
		return statefulSet("selector: {matchLabels: {app: db}}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, " + fields)
	}
	pod := func(id, label string) object.Object {
		o := stub("Pod " + id)
		o.SetLabels(map[string]string{"app": label})
		return o
	}
	listed := Policy{Recreate: []object.Selector{{Kind: "StatefulSet"}}}
	third := []object.Object{pod("ns/db-0", "db"), pod("ns/db-2", "db")}
	for name, c := range map[string]struct {
		fields   string
		policy   Policy
		pods     []object.Object
		want     string
		replicas any
	}{
		"scaled by another":   {"", listed, third, "create db", int64(3)},
		"from a later start":  {"ordinals: {start: 1}", listed, third, "create db", int64(2)},
		"scaled by the chart": {"replicas: 2", listed, third, "create db!", int64(2)},
		"not listed":          {"", Policy{}, third, "create db", nil},
		"no pods of its own": {"", listed, []object.Object{
			pod("ns/db-2", "other"), pod("other/db-2", "db"), pod("ns/db-backup-2", "db"), terminating(pod("ns/db-3", "db")),
		}, "create db", nil},
	} {
		steps := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(set(c.fields))}, Target: attempt(2, set(c.fields)), Policy: c.policy, PodsToAdopt: c.pods,
		}).Steps()
		assert.Equal(t, c.want, outline(steps), name)
		assert.Equal(t, c.replicas, object.Field[any](steps[0].Fresh().Object, "spec", "replicas"), name)
	}
}

func TestARollbackRecreatesOnlyWhatHoldsNoEarlierData(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		object object.Object
		// original says that the failed update found the very object that is there now.
		original bool
		want     string
	}{
		"a custom resource that was changed":   {widget, true, "keep widget"},
		"a custom resource that was recreated": {widget, false, "recreate widget!"},
		"a ConfigMap":                          {config, true, "recreate config"},
	} {
		good, failed := with(c.object, "data: {a: old}"), with(c.object, "data: {a: new}")
		found, live := cluster(app.Stamp(good)), cluster(app.Stamp(failed))
		live[good.Key()] = Live{Object: live[good.Key()].Object, Immutable: true}
		if !c.original {
			live[good.Key()].Object.SetUID("another")
		}
		steps := plan(Request{
			Operation: Rollback, Undo: true, Found: found, Live: live, InEffect: []Revision{deployed(good), attempt(2, failed)}, Target: attempt(3, good),
			Policy: Policy{Recreate: []object.Selector{{Kind: good.GetKind()}}},
		}).Steps()
		assert.Equal(t, c.want, outline(steps), name)
	}
}

func TestAnAutoscalersCountOutlastsARecreationThatWasCutShort(t *testing.T) {
	t.Parallel()
	set := statefulSet("replicas: 2, selector: {matchLabels: {app: db}}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}")
	third := stub("Pod ns/db-2")
	third.SetLabels(map[string]string{"app": "db"})
	for target, want := range map[string]string{"db": "create db 3", "another": "create db! 2"} {
		autoscaler := with(stub("HorizontalPodAutoscaler.autoscaling ns/db"), "spec: {scaleTargetRef: {kind: StatefulSet, name: "+target+"}}")
		steps := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(set)}, Target: attempt(2, set), Policy: Policy{Recreate: []object.Selector{{Kind: "StatefulSet"}}},
			PodsToAdopt: []object.Object{third}, Autoscalers: []object.Object{autoscaler},
		}).Steps()
		assert.Equal(t, want, fmt.Sprint(outline(steps), " ", object.Field[any](steps[0].Fresh().Object, "spec", "replicas")))
	}
}
