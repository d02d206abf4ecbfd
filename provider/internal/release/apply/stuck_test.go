package apply

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// database has one pod, and its revisions are called after its images.
func database(image, strategy string) object.Object {
	return manifest("apps/v1 StatefulSet ns/db", fmt.Sprintf(`spec: {replicas: 1, updateStrategy: {%s}, selector: {matchLabels: {app: db}},
		template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: %s}]}}}`, strategy, image))
}

// unreadySince has a pod on the revision "bad", which started at midnight.
func unreadySince(clock string) script {
	return func(s *clustertest.Server) {
		pod := manifest("v1 Pod ns/db-0", `metadata: {labels: {app: db, controller-revision-hash: bad}}, status: {startTime: "2000-01-01T00:00:00Z",
			conditions: [{type: Ready, status: "False", lastTransitionTime: "2000-01-01T`+clock+`:00Z"}]}`)
		pod.SetOwnerReferences([]metav1.OwnerReference{{UID: s.Get(database("", "").Key()).GetUID(), Controller: new(true)}})
		s.Put(pod)
	}
}

func touchingSet(s *clustertest.Server) {
	s.Put(object.Object{Unstructured: s.Get(database("", "").Key())})
}

// stalled plays a controller whose rollout waits for a pod on the revision "bad".
func stalled(s *clustertest.Server) {
	s.Control(func(o *unstructured.Unstructured) {
		if o.GetKind() == "StatefulSet" {
			o.Object["status"] = map[string]any{
				"observedGeneration": o.GetGeneration(), "replicas": int64(1), "currentReplicas": int64(1), "currentRevision": "bad",
				"updateRevision": object.Items(o.Object, "spec", "template", "spec", "containers")[0]["image"],
			}
		}
	})
	touchingSet(s)
}

func recovered(s *clustertest.Server) {
	s.Control(clustertest.Ready)
	touchingSet(s)
}

func TestAStuckPodIsReplaced(t *testing.T) {
	const (
		rolling          = "type: RollingUpdate, rollingUpdate: {partition: 0}"
		patched, deleted = "patch StatefulSet db", "delete Pod db-0"
		command          = "run: kubectl delete pod -n ns db-0"
	)
	fix := func(strategy string, meanwhile script, err string, writes ...string) scenario {
		return scenario{
			history: []plan.Revision{{Number: 1, Objects: objects(database("bad", strategy))}}, manifest: objects(database("fixed", strategy)),
			before:    all(stalled, unreadySince("00:00"), justBefore("delete Pod ns/db-0", after(time.Second, recovered))),
			meanwhile: meanwhile, err: err, writes: writes,
		}
	}
	saying := func(c scenario, said string) scenario {
		c.said = said
		return c
	}
	unawaited := func(c scenario) scenario {
		c.waits = ready.Policy{SkipAwait: true}
		return c
	}
	stuckForGood := func(meanwhile script, err string) scenario {
		c := fix(rolling, meanwhile, err, patched)
		c.before = all(stalled, unreadySince("00:00"))
		return c
	}
	// The claim is its pod's if a scale-down had begun.
	scalable := func(c scenario, whenScaled string, claimOwner object.Object) scenario {
		for _, set := range objects(c.history[0].Objects[0], c.manifest[0]) {
			spec := object.Field[map[string]any](set.Object, "spec")
			spec["persistentVolumeClaimRetentionPolicy"] = map[string]any{"whenScaled": whenScaled}
			spec["volumeClaimTemplates"] = []any{map[string]any{"metadata": map[string]any{"name": "data"}}}
		}
		c.meanwhile = func(s *clustertest.Server) {
			s.Put(ownedBy(s.Get(claimOwner.Key()), manifest("v1 PersistentVolumeClaim ns/data-db-0", "")))
		}
		return c
	}
	mayNotDelete := failing("delete Pod ns/db-0", clustertest.Always, forbidden)
	unseen := controlling(func(*unstructured.Unstructured) {}, "db")
	run(t, map[string]scenario{
		"after a failed install":            saying(fix(rolling, nil, "", patched, deleted), "replacing Pod ns/db-0, which is stuck on a revision that StatefulSet ns/db no longer wants"),
		"with skipAwait":                    unawaited(fix(rolling, nil, "", patched, deleted)),
		"once it can't come back as it was": fix("type: RollingUpdate", nil, "", patched, patched, deleted),
		"once the controller has caught up": fix(rolling, all(unseen, later(stalled)), "", patched, deleted),
		"and not before":                    stuckForGood(unseen, "its controller has not seen the change yet"),
		"nor does skipAwait hang on that":   unawaited(stuckForGood(unseen, "")),
		"not one that served":               stuckForGood(unreadySince("01:00"), "pod db-0 holds up StatefulSet ns/db.*it may be recovering.*"+command),
		"nor one that has in the meantime":  stuckForGood(justBefore("delete Pod ns/db-0", unreadySince("01:00")), "it may be recovering"),
		"nor one that owns its claim":       scalable(stuckForGood(nil, "the owner of its claims"), "Delete", pod("db-0")),
		"even if the policy has changed":    scalable(stuckForGood(nil, "the owner of its claims"), "Retain", pod("db-0")),
		"but one whose set owns that":       scalable(fix(rolling, nil, "", patched, deleted), "Delete", database("", "")),
		"without the right to delete":       stuckForGood(mayNotDelete, "could not be deleted.*no right.*"+command),
		"the same with skipAwait":           saying(unawaited(stuckForGood(mayNotDelete, "")), "warning: .*"+command),
		"without the right to list": stuckForGood(failing("list Pod ns/", clustertest.Always, forbidden),
			"kubectl get pods -n ns -l 'app=db,controller-revision-hash!=fixed'"),
	})
}

func TestOnlyAStatefulSetThatWasNotAtRestCostsRequests(t *testing.T) {
	const rolling = "type: RollingUpdate, rollingUpdate: {partition: 0}"
	reading := func(before script, wantsReads bool) scenario {
		reads := false
		return scenario{
			history: deployed(objects(database("bad", rolling))), manifest: objects(database("fixed", rolling)), waits: ready.Policy{SkipAwait: true},
			before: before, writes: []string{"patch StatefulSet db"},
			meanwhile: justBefore("patch StatefulSet ns/db", func(s *clustertest.Server) {
				s.Intercept(func(r clustertest.Request) error {
					reads = reads || r.Verb != "patch"
					return nil
				})
			}),
			check: func(t *testing.T, _ *clustertest.Server, _ *Applier) { assert.Equal(t, wantsReads, reads) },
		}
	}
	run(t, map[string]scenario{"ready": reading(nil, false), "stalled": reading(stalled, true)})
}
