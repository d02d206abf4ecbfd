package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestOnlyAPlainWorkloadIsDeletedInTheForeground(t *testing.T) {
	const foreground, background = metav1.DeletePropagationForeground, metav1.DeletePropagationBackground
	deletion := func(o object.Object) Step { return Step{Object: o, Live: Live{Object: o.Unstructured}} }
	orphaning := deletion(statefulSet(""))
	orphaning.Orphans = true
	emptying := deletion(crd)
	emptying.Live.Contents = []Content{{Key: widget.Key(), Object: widget}}
	for name, c := range map[string]struct {
		step        Step
		propagation metav1.DeletionPropagation
		leavesPods  bool
	}{
		"a CronJob":                   {deletion(stub("CronJob.batch ns/backup")), foreground, false},
		"a Job":                       {deletion(job), foreground, false},
		"a Job that has succeeded":    {deletion(with(job, "status: {conditions: [{type: Complete, status: 'True'}]}")), background, false},
		"a workload with a finalizer": {deletion(finalized(stub("DaemonSet.apps ns/agent"))), background, true},
		"a set that orphans its pods": {orphaning, metav1.DeletePropagationOrphan, false},
		"a custom resource":           {deletion(monitor), background, true},
		"a CRD with instances":        {emptying, background, true},
		"a CRD without":               {deletion(crd), background, false},
		"configuration":               {deletion(config), background, false},
	} {
		assert.Equal(t, c.propagation, c.step.Propagation(), name)
		assert.Equal(t, c.leavesPods, c.step.MayLeavePods(), name)
	}
}
