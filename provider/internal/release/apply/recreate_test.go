package apply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var recreates = plan.Policy{Recreate: []object.Selector{{Kind: "Job"}, {Kind: "ConfigMap"}, {Kind: "StatefulSet"}}}

func TestAnImmutableField(t *testing.T) {
	first, second := job("seed", ""), job("seed", "hostname: another")
	onlyTheServerKnows := all(failing("patch ConfigMap ns/config", clustertest.Always, invalid), failing("dry-run patch ConfigMap ns/config", clustertest.Always, invalid))
	upgrade := func(policy plan.Policy, meanwhile script, err string, writes ...string) scenario {
		return scenario{history: deployed(objects(config)), manifest: objects(edited), policy: policy, before: onlyTheServerKnows, meanwhile: meanwhile, err: err, writes: writes}
	}
	run(t, map[string]scenario{
		"that the plan knows of": {
			history: deployed(objects(first)), manifest: objects(second), policy: recreates,
			writes: []string{"delete Job seed", "create Job seed"}, said: "recreating Job ns/seed, since an immutable field changes",
		},
		"costs no object that could not be made again": {
			history: deployed(objects(first)), manifest: objects(second), policy: recreates, meanwhile: failing("dry-run create Job ns/seed", 1, invalid),
			err: "it was not recreated, since the new object would be refused",
		},
		"that only the server knows of": upgrade(recreates, nil, "", "delete ConfigMap config", "create ConfigMap config"),
		"without `recreate`":            upgrade(plan.Policy{}, nil, "a field is immutable: restore it, or list the object in `recreate`"),
		"in the owner of a claim":       upgrade(recreates, owning(config, claim), "It was not recreated, since that loses data"),
		"is no excuse for any fault":    upgrade(recreates, failing("dry-run create ConfigMap ns/config", 1, invalid), "is invalid$"),
	})
}

// statefulSet has two pods, which have a label and mount some claims.
func statefulSet(label, retention string, claims ...string) object.Object {
	var templates string
	for _, name := range claims {
		templates += "{metadata: {name: " + name + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}, "
	}
	return manifest("apps/v1 StatefulSet ns/db", fmt.Sprintf(`spec: {replicas: 2, selector: {matchLabels: {app: %[1]s}},
		persistentVolumeClaimRetentionPolicy: {whenDeleted: %[2]s, whenScaled: Retain}, volumeClaimTemplates: [%[3]s],
		template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: db}]}}}`, label, retention, templates))
}

func pod(name string, claims ...string) object.Object {
	var volumes string
	for _, template := range claims {
		volumes += fmt.Sprintf("{name: %s, persistentVolumeClaim: {claimName: %[1]s-%s}}, ", template, name)
	}
	return manifest("v1 Pod ns/"+name, "metadata: {labels: {app: old}}, spec: {volumes: ["+volumes+"]}")
}

// orphansPods refuses to delete the StatefulSet together with its pods.
func orphansPods(s *clustertest.Server) {
	s.Intercept(func(r clustertest.Request) error {
		if r.String() == "delete StatefulSet ns/db" && !strings.Contains(string(r.Body), `"propagationPolicy":"Orphan"`) {
			return forbidden
		}
		return nil
	})
}

func TestARecreatedStatefulSetKeepsItsPodsAndClaims(t *testing.T) {
	pods := objects(pod("db-0", "data"), pod("db-1", "data"), pod("db-of-another"))
	recreate := func(from, to object.Object, meanwhile script, err string, writes ...string) scenario {
		return scenario{
			history: deployed(objects(from)), others: pods, manifest: objects(to), policy: recreates, before: orphansPods, meanwhile: meanwhile, err: err, writes: writes,
		}
	}
	const deleted, created = "delete StatefulSet db", "create StatefulSet db"
	old, renamed, grown := statefulSet("old", "Retain", "data"), statefulSet("new", "Retain", "data"), statefulSet("old", "Retain", "data", "logs")
	replacing := func(name string) script {
		return justBefore("delete Pod ns/"+name, later(storing(pod(name, "data", "logs"))))
	}
	relabelled := recreate(old, renamed, nil, "", "patch Pod db-0", "patch Pod db-1", deleted, created)
	relabelled.check = has(pods[0], "new", "metadata", "labels", "app")
	run(t, map[string]scenario{
		"a new selector":                relabelled,
		"one that can't be deleted":     recreate(old, renamed, failing("dry-run delete StatefulSet ns/db", 1, forbidden), "no right"),
		"claims that would go with it":  recreate(statefulSet("old", "Delete", "data"), statefulSet("old", "Delete"), nil, "", "patch StatefulSet db", deleted, created),
		"a new claim":                   recreate(old, grown, all(replacing("db-0"), replacing("db-1")), "", deleted, created, "delete Pod db-0", "delete Pod db-1"),
		"a pod that doesn't come again": recreate(old, grown, nil, "Some pods of StatefulSet ns/db still lack its new claims", deleted, created, "delete Pod db-0"),
		"the next update goes on":       recreate(grown, grown, all(storing(pod("db-0", "data", "logs")), replacing("db-1")), "", "delete Pod db-1"),
	})
}

func TestTheDryRunOfAServiceLeavesOutWhatTheLiveOneHolds(t *testing.T) {
	service := func(spec string) object.Object { return manifest("v1 Service ns/web", "spec: {"+spec+"}") }
	for _, c := range []struct{ live, fresh, want string }{
		{"clusterIP: 10.0.0.1", "clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1]", ""},
		{"clusterIP: 10.0.0.1", "clusterIP: 10.0.0.2", "clusterIP: 10.0.0.2"},
		{"clusterIP: None", "clusterIP: None", "clusterIP: None"},
		{"healthCheckNodePort: 1, ports: [{nodePort: 2}]", "healthCheckNodePort: 1, ports: [{nodePort: 2}, {nodePort: 3}]", "ports: [{}, {nodePort: 3}]"},
	} {
		assert.Equal(t, service(c.want).Unstructured, withoutAllocations(service(c.fresh), service(c.live).Unstructured), c.fresh)
	}
}
