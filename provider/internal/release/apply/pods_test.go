package apply

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var (
	replicaSet = manifest("apps/v1 ReplicaSet ns/web-1", "")
	worker     = manifest("v1 Pod ns/worker", "spec: {nodeName: one}")
	leftBehind = manifest("v1 Pod ns/worker", "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: gone}]}")
	bystander  = manifest("v1 Pod ns/bystander", "")
)

// shuttingDown makes a stored pod one that was deleted just now.
func shuttingDown(pod object.Object, grace time.Duration) script {
	return func(s *clustertest.Server) {
		stored := s.Get(pod.Key())
		stored.SetDeletionTimestamp(new(metav1.NewTime(s.Now().Add(grace))))
		stored.SetDeletionGracePeriodSeconds(new(int64(grace.Seconds())))
		s.Put(object.Object{Unstructured: stored})
	}
}

// onlyWithout fails a test in which a request comes while an object is still there.
func onlyWithout(t *testing.T, o object.Object, request string) script {
	return justBefore(request, func(s *clustertest.Server) { assert.Nil(t, s.Get(o.Key()), "%s is there at %q", o.Key(), request) })
}

func TestAWorkloadIsGoneWhenItsPodsAre(t *testing.T) {
	family := all(owning(web, replicaSet), owning(replicaSet, worker), owning(config, bystander))
	waited := onlyWithout(t, worker, "delete ConfigMap ns/config")
	destroy := func(meanwhile script, err string, writes ...string) scenario {
		return scenario{
			operation: plan.Uninstall, history: deployed(objects(web, config)), before: family, meanwhile: all(waited, meanwhile),
			err: err, writes: writes,
		}
	}
	const deletion, next = "delete Deployment web", "delete ConfigMap config"
	collected := later(all(removing(worker), removing(replicaSet), removing(web)))
	deadNode := manifest("v1 Node one", "status: {conditions: [{type: Ready, status: Unknown}]}")
	several := destroy(all(owning(replicaSet, terminating(worker)), owning(replicaSet, terminating(manifest("v1 Pod ns/other", "")))), "not gone", deletion)
	several.shown = "waiting for Pod ns/other.*worker; Pod ns/other: it is held by the finalizer example.com/hold"
	run(t, map[string]scenario{
		"several that stay":                      several,
		"they go":                                destroy(collected, "", deletion, next),
		"what else it owns doesn't hold it":      destroy(later(removing(worker)), "", deletion, deletion, next),
		"without the right to list pods":         destroy(all(failing("list Pod ns/", clustertest.Always, forbidden), collected), "", deletion, next),
		"without the right to list their owners": destroy(all(failing("list ReplicaSet ns/", clustertest.Always, forbidden), collected), "", deletion, next),
		"a pod that can't be seen is not given up": destroy(failing("list Pod ns/", clustertest.Always, forbidden),
			"Deployment ns/web is not gone after 30s: its pods, or other objects that it owns, are not gone yet", deletion),
		"a long grace period": destroy(shuttingDown(worker, time.Hour),
			"(?s)^Pod ns/worker is not gone after 30s: it is shutting down, with a grace period of 1h0m0s.*longer timeout", deletion),
		"a dead node": destroy(all(storing(deadNode), shuttingDown(worker, time.Second)),
			"its node one is not ready.*kubectl delete pod worker --namespace ns --force", deletion),
		"a finalizer": destroy(owning(replicaSet, terminating(worker)),
			"^Pod ns/worker is not gone after 30s: it is held by the finalizer example.com/hold$", deletion),
		"a prune": {
			history: deployed(objects(web, config)), before: family, meanwhile: all(waited, collected), writes: []string{deletion, next},
		},
		"a destroy that is run again": {
			operation: plan.Uninstall, history: deployed(objects(web, config)), meanwhile: all(waited, collected), writes: []string{next},
			before: all(family, func(s *clustertest.Server) {
				draining := terminating(app.Stamp(web))
				draining.SetFinalizers([]string{metav1.FinalizerDeleteDependents})
				s.Put(draining)
			}),
		},
	})
}

