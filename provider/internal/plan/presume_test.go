package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func TestAPresumedObjectIsAsTheServerWouldHaveIt(t *testing.T) {
	t.Parallel()
	const (
		service = "{apiVersion: v1, kind: Service, metadata: {name: x}, spec: {selector: {a: b}, ports: [{port: 80}], %s}}"
		claim   = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}"
		job     = "{apiVersion: batch/v1, kind: Job, metadata: {name: x}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: %s}]}}, %s}}"
	)
	for name, c := range map[string]struct {
		before, after string
		frozen        bool
	}{
		"a Service that becomes headless":    {fmt.Sprintf(service, ""), fmt.Sprintf(service, "clusterIP: None"), true},
		"a Service that moves":               {fmt.Sprintf(service, "clusterIP: 10.0.0.1"), fmt.Sprintf(service, "clusterIP: 10.0.0.2"), true},
		"a Service that names its address":   {fmt.Sprintf(service, ""), fmt.Sprintf(service, "clusterIP: 10.0.0.1"), false},
		"a Service that names its family":    {fmt.Sprintf(service, ""), fmt.Sprintf(service, "ipFamilies: [IPv6]"), false},
		"a Service that gives up node ports": {fmt.Sprintf(service, "type: LoadBalancer, externalTrafficPolicy: Local"), fmt.Sprintf(service, ""), false},
		"a Service with a blank address":     {fmt.Sprintf(service, `clusterIP: ""`), fmt.Sprintf(service, `clusterIP: "", type: NodePort`), false},
		"a claim that grows":                 {fmt.Sprintf(claim, "1Gi"), fmt.Sprintf(claim, "2Gi"), false},
		"a claim that shrinks":               {fmt.Sprintf(claim, "2Gi"), fmt.Sprintf(claim, "1Gi"), true},
		"a Job with another image":           {fmt.Sprintf(job, "a", ""), fmt.Sprintf(job, "b", ""), true},
		"a Job with another deadline":        {fmt.Sprintf(job, "a", ""), fmt.Sprintf(job, "a", "activeDeadlineSeconds: 9"), false},
	} {
		step := presumed(t, c.before, c.after)
		faults := validate.Server{}.BuiltIn(step.Merged().Object, step.Live.Whole())
		assert.Equal(t, c.frozen, validate.Frozen(faults), "%s: %v", name, faults)
	}
}

func TestAPresumedCRDHasInstancesInItsStorageVersion(t *testing.T) {
	t.Parallel()
	const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: x}, spec: {versions: [%s]}}"
	before := fmt.Sprintf(crd, "{name: v1, storage: false}, {name: v2, storage: true}")
	for kept, fails := range map[string]bool{"v1": true, "v2": false} {
		step := presumed(t, before, fmt.Sprintf(crd, "{name: "+kept+", storage: true}"))
		assert.Equal(t, fails, validate.Fails(validate.CRDChange(step.Merged().Object, step.Live.Whole())), kept)
	}
}

func presumed(t *testing.T, before, after string) plan.Step {
	t.Helper()
	forms, err := object.Parse(object.Split("test", before+"\n---\n"+after))
	require.NoError(t, err)
	key := forms[0].Key()
	change := plan.Make(plan.Request{
		Operation: plan.Upgrade, Release: object.Release{Namespace: "shop", Name: "app"}, Offline: true,
		InEffect: []plan.Revision{{Number: 1, NamesOnly: true, Objects: []object.Object{key.Stub()}}},
		Target:   plan.Revision{Number: 2, Objects: forms[1:]}, Presumed: map[object.Key]object.Object{key: forms[0]},
	})
	step, isPresumed := change.Writes[0].Presumed()
	require.True(t, isPresumed, before)
	return step
}
