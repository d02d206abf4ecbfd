package check

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func node(labels, taints string) string {
	return "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {" + labels + "}}, spec: {taints: [" + taints + "]}, status: {allocatable: {cpu: 4, memory: 8Gi}}}"
}

func forbidding(verb, kind string) func(*clustertest.Server) {
	return func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.Verb != verb || r.Key.Kind != kind {
				return nil
			}
			return apierrors.NewForbidden(schema.GroupResource{Resource: kind}, r.Key.Name, errors.New("no right"))
		})
	}
}

var onSSD = inPod(deployment("web", ""), "nodeSelector: {disk: ssd}")

func TestScheduling(t *testing.T) {
	hdd := list(node("disk: hdd", ""))
	tainted := node("", "{key: pool, value: db, effect: NoSchedule}")
	misplaced := scene{chart: list(onSSD), cluster: hdd}
	warns := list(`^warning: .*Deployment shop/web: no node suits its nodeSelector: none has the label disk=ssd, only hdd\. .* is added \[scheduling\]$`)
	daemon := strings.NewReplacer("Deployment", "DaemonSet", "replicas: 1, ", "").Replace
	large := deployment("web", "resources: {limits: {memory: 9Gi} }")
	tooLarge := list(`^warning: .*no node suits its requests: none has 9Gi of memory allocatable, only up to 8Gi\.`)
	sandboxed := inPod(deployment("web", ""), "runtimeClassName: sandbox")
	sandbox := func(fields string) string {
		return Manifest("node.k8s.io/v1", "RuntimeClass", "sandbox", "handler: a, "+fields)
	}
	migrate := inPod(job("migrate", ""), "nodeSelector: {disk: ssd}")
	byValue := scene{chart: list(inPod(deployment("web", ""), "nodeSelector: {disk: 'x{{ .Values.a | toString | sha1sum | trunc 8 }}'}")), cluster: hdd, values: map[string]any{"a": "ssd"}}
	withValue := func(value any) func(*scene) { return func(s *scene) { s.values = map[string]any{"a": value} } }
	quotesLabel := list(`none has the label disk=x`)
	runRows(t, map[string]row{
		"a node has the label":    {scene: misplaced, want: warns, twin: withCluster(node("disk: ssd", ""))},
		"there are no replicas":   {scene: misplaced, want: warns, twin: withChart(scaled(onSSD, "0"))},
		"the workload stays":      {scene: misplaced, want: warns, twin: func(s *scene) { s.deployed = s.chart }},
		"an update finds out":     {scene: misplaced, want: warns, twin: func(s *scene) { s.update = true }},
		"a DaemonSet may be idle": {scene: misplaced, want: warns, twin: withChart(daemon(onSSD))},
		"but not too large":       {scene: scene{chart: list(daemon(large)), cluster: hdd}, want: tooLarge, twin: withChart(daemon(deployment("web", "")))},
		"a limit is a request too": {
			scene: scene{chart: list(large), cluster: hdd}, want: tooLarge,
			twin: withChart(deployment("web", "resources: {requests: {memory: 1Gi}, limits: {memory: 9Gi} }")),
		},
		"so is a LimitRange's default": {
			scene: scene{chart: list(deployment("web", "")), cluster: append(list(Manifest("v1", "LimitRange", "a", "spec: {limits: [{type: Container, default: {memory: 9Gi} }]}")), hdd...)},
			want:  tooLarge, twin: withCluster(hdd...),
		},
		"a hook, unless it is a test": {
			scene: scene{chart: list(hook("pre-install", migrate)), cluster: hdd}, want: list(`^warning: .*Job shop/migrate: no node suits`),
			twin: withChart(hook("test", migrate)),
		},
		"a Job, unless it is suspended": {
			scene: scene{chart: list(migrate), cluster: hdd}, want: list(`Job shop/migrate: no node suits`),
			twin: withChart(strings.Replace(migrate, "spec: {", "spec: {suspend: true, ", 1)),
		},
		"a bare pod": {
			scene: scene{chart: list(inPod(Manifest("v1", "Pod", "one", podSpec("")), "nodeName: b")), cluster: hdd},
			want:  list(`Pod shop/one: no node suits its nodeName: none is named b`), twin: withChart(inPod(Manifest("v1", "Pod", "one", podSpec("")), "nodeName: a")),
		},
		"a RuntimeClass picks nodes": {
			scene: scene{chart: list(sandboxed), cluster: hdd, dependency: list(sandbox("scheduling: {nodeSelector: {disk: ssd} }"))}, want: warns,
			twin: withCluster(node("disk: ssd", "")),
		},
		"a RuntimeClass tolerates": {
			scene: scene{chart: list(sandboxed), cluster: list(tainted, sandbox(""))}, want: list(`no node suits its tolerations: .*pool=db:NoSchedule`),
			twin: withCluster(tainted, sandbox("scheduling: {tolerations: [{operator: Exists}]}")),
		},
		"a webhook may change the pod": {
			scene: misplaced, want: warns, twin: withCluster(hdd[0], webhook("Mutating", "pods")),
			twinWant: list(`or a mutating webhook changes them \[scheduling\]$`, `^not checked: .*webhook`),
		},
		"a cluster with no nodes": {
			scene: misplaced, want: warns, twin: withCluster(), twinWant: list(`^not checked: whether a node fits the pods, since the cluster has no nodes yet$`),
		},
		"nodes that can't be listed": {
			scene: misplaced, want: warns, twin: func(s *scene) { s.server = forbidding("list", "Node") },
			twinWant: list(`^not checked: whether a node fits the pods, since the nodes could not be listed$`),
		},
		"offline":           {scene: misplaced, want: warns, twin: goOffline, twinWant: list(`^not checked: whether a node fits the pods, since this preview is offline$`)},
		"an unknown label":  {scene: byValue, want: quotesLabel, twin: withValue(draft.Unknown{})},
		"a label is secret": {scene: byValue, want: quotesLabel, twin: withValue(draft.Secret{Value: "ssd"}), twinWant: list(`no node suits its nodeSelector\. Correct`)},
	})
}

func TestNodesAreListedOnceUnlessAnUpdateMayHaveAddedSome(t *testing.T) {
	var lists atomic.Int32
	var server *clustertest.Server
	r := scene{chart: list(onSSD), cluster: list(node("disk: hdd", "")), server: func(s *clustertest.Server) { server = s }}.prepare(t)
	server.Intercept(func(r clustertest.Request) error {
		if r.Key.GroupKind == object.Node {
			lists.Add(1)
		}
		return nil
	})
	p, err := prepare(t.Context(), r)
	require.NoError(t, err)
	findings := func() int {
		report, err := checkScheduling(t.Context(), p)
		require.NoError(t, err)
		return len(report.Findings)
	}
	assert.Equal(t, 1, findings())
	server.Put(clustertest.Object(node("disk: ssd", "")))
	assert.Equal(t, 1, findings())
	assert.EqualValues(t, 1, lists.Load())

	p.Preview = false
	assert.Zero(t, findings())
	assert.Zero(t, findings())
	assert.EqualValues(t, 2, lists.Load())
}
