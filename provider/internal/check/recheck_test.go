package check

import (
	"strings"
	"testing"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestARecheckJudgesWhatStaysAsItIs(t *testing.T) {
	statuses := map[string]map[string]any{"Deployment": {"replicas": int64(2), "updatedReplicas": int64(2)}, "Job": {"active": int64(1)}}
	// unchanged is the recheck of an object whose pods run, if it has any.
	unchanged := func(manifest string, cluster ...string) scene {
		return scene{
			deployed: list(manifest), chart: list(manifest), cluster: cluster, release: func(r *Release) { r.Recheck = true },
			server: func(s *clustertest.Server) {
				live := s.Get(parse(list(manifest))[0].Key())
				if status, has := statuses[live.GetKind()]; has {
					live.Object["status"] = status
				}
				s.Put(object.Object{Unstructured: live})
			},
		}
	}
	full := Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {requests.cpu: 2} }, status: {hard: {requests.cpu: 2}, used: {requests.cpu: 2} }")
	rolling := scaled(deployment("web", "resources: {requests: {cpu: 1} }"), "2")
	recreating := strings.Replace(rolling, "selector:", "strategy: {type: Recreate}, selector:", 1)
	// The server in memory gives a Job no selector.
	once := strings.Replace(job("once", privileged), "template: {", "manualSelector: true, selector: {matchLabels: {a: b} }, template: {metadata: {labels: {a: b} }, ", 1)
	become := func(other scene) func(*scene) { return func(s *scene) { *s = other } }

	runRows(t, map[string]row{
		"a policy for updates": {
			scene: unchanged(ConfigMap("settings", ""), policy("UPDATE", "configmaps", "false")...),
			want:  list(`^error: .*ConfigMap shop/settings.* \[admissionPolicy\]$`),
			twin:  withRelease(nil),
		},
		"a policy for creations is not met again": {
			scene: unchanged(ConfigMap("settings", ""), policy("CREATE", "configmaps", "false")...),
			twin:  func(s *scene) { s.deployed, s.server = nil, nil }, twinWant: list(`^error: .*\[admissionPolicy\]$`),
		},
		"the next pods": {
			scene: unchanged(scaled(deployment("web", privileged), "2"), baseline),
			want:  list(`^error: .*its pods will be refused.* \[podSecurity\]$`),
			twin:  withRelease(nil),
		},
		"a Job makes no more pods": {
			scene: unchanged(once, baseline),
			twin:  func(s *scene) { s.deployed, s.server = nil, nil }, twinWant: list(`its pods will be refused`),
		},
		"running pods count once, and a surge on top": {
			scene: unchanged(recreating, full),
			twin:  become(unchanged(rolling, full)), twinWant: list(`^warning: .*requests.cpu 3 of 2 \[quota\]$`),
		},
		"a quota that no new pod can meet": {
			scene: unchanged(scaled(deployment("web", ""), "2"), full),
			want:  list(`^error: .*its pods will be refused.*must specify requests.cpu.* \[quota\]$`),
			twin:  withRelease(nil),
		},
	})
}
