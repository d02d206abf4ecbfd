package nodefit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"sigs.k8s.io/yaml"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	parsed := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), parsed))
	return parsed
}

func node(name, labels, taints, allocatable string) string {
	return "{metadata: {name: " + name + ", labels: {" + labels + "}}, spec: {taints: [" + taints + "]}, status: {allocatable: {" + allocatable + "}}}"
}

func TestFind(t *testing.T) {
	const dedicated = "{key: pool, value: db, effect: NoSchedule}"
	general := node("a", "zone: east, disk: hdd", "", "cpu: 8, memory: 8Gi")
	database := node("b", "zone: west, disk: ssd", dedicated, "cpu: 2, memory: 64Gi")
	both := []string{general, database}
	taintedWith := func(taints string) []string { return []string{node("c", "", taints, "cpu: 1, example.com/gpu: 1")} }
	requests := func(amounts string) string { return "[{resources: {requests: {" + amounts + "}}}]" }
	affinity := func(terms ...string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [" +
			strings.Join(terms, "]}, {matchExpressions: [") + "]}]}}}"
	}
	const north = "{key: zone, operator: In, values: [north]}"
	const tolerant = "tolerations: [{key: pool, operator: Exists}], "
	for name, row := range map[string]struct {
		pod   string
		nodes []string
		// want is empty for a pod that fits.
		want string
	}{
		"no demands":            {"", both, ""},
		"an unknown label":      {"nodeSelector: {dsk: hdd}", both, "nodeSelector: none has the label dsk=hdd"},
		"an unknown value":      {"nodeSelector: {disk: nvme}", both, "nodeSelector: none has the label disk=nvme, only hdd, ssd"},
		"labels of two nodes":   {"nodeSelector: {disk: hdd, zone: west}", both, "nodeSelector: none has all of disk=hdd,zone=west"},
		"no term matches":       {affinity(north, "{key: gpu, operator: Exists}"), both, "node affinity: none matches (zone In [north]) or (gpu Exists)"},
		"one term matches":      {affinity(north, "{key: disk, operator: Exists}"), both, ""},
		"a selected taint":      {"nodeSelector: {disk: ssd}", both, "tolerations: of the nodes that suit its nodeSelector, each has a taint that it doesn't tolerate: pool=db:NoSchedule"},
		"a tolerated taint":     {tolerant + "nodeSelector: {disk: ssd}", both, ""},
		"a named node's taint":  {"nodeName: b", both, ""},
		"a taint that evicts":   {"nodeName: c", taintedWith("{key: x, effect: NoExecute}"), "tolerations: each has a taint that it doesn't tolerate: x:NoExecute"},
		"a preference":          {"", taintedWith("{key: x, effect: PreferNoSchedule}"), ""},
		"a cordoned node":       {"", taintedWith("{key: node.kubernetes.io/unschedulable, effect: NoSchedule}"), ""},
		"cordoned and tainted":  {"", taintedWith("{key: node.kubernetes.io/unschedulable, effect: NoSchedule}, " + dedicated), "tolerations: each has a taint that it doesn't tolerate: pool=db:NoSchedule"},
		"a node that starts":    {"", taintedWith("{key: node.kubernetes.io/not-ready, effect: NoSchedule}, {key: example.com/agent, effect: NoExecute}"), ""},
		"a GPU's own taint":     {"containers: " + requests("example.com/gpu: 1"), taintedWith("{key: example.com/gpu, effect: NoSchedule}"), ""},
		"no GPU":                {tolerant + "containers: " + requests("example.com/gpu: 1"), both, "requests: none has any example.com/gpu"},
		"a whole node":          {"containers: " + requests("cpu: 8, memory: 8Gi"), both, ""},
		"room behind a taint":   {"containers: " + requests("memory: 9Gi"), both, "requests: of the nodes that suit its tolerations, none has 9Gi of memory allocatable, only up to 8Gi"},
		"room on two nodes":     {tolerant + "containers: " + requests("cpu: 8, memory: 9Gi"), both, "requests: none has 8 of cpu and 9Gi of memory together"},
		"an init container":     {"initContainers: " + requests("cpu: 5") + ", containers: " + requests("cpu: 5"), both, ""},
		"a sidecar adds":        {tolerant + "initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 5}}}], containers: " + requests("cpu: 5"), both, "requests: none has 10 of cpu allocatable, only up to 8"},
		"a node with no status": {"containers: " + requests("cpu: 99"), []string{node("c", "", "", "")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var nodes []*corev1.Node
			for _, text := range row.nodes {
				nodes = append(nodes, parse[corev1.Node](t, text))
			}
			said := ""
			if misfit := Find(parse[corev1.Pod](t, "spec: {"+row.pod+"}"), nodes); misfit != nil {
				said = misfit.Demand + ": " + misfit.Detail
			}
			assert.Equal(t, row.want, said)
		})
	}
}

func TestAdmissionAddsOverheadAndTolerations(t *testing.T) {
	nodes := []*corev1.Node{parse[corev1.Node](t, node("a", "", "{key: pool, effect: NoSchedule}", "cpu: 1"))}
	pod := &corev1.Pod{}
	tolerant := map[string]string{defaultTolerations: `[{"key": "pool", "operator": "Exists"}]`}
	assert.NotNil(t, Find(Admitted(pod, nodev1.RuntimeClass{}, nil), nodes))
	assert.Nil(t, Find(Admitted(pod, nodev1.RuntimeClass{}, tolerant), nodes))
	assert.NotNil(t, Find(Admitted(pod, *parse[nodev1.RuntimeClass](t, "overhead: {podFixed: {cpu: 2}}"), tolerant), nodes))
}