func TestAHookIsGoneWhenItsPodsAre(t *testing.T) {
	migrate := hook(job("migrate", ""), "pre-upgrade")
	left := all(storing(leftBy(app, migrate)), owning(migrate.Object, worker))
	finishes := justBefore("create Job ns/migrate", never())
	run(t, map[string]scenario{
		"it is running": {
			history: deployed(nil, migrate), hooks: hooks(migrate), before: all(never("migrate"), left),
			meanwhile: all(onlyWithout(t, worker, "create Job ns/migrate"), finishes, later(all(removing(worker), removing(migrate.Object)))),
			writes:    []string{"delete Job migrate", "create Job migrate"},
		},
		"it has failed, and its account is cleaned up with it": {
			history: deployed(nil), hooks: hooks(hook(account, "pre-upgrade", object.OnSuccess), hook(job("z", ""), "pre-upgrade", object.OnFailure)),
			before: jobFails("z"), err: "pre-upgrade hook: Job ns/z",
			meanwhile: all(justBefore("delete Job ns/z", owning(job("z", ""), worker)), onlyWithout(t, worker, "delete ServiceAccount ns/account"),
				later(all(removing(worker), removing(job("z", ""))))),
			writes: []string{"create ServiceAccount account", "create Job z", "delete Job z", "delete ServiceAccount account"},
		},
		"its pod has stopped, and only a finalizer holds that": {
			history: deployed(nil, migrate), hooks: hooks(migrate), before: all(never("migrate"), left, owning(migrate.Object, terminating(worker))),
			meanwhile: finishes, writes: []string{"delete Job migrate", "delete Job migrate", "create Job migrate"}, check: takes(0),
		},
		"it has succeeded, so nothing runs": {
			history: deployed(nil, migrate), hooks: hooks(migrate), before: left, writes: []string{"delete Job migrate", "create Job migrate"},
		},
	})
}

func TestACustomResourceIsGoneWhenItsPodsAre(t *testing.T) {
	set := manifest("apps/v1 StatefulSet ns/db", "")
	waited := onlyWithout(t, worker, "delete Deployment ns/web")
	both := []string{"delete Widget widget", "delete Deployment web"}
	destroy := func(before, meanwhile script, err string, writes ...string) scenario {
		return scenario{
			operation: plan.Uninstall, others: objects(crd), history: deployed(objects(widget, web)), before: before, meanwhile: meanwhile,
			err: err, writes: writes,
		}
	}
	nested := all(owning(widget, set), owning(set, worker))
	atDeletion := func(do script) script { return justBefore("delete Widget ns/widget", do) }
	noted := destroy(nested, all(waited, atDeletion(removing(set)), later(removing(worker))), "", both...)
	noted.recorded = []string{"removing", "leaving: 1"}
	withoutPods := destroy(owning(web, worker), later(all(removing(worker), removing(web))), "", both...)
	withoutPods.recorded = []string{"removing"}

	again := func(leftPods []object.Object, meanwhile script) scenario {
		c := destroy(all(removing(widget), storing(leftBehind)), meanwhile, "", both[1])
		c.leftPods = leftPods
		return c
	}
	secondOwner := func(s *clustertest.Server) {
		pod := ownedBy(s.Get(widget.Key()), worker)
		pod.SetOwnerReferences(slices.Concat(pod.GetOwnerReferences(), ownedBy(s.Get(crd.Key()), worker).GetOwnerReferences()))
		s.Put(pod)
	}
	run(t, map[string]scenario{
		"its own pods":                      destroy(owning(widget, worker), all(waited, later(removing(worker))), "", both...),
		"those of a workload that it owns":  noted,
		"none":                              withoutPods,
		"a pod that stays":                  destroy(nested, nil, "Pod ns/worker is not gone after 30s: the garbage collector has not deleted it yet", both[0]),
		"a workload that it orphans":        destroy(nested, atDeletion(storing(set)), "", both...),
		"a pod that is orphaned later":      destroy(nested, later(storing(worker)), "", both...),
		"a pod with another owner":          destroy(secondOwner, nil, "", both...),
		"without the right to list pods":    destroy(nested, failing("list Pod ns/", clustertest.Always, forbidden), "", both...),
		"those that an earlier try noted":   again(objects(widget), all(waited, later(removing(worker)))),
		"someone else's that lost an owner": again(nil, nil),
	})
}

