package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// ownedBy refers to owners by the UIDs that cluster gives them.
func ownedBy(o object.Object, owners ...object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	var references []metav1.OwnerReference
	for _, owner := range owners {
		references = append(references, metav1.OwnerReference{Kind: owner.GetKind(), Name: owner.GetName(), UID: types.UID(owner.Key().ID()), Controller: new(true)})
	}
	o.SetOwnerReferences(references)
	return o
}

func TestWhatStaysLosesTheOwnersThatMayTakeItAlong(t *testing.T) {
	t.Parallel()
	ours, live := app.Stamp(monitor), app.Stamp(config)
	for name, c := range map[string]struct {
		had, wants, live []object.Object
		want             string
	}{
		"adopted from what is dropped":   {objects(monitor), objects(config), objects(ours, ownedBy(config, monitor)), "config-monitor"},
		"adopted earlier":                {objects(monitor, config), objects(config), objects(ours, ownedBy(live, monitor)), "config-monitor"},
		"its other owner stays":          {objects(monitor), objects(config), objects(ours, account, ownedBy(config, account, monitor)), "config-monitor"},
		"through what the owner made":    {objects(monitor), objects(config), objects(ours, ownedBy(job, monitor), ownedBy(config, job)), "config-job"},
		"through what stays":             {objects(monitor), objects(config, job), objects(ours, ownedBy(job, monitor), ownedBy(config, job)), "job-monitor"},
		"dropped, and marked keep":       {objects(monitor, config), nil, objects(ours, ownedBy(live.Keeping(), monitor)), "config-monitor"},
		"dropped too":                    {objects(monitor, config), nil, objects(ours, ownedBy(live, monitor)), ""},
		"the owner stays in the chart":   {objects(monitor), objects(monitor, config), objects(ours, ownedBy(config, monitor)), ""},
		"the owner is kept":              {objects(monitor), objects(config), objects(ours.Keeping(), ownedBy(config, monitor)), ""},
		"the owner is nobody's":          {nil, objects(config), objects(monitor, ownedBy(config, monitor)), ""},
		"the owner is another release's": {nil, objects(config), objects(other.Stamp(monitor), ownedBy(config, monitor)), "config-monitor"},
		"the owner is Pulumi's":          {nil, objects(config), objects(managedBy("pulumi-kubernetes-1f", monitor), ownedBy(config, monitor)), "config-monitor"},
		"the owner is going":             {nil, objects(config), objects(terminating(monitor), ownedBy(config, monitor)), "config-monitor"},
		"another's has come to own ours": {objects(config), objects(config), objects(other.Stamp(monitor), ownedBy(live, monitor)), ""},
		"the owners own each other":      {nil, objects(config), objects(ownedBy(monitor, job), ownedBy(job, monitor), ownedBy(config, job)), ""},
	} {
		request := Request{
			Operation: Upgrade, Policy: Policy{TakeOwnership: true}, InEffect: []Revision{deployed(c.had...)}, Target: attempt(2, c.wants...),
			Live: cluster(c.live...), Owners: map[types.UID]metav1.Object{},
		}
		for _, entry := range request.Live {
			request.Owners[entry.Object.GetUID()] = entry.Object
		}
		var lost []string
		for _, d := range Detachments(plan(request).Steps()) {
			for _, owner := range d.Owners {
				lost = append(lost, fmt.Sprint(d.GetName(), "-", owner.Name))
			}
		}
		assert.Equal(t, c.want, strings.Join(lost, " "), name)
	}
}

func TestDetachedDataStillNeedsConsent(t *testing.T) {
	t.Parallel()
	live := owning(cluster(app.Stamp(monitor), ownedBy(app.Stamp(claim), monitor)), monitor, claim)
	c := plan(Request{Operation: Upgrade, InEffect: []Revision{deployed(monitor, claim)}, Target: attempt(2, claim), Live: live})
	assert.Len(t, Detachments(c.Deletes), 1)
	assert.ErrorContains(t, c.Err(), "would delete data")
}

func objects(all ...object.Object) []object.Object { return all }
