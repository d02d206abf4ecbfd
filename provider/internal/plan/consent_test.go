package plan

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func unnamed(c Change) (permissions []Permission) {
	if loss, refused := errors.AsType[*LossError](c.Err()); refused {
		for _, key := range loss.Unnamed() {
			permissions = append(permissions, PermissionFor(key))
		}
	}
	return permissions
}

func TestAPermissionCoversWhatItNamesAndNothingElse(t *testing.T) {
	t.Parallel()
	volume := stub("PersistentVolume disk")
	for permission, want := range map[Permission][2]bool{
		"ns/PersistentVolumeClaim/data": {true, false},
		"*/*/*":                         {true, false},
		"ns/*/d*":                       {true, false},
		"PersistentVolume/disk":         {false, true},
		"*/*":                           {false, true},
		"ns/PersistentVolumeClaim/dat":  {},
		"ns/PersistentVolumeClaim/dat?": {},
		"ns/PersistentVolumeClaim/[d":   {},
		"other/*/data":                  {},
		"PersistentVolumeClaim/data":    {},
		"*/PersistentVolume/disk":       {},
	} {
		assert.NoError(t, permission.Validate())
		assert.Equal(t, want, [2]bool{permission.covers(claim.Key()), permission.covers(volume.Key())}, permission)
	}
}

func TestDataGoesOnlyWithConsent(t *testing.T) {
	t.Parallel()
	const named = "ns/PersistentVolumeClaim/data"
	for name, c := range map[string]struct {
		protect    *bool
		allow      []Permission
		destroying bool
		goes       bool
	}{
		"by default":                   {nil, nil, false, false},
		"named":                        {nil, []Permission{"ns/Secret/*", named}, false, true},
		"another is named":             {nil, []Permission{"ns/Secret/*"}, false, false},
		"a destroy":                    {nil, nil, true, true},
		"a throwaway":                  {new(false), nil, false, true},
		"protected":                    {new(true), nil, false, false},
		"protected, and named":         {new(true), []Permission{named}, false, true},
		"a destroy, protected":         {new(true), nil, true, false},
		"with a permission left in it": {new(true), []Permission{named}, true, false},
	} {
		for _, operation := range []Operation{Upgrade, Uninstall} {
			change := plan(Request{
				Operation: operation, InEffect: []Revision{deployed(claim, config)}, Live: cluster(app.Stamp(claim), app.Stamp(config)),
				Policy: Policy{Consent: ConsentOf(c.protect, c.allow, c.destroying)},
			})
			assert.Equal(t, c.goes, change.Err() == nil, name)
			step := change.Losses()[0]
			assert.Equal(t, c.goes, step.Replan(step.Live).Action == Delete, "%s: even a caller that forgets the error", name)
		}
	}
}

func TestAWriteThatHasComeToLoseDataIsRefusedAtItsTurn(t *testing.T) {
	t.Parallel()
	set := func(replicas string) object.Object {
		return app.Stamp(statefulSet("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, replicas: " + replicas))
	}
	step := plan(Request{Operation: Upgrade, InEffect: []Revision{deployed(set("1"))}, Target: attempt(2, set("2")), Live: cluster(set("1"))}).Writes[0]
	assert.Equal(t, Update, step.Replan(Live{Object: set("2").Unstructured}).Action)
	assert.Equal(t, Refuse, step.Replan(Live{Object: set("3").Unstructured}).Action)
}

func TestAnUndoingSparesDataThatIsOlderThanTheAttempt(t *testing.T) {
	t.Parallel()
	at := func(o object.Object, second int64) object.Object {
		o = object.Object{Unstructured: o.DeepCopy()}
		o.SetCreationTimestamp(metav1.NewTime(time.Unix(second, 0)))
		return o
	}
	for made, want := range map[int64]string{9: "keep widget", 10: "delete widget!"} {
		change := plan(Request{
			Operation: Rollback, Undo: true, InEffect: []Revision{deployed(), attempt(2, widget)}, Target: attempt(3),
			Live: owning(cluster(at(app.Stamp(widget), 10)), widget, at(claim, made)),
		})
		assert.Equal(t, want, outline(change.Steps()))
		assert.NoError(t, change.Err())
	}

	set := func(replicas string) object.Object {
		return app.Stamp(statefulSet("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, replicas: " + replicas))
	}
	for found, want := range map[string]string{"1": "update db!", "2": "keep db"} {
		change := plan(Request{
			Operation: Rollback, Undo: true, InEffect: []Revision{deployed(set("1")), attempt(2, set("3"))}, Target: attempt(3, set("1")),
			Live: cluster(set("3")), Found: cluster(set(found)),
		})
		assert.Equal(t, want, outline(change.Steps()))
		request := change.Request
		maps.Copy(request.Found, cluster(stub("PersistentVolumeClaim ns/data-db-2")))
		assert.Equal(t, "keep db", outline(Make(request).Steps()), "that claim was restored for the new pod")
	}
}