// takes checks how long a scenario has waited. The clock of a test starts at a full hour.
func takes(want time.Duration) func(*testing.T, *clustertest.Server, *Applier) {
	return func(t *testing.T, _ *clustertest.Server, _ *Applier) {
		assert.InDelta(t, want.Seconds(), time.Since(time.Now().Truncate(time.Hour)).Seconds(), 5)
	}
}

func TestAPodThatStaysFailsAnUpdateOnlyIfItsOwnerIsMadeAgain(t *testing.T) {
	const (
		timeout  = 30 * time.Second
		stays    = "Pod ns/worker is not gone after 30s"
		warning  = "(?s)^warning: " + stays + ".*The update goes on[^\n]*$"
		deletion = "delete Deployment web"
		next     = "delete ConfigMap config"
	)
	stuck := all(owning(web, worker), shuttingDown(worker, time.Second))
	prune := func(operation plan.Operation, meanwhile script, said string) scenario {
		return scenario{
			operation: operation, history: deployed(objects(web, config)), before: stuck, meanwhile: meanwhile,
			said: said, writes: []string{deletion, deletion, next}, check: takes(timeout),
		}
	}
	migrate := hook(job("migrate", ""), "pre-upgrade")
	tenant := terminating(manifest("v1 Pod space/worker", ""))
	afterATry := func(c scenario) scenario {
		c.others = objects(crd, leftBehind)
		c.history = deployed(objects(widget, config))
		c.leftPods = objects(widget)
		c.before = removing(widget)
		return c
	}
	run(t, map[string]scenario{
		"a prune":    prune(plan.Upgrade, nil, warning),
		"a rollback": prune(plan.Rollback, nil, warning),
		"a prune that can't see pods": prune(plan.Upgrade, failing("list Pod ns/", clustertest.Always, forbidden),
			"^warning: Deployment ns/web is not gone after 30s"),
		"a pod of the chart": {
			history: deployed(objects(finalized(worker), config)), said: warning, writes: []string{"delete Pod worker", next},
		},
		"a custom resource's, which is then forgotten": {
			others: objects(crd), history: deployed(objects(widget, config)), before: owning(widget, worker),
			said: warning, writes: []string{"delete Widget widget", next}, recorded: []string{"leaving: 1", "leaving: 0"}, check: takes(timeout),
		},
		"a workload that someone's finalizer holds": {
			history: deployed(objects(finalized(web), config)), err: "Deployment ns/web is not gone", writes: []string{deletion},
		},
		"one that holds up its Namespace": {
			history: deployed(objects(finalized(space))), others: objects(tenant), writes: []string{"delete Namespace space"},
			said: "^warning: Namespace space is not gone after 30s",
		},
		"a Namespace that something else holds up": {
			history: deployed(objects(finalized(space))), writes: []string{"delete Namespace space"}, err: "Namespace space is not gone",
		},
		"a hook's": {
			history: deployed(nil, migrate), hooks: hooks(migrate), err: stays, writes: []string{"delete Job migrate"},
			before: all(never("migrate"), storing(leftBy(app, migrate)), owning(migrate.Object, worker)),
		},
		"one that an earlier try left":    afterATry(scenario{said: warning, writes: []string{next}, recorded: []string{"leaving: 0"}, check: takes(timeout)}),
		"whose owner is to be made again": afterATry(scenario{manifest: objects(widget), err: "applying Widget ns/widget.*" + stays}),
		"and is, once the pod has stopped": afterATry(scenario{
			manifest: objects(widget), meanwhile: all(onlyWithout(t, worker, "create Widget ns/widget"), later(removing(worker))),
			writes: []string{"create Widget widget", next},
		}),
	})
}

func TestADaemonSetOutlivesThePodsThatMayNeedIt(t *testing.T) {
	driver := manifest("apps/v1 DaemonSet ns/driver", "")
	run(t, map[string]scenario{"a destroy": {
		operation: plan.Uninstall, history: deployed(objects(driver, web)), before: owning(web, worker),
		meanwhile: all(onlyWithout(t, worker, "delete DaemonSet ns/driver"), later(all(removing(worker), removing(web)))),
		writes:    []string{"delete Deployment web", "delete DaemonSet driver"},
	}})
}
