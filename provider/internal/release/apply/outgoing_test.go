package apply

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestWhatOldPodsUseIsPrunedOnceTheyHaveStopped(t *testing.T) {
	const mounts = "volumes: [{name: a, configMap: {name: config}}]"
	server := func(pod string) object.Object {
		return manifest("apps/v1 Deployment ns/web", "spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: {spec: {"+pod+"}}}")
	}
	old := manifest("v1 Pod ns/old", "metadata: {labels: {app: web}}, spec: {"+mounts+"}")
	running := all(controlling(func(*unstructured.Unstructured) {}, "old"), storing(old))
	upgrade := func(before script, said string) scenario {
		return scenario{
			history: deployed(objects(server(mounts), config, secret)), manifest: objects(server("")), before: before, said: said,
			writes: []string{"patch Deployment web", "delete Secret secret", "delete ConfigMap config"},
		}
	}
	failed := upgrade(never("web"), "^$")
	failed.err = "Deployment ns/web is not ready"
	failed.writes = failed.writes[:2]
	unawaited := upgrade(all(running, shuttingDown(old, time.Hour)), "^$")
	unawaited.waits = ready.Policy{SkipAwait: true}
	waited := onlyWithout(t, old, "delete ConfigMap ns/config")
	oneOldPod := controlling(func(o *unstructured.Unstructured) {
		o.Object["status"] = map[string]any{"observedGeneration": o.GetGeneration(), "replicas": int64(2), "updatedReplicas": int64(1), "readyReplicas": int64(2)}
	}, "web")
	rolledOut := func(s *clustertest.Server) { all(never(), storing(object.Object{Unstructured: s.Get(web.Key())}))(s) }
	behind := func(s *clustertest.Server) { s.SetClock(-time.Hour) }
	paused := upgrade(all(running, oneOldPod), "^(warning: .*paused.*\n)?warning: no rollout replaces Pod ns/old")
	paused.manifest[0].Object["spec"].(map[string]any)["paused"] = true
	paused.check = takes(0)
	run(t, map[string]scenario{
		"a rollout that fails":              failed,
		"a pod that is shutting down":       upgrade(all(running, shuttingDown(old, time.Minute), waited, later(removing(old))), "^$"),
		"a cluster whose clock is behind":   upgrade(all(behind, running, shuttingDown(old, time.Minute), waited, later(removing(old))), "^$"),
		"a pod that readiness tolerates":    upgrade(all(running, oneOldPod, waited, later(all(removing(old), rolledOut))), "^$"),
		"a pod that outlasts the timeout":   upgrade(all(running, shuttingDown(old, time.Hour)), "warning: pruning what old pods still use: Pod ns/old"),
		"a pod that nothing replaces":       upgrade(running, "warning: no rollout replaces Pod ns/old.*finish the rollout"),
		"a paused rollout":                  paused,
		"a pod that only a finalizer holds": upgrade(storing(terminating(old)), "^$"),
		"without the right to list pods":    upgrade(all(running, failing("list Pod ns/", clustertest.Always, forbidden)), "^$"),
		"with skipAwait":                    unawaited,
	})
}
