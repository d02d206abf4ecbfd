package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func selecting(label string) object.Object {
	return statefulSet("selector: {matchLabels: {app: " + label + "}}")
}

func labelled(id, label string) object.Object {
	o := stub(id)
	o.SetLabels(map[string]string{"app": label, revisionHashLabel: "1f"})
	return o
}

func TestAStrayHasTheSetsNameAndLabelsAndNoOwner(t *testing.T) {
	t.Parallel()
	set, pod := selecting("old"), labelled("Pod ns/db-0", "old")
	orphaning := terminating(set)
	orphaning.SetFinalizers([]string{metav1.FinalizerOrphanDependents})
	for name, c := range map[string]struct {
		found object.Object
		live  []object.Object
		want  bool
	}{
		"a pod":                       {pod, nil, true},
		"one that was relabelled":     {labelled("Pod ns/db-1", "new"), nil, true},
		"its history":                 {labelled("ControllerRevision.apps ns/db-1f", "old"), nil, true},
		"one that it is letting go":   {ownedBy(pod, set), objects(orphaning), true},
		"one that it still has":       {ownedBy(pod, set), objects(set), false},
		"one that has another owner":  {ownedBy(pod, job), objects(orphaning), false},
		"a namesake":                  {labelled("Pod ns/db-0", "other"), nil, false},
		"a pod with the same labels":  {labelled("Pod ns/db-backup", "old"), nil, false},
		"another set's history":       {labelled("ControllerRevision.apps ns/db-2-1f", "old"), nil, false},
		"another namespace's pod":     {labelled("Pod far/db-0", "old"), nil, false},
		"another namespace's history": {labelled("ControllerRevision.apps far/db-1f", "old"), nil, false},
	} {
		request := Request{InEffect: []Revision{deployed(set), attempt(2, selecting("new"))}, Live: cluster(c.live...)}
		assert.Equal(t, c.want, request.IsOrphaned(set.Key(), Content{Key: c.found.Key(), Object: c.found}), name)
	}
	assert.Empty(t, Request{InEffect: []Revision{deployed(set)}}.UnfinishedSets(), "a person has let those pods go")
}

func TestAStraySharesTheFateOfItsSet(t *testing.T) {
	t.Parallel()
	set, pod := selecting("old"), labelled("Pod ns/db-0", "new")
	request := func(operation Operation, set object.Object, live ...object.Object) Request {
		return Request{
			Operation: operation, InEffect: []Revision{deployed(set), attempt(2, set)}, Live: cluster(append(live, pod)...),
			Orphaned: map[object.Key][]object.Key{set.Key(): {pod.Key()}},
		}
	}
	for want, r := range map[string]Request{
		"delete db-0":            request(Uninstall, set),
		"delete db, delete db-0": request(Upgrade, set, app.Stamp(set)),
		"":                       request(Uninstall, set.Keeping()),
		"keep db":                request(Uninstall, set, other.Stamp(set)),
	} {
		assert.Equal(t, want, outline(plan(r).Steps()))
	}

	withData := request(Upgrade, set)
	owning(withData.Live, pod, claim)
	assert.ErrorContains(t, plan(withData).Err(), "would delete data")

	removal := With(plan(request(Uninstall, set)).Deletes, Delete)[0]
	assert.Equal(t, Keep, removal.Replan(cluster(ownedBy(pod, set))[pod.Key()]).Action, "someone's new set has adopted it")

	for label, want := range map[string]int{"old": 1, "new": 0} {
		again := request(Upgrade, set)
		again.Target = attempt(3, selecting(label))
		assert.Len(t, plan(again).Writes[0].Orphaned, want, label)
		assert.Empty(t, plan(again).Deletes, label)
	}
}
