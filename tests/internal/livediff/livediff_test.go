package livediff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) map[string]any {
	var object map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &object))
	return object
}

func TestOnlyWhatTheClusterChoosesMayDiffer(t *testing.T) {
	core := func(kind, fields string) string { return "{apiVersion: v1, kind: " + kind + ", " + fields + "}" }
	role := func(fields string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, " + fields + "}"
	}
	nodePort := func(number, managed string) string {
		return core("Service", `metadata: {managedFields: [{fieldsV1: {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {`+managed+
			`}}}}}]}, spec: {ports: [{port: 80, protocol: TCP, nodePort: `+number+`}]}`)
	}
	for name, c := range map[string]struct {
		ours, helms string
		paths       []string
	}{
		"metadata and status": {
			ours:  `{metadata: {uid: uid-1, resourceVersion: "1", generation: 1, creationTimestamp: a, managedFields: [{}]}, status: {a: 1}}`,
			helms: `{metadata: {uid: uid-2, resourceVersion: "2", generation: 2, creationTimestamp: b}}`,
		},
		"a nested status":  {`{spec: {status: 1}}`, `{spec: {status: 2}}`, []string{".spec.status"}},
		"a left key":       {`{data: {a: x, b: x}}`, `{data: {a: x}}`, []string{".data.b"}},
		"empty and absent": {`{a: "", b: null, c: {}, d: []}`, `{}`, []string{".a", ".b", ".c", ".d"}},
		"a type":           {`{a: "1"}`, `{a: 1}`, []string{".a"}},
		"a list's order":   {`{a: [x, z]}`, `{a: [z, x]}`, []string{".a[0]", ".a[1]"}},
		"a list's length":  {`{a: [x]}`, `{a: [x, z]}`, []string{".a[1]"}},
		"an absent object": {`null`, `{}`, []string{""}},
		"two absent":       {ours: `null`, helms: `null`},
		"a deletion":       {`{metadata: {deletionTimestamp: a}}`, `{metadata: {}}`, []string{".metadata.deletionTimestamp"}},
		"bookkeeping": {
			ours: `{metadata: {annotations: {helmchain/stack: a, deployment.kubernetes.io/revision: "2"}}}`, helms: `{metadata: {}}`,
		},
		"another annotation": {`{metadata: {annotations: {a: b}}}`, `{metadata: {}}`, []string{".metadata.annotations"}},
		"two namespaces": {
			ours:  `{metadata: {namespace: a, annotations: {meta.helm.sh/release-namespace: a}}}`,
			helms: `{metadata: {namespace: b, annotations: {meta.helm.sh/release-namespace: b}}}`,
		},
		"a wrong release namespace": {
			`{metadata: {namespace: a, annotations: {meta.helm.sh/release-namespace: c}}}`,
			`{metadata: {namespace: b, annotations: {meta.helm.sh/release-namespace: b}}}`,
			[]string{".metadata.annotations.meta.helm.sh/release-namespace"},
		},
		"a repeated UID": {ours: `{metadata: {uid: uid-1}, selector: uid-1}`, helms: `{metadata: {uid: uid-2}, selector: uid-2}`},
		"an owner": {
			`{metadata: {ownerReferences: [{name: a, uid: a}]}}`, `{metadata: {ownerReferences: [{name: b, uid: b}]}}`,
			[]string{".metadata.ownerReferences[0].name"},
		},
		"cluster IPs": {
			ours: core("Service", `spec: {clusterIP: a, clusterIPs: [a]}`), helms: core("Service", `spec: {clusterIP: b, clusterIPs: [b]}`),
		},
		"a headless Service":  {core("Service", `spec: {clusterIP: a}`), core("Service", `spec: {clusterIP: None}`), []string{".spec.clusterIP"}},
		"another kind's IP":   {core("Widget", `spec: {clusterIP: a}`), core("Widget", `spec: {clusterIP: b}`), []string{".spec.clusterIP"}},
		"allocated nodePorts": {ours: nodePort("30001", ""), helms: nodePort("30002", "")},
		"chosen nodePorts":    {nodePort("30001", `"f:nodePort": {}`), nodePort("30002", `"f:nodePort": {}`), []string{".spec.ports[0].nodePort"}},
		"a pod's place": {
			ours:  core("Pod", `spec: {nodeName: a, volumes: [{name: kube-api-access-aaaaa}]}`),
			helms: core("Pod", `spec: {nodeName: b, volumes: [{name: kube-api-access-bbbbb}]}`),
		},
		"a provisioned volume": {
			ours:  core("PersistentVolumeClaim", `metadata: {uid: uid-1}, spec: {volumeName: pvc-uid-1}`),
			helms: core("PersistentVolumeClaim", `metadata: {uid: uid-2}, spec: {}`),
		},
		"a named volume": {
			core("PersistentVolumeClaim", `spec: {volumeName: a}`), core("PersistentVolumeClaim", `spec: {}`), []string{".spec.volumeName"},
		},
		"tokens": {
			ours:  core("Secret", `type: kubernetes.io/service-account-token, data: {token: a}`),
			helms: core("Secret", `type: kubernetes.io/service-account-token, data: {token: b}`),
		},
		"other secrets":    {core("Secret", `data: {token: a}`), core("Secret", `data: {token: b}`), []string{".data.token"}},
		"aggregated rules": {ours: role(`aggregationRule: {}, rules: [a]`), helms: role(`aggregationRule: {}`)},
		"written rules":    {role(`rules: [a]`), role(`rules: [b]`), []string{".rules[0]"}},
	} {
		t.Run(name, func(t *testing.T) {
			ours := parse(t, c.ours)
			var paths []string
			for _, d := range Differences(ours, parse(t, c.helms)) {
				paths = append(paths, d.Path)
			}
			assert.Equal(t, c.paths, paths)
			assert.Equal(t, parse(t, c.ours), ours, "the argument was changed")
		})
	}
}

func TestALineGivesThePathAndBothValues(t *testing.T) {
	assert.Equal(t, []string{`.data.a: ours is "x", Helm's is absent`}, Compare(parse(t, `data: {a: x}`), parse(t, `data: {}`)))
}
