package ready

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestStalls(t *testing.T) {
	t.Parallel()
	const (
		deployment = "apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}}"
		rolledOut  = "status: {replicas: 2, updatedReplicas: 2}"
		daemonSet  = "apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}, template: {spec: {nodeSelector: "
		job        = "apiVersion: batch/v1, kind: Job"
	)
	rule := func(r Rule) Policy {
		r.Selector = object.Selector{Kind: "Deployment"}
		return Policy{Rules: []Rule{r}}
	}
	for name, c := range map[string]struct {
		workload, live string
		changed        bool
		policy         Policy
		want           bool
	}{
		"new":                     {workload: deployment, want: true},
		"new, under skipAwait":    {workload: deployment, policy: Policy{SkipAwait: true}},
		"new, with no wait":       {workload: deployment, policy: rule(Rule{Check: "none"})},
		"new, by kstatus":         {workload: deployment, policy: rule(Rule{Check: "kstatus"}), want: true},
		"new, by a condition":     {workload: deployment, policy: rule(Rule{Condition: "Progressing"})},
		"paused":                  {workload: "apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, paused: true}"},
		"the same template":       {workload: deployment, live: rolledOut},
		"another template":        {workload: deployment, live: rolledOut, changed: true, want: true},
		"scaled up":               {workload: deployment, live: "status: {replicas: 1, updatedReplicas: 1}", want: true},
		"behind a partition":      {workload: "apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}", live: rolledOut, changed: true},
		"on every node":           {workload: daemonSet + "{kubernetes.io/os: linux}}}}", want: true},
		"on some nodes, if any":   {workload: daemonSet + "{gpu: a}}}}"},
		"on the nodes it has now": {workload: daemonSet + "{gpu: a}}}}", live: "status: {desiredNumberScheduled: 1, currentNumberScheduled: 1}", changed: true, want: true},
		"a Job":                   {workload: job},
		"an awaited Job":          {workload: job, policy: Policy{WaitForJobs: true}, want: true},
		"a Job that has finished": {workload: job, live: "status: {conditions: [{type: Complete, status: 'True'}]}", policy: Policy{WaitForJobs: true}},
		"a CronJob":               {workload: "apiVersion: batch/v1, kind: CronJob", policy: Policy{WaitForJobs: true}},
	} {
		workload := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte("{"+c.workload+"}"), workload), name)
		var live *unstructured.Unstructured
		if c.live != "" {
			live = &unstructured.Unstructured{}
			require.NoError(t, yaml.Unmarshal([]byte("{"+c.workload+", "+c.live+"}"), live), name)
		}
		assert.Equal(t, c.want, c.policy.Stalls(RolloutOf(workload, live, c.changed)), name)
	}
}
