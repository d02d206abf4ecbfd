package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// own is the name of an object that is called after its release.
const own = "{{ .Release.Name }}"

// paused is a Deployment that makes no pods. The arguments are further fields of its spec, pod and container.
func paused(spec, pod, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %q}, spec: {paused: true, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: app, %s}], %s}}, %s}}`, own, container, pod, spec)
}

func autoscaler(target string) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %[1]q},
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]q}}}`, target)
}

type upgrade struct {
	kind, before, after string
	// edit is made between the two.
	edit   func(k *cluster.Kube, name string)
	inputs string
	// ours is the value at path afterwards. Helm's is the same, unless helms is set.
	path, ours, helms string
}

func patching(kind, manager, patch string) func(*cluster.Kube, string) {
	return func(k *cluster.Kube, name string) { k.Patch(kind, name, manager, patch) }
}

func upgrades(t *testing.T, group, widget string) map[string]upgrade {
	const pod = ".spec.template.spec"
	config := func(data string) string { return e2e.ConfigMap(own, data) }
	env := func(levels ...string) string {
		return paused("", "", "env: [{name: LEVEL, value: "+strings.Join(levels, "}, {name: LEVEL, value: ")+"}]")
	}
	return map[string]upgrade{
		"dropped": {kind: "ConfigMap", before: config("{a: old, b: b}"), after: config("{b: b}"),
			edit: patching("ConfigMap", "kubectl-patch", "{data: {a: patched, c: theirs}}"), path: ".data", ours: `{"b":"b","c":"theirs"}`},
		"null-selector": {kind: "Deployment", before: paused("", "nodeSelector: {k: v, l: v}", ""), after: paused("", "nodeSelector: {k: null, l: v}", ""),
			path: pod + ".nodeSelector", ours: `{"l":"v"}`},
		"null-limit": {kind: "Deployment", before: paused("", "", "resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}"),
			after: paused("", "", "resources: {requests: {cpu: 1}, limits: {cpu: null, memory: 1Gi}}"), path: pod + ".containers[0].resources.limits", ours: `{"memory":"1Gi"}`},
		"repeated": {kind: "Deployment", before: env("info"), after: env("info", "debug"), path: pod + ".containers[0].env[*].value", ours: "info debug", helms: "?"},
		"unscaled": {kind: "Deployment", before: paused("replicas: 3", "", ""), after: paused("", "", ""), path: ".spec.replicas", ours: "1"},
		"autoscaled": {kind: "Deployment", before: paused("replicas: 3", "", ""), after: e2e.Documents(paused("", "", ""), autoscaler(own)),
			path: ".spec.replicas", ours: "3", helms: "1"},
		"autoscaled-outside": {kind: "Deployment", before: paused("replicas: 3", "", ""), after: paused("", "", ""),
			edit: func(k *cluster.Kube, name string) { k.Apply(autoscaler(name)) }, path: ".spec.replicas", ours: "3", helms: "1"},
		"placeholder": {kind: "ConfigMap", before: config(`{ca: "", n1: a}`), after: config(`{ca: "", n1: b}`),
			edit: patching("ConfigMap", "kubectl-patch", "{data: {ca: filled}}"), path: ".data", ours: `{"ca":"filled","n1":"b"}`, helms: `{"ca":"","n1":"b"}`},
		"controlled": {kind: widget, before: e2e.Widget(group, own, "{a: 1, b: 1}"), after: e2e.Widget(group, own, "{a: 1, b: 2}"),
			edit: patching(widget, "operator", "{spec: {a: 7, b: 7}}"), path: ".spec", ours: `{"a":7,"b":2}`},
		"scaled": {kind: "Deployment", before: paused("replicas: 1", "", ""), after: paused("replicas: 1", "", "args: [new]"),
			edit: func(k *cluster.Kube, name string) {
				k.Patch("Deployment", name, "keda", "{spec: {replicas: 6}}", "scale")
			}, path: ".spec.replicas", ours: "6", helms: "1"},
		"exempt": {kind: "Deployment", before: paused("replicas: 1, minReadySeconds: 1", "", ""), after: paused("replicas: 2, minReadySeconds: 2", "", ""),
			edit: patching("Deployment", "kubectl-edit", "{spec: {replicas: 5}}"), inputs: "ignoreDrift: [{kind: Deployment, paths: [spec.replicas, spec.minReadySeconds]}]",
			path: ".spec['replicas','minReadySeconds']", ours: "5 2", helms: "2 2"},
		"replaced": {kind: "ConfigMap", before: config("{a: old}"), after: config("{a: new}"),
			edit: func(k *cluster.Kube, name string) { rewrite(t, k, "ConfigMap", name, "kubectl-replace", unmark) }, path: ".data.a", ours: "new"},
		"duplicate": {kind: "ConfigMap", before: config("{a: first}"), after: e2e.Documents(config("{a: first}"), config("{a: last}")), path: ".data.a", ours: "last"},
	}
}

func TestWhatAnUpgradeDoesToAField(t *testing.T) {
	k, s := start(t)
	helms := shared.Kube(t)
	group, widget := widgets(k)
	cases := upgrades(t, group, widget)
	var charts []string
	for name, c := range cases {
		s.Helm(3, "install", name, s.Templates(name, c.before), "--namespace", helms.Namespace)
		charts = append(charts, stack.Chart(name, "chart: ./"+name+", "+c.inputs))
	}
	s.Resources(charts...)
	s.Must(up...)

	for name, c := range cases {
		if c.edit != nil {
			c.edit(k, name)
			c.edit(helms, name)
		}
		output, err := s.StartHelm(3, "upgrade", name, s.Templates(name, c.after), "--namespace", helms.Namespace).Wait()
		require.True(t, err == nil || c.helms == "?", "%s: %s", name, output)
	}
	preview := s.Report("preview")
	assert.Contains(t, preview.Said("exempt"), "keeps spec.replicas as the cluster has it")
	assert.Contains(t, preview.Said("autoscaled-outside"), "keeps spec.replicas as the cluster has it")
	assert.NotContains(t, preview.Said("unscaled"), "keeps")
	assert.Contains(t, preview.Said("duplicate"), "this last copy wins")
	s.Must(up...)

	for name, c := range cases {
		assert.Equal(t, c.ours, field(k, c.kind, name, c.path), name)
		switch found := field(helms, c.kind, name, c.path); c.helms {
		case "":
			assert.Equal(t, c.ours, found, "%s, by Helm", name)
		case "?":
		default:
			assert.Equal(t, c.helms, found, "%s, by Helm", name)
		}
	}
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")
}

func TestAdoptedReleaseLosesWhatTheChartDropsWhateverItsManagerWasCalled(t *testing.T) {
	k, s := start(t)
	sidecar := strings.Replace(paused("", "", ""), "containers: [", "containers: [{name: sidecar, image: proxy}, ", 1)
	s.Helm(3, "install", "app", s.Templates("app", sidecar), "--namespace", k.Namespace)
	rewrite(t, k, "Deployment", "app", "helm", func(live *unstructured.Unstructured) {
		entries := live.GetManagedFields()
		for i := range entries {
			entries[i].Manager = strings.Replace(entries[i].Manager, "helm", "another-deployer", 1)
		}
		live.SetManagedFields(entries)
	})
	require.Contains(t, field(k, "Deployment", "app", ".metadata.managedFields[*].manager"), "another-deployer")

	s.Templates("app", paused("", "", ""))
	s.Resources(stack.Chart("app", "chart: ./app, takeOwnership: true"))
	s.Must(up...)

	assert.Equal(t, "main", field(k, "Deployment", "app", ".spec.template.spec.containers[*].name"))
}

func TestBundleThatAHookWroteWithKubectlIsNoDrift(t *testing.T) {
	k, s := start(t)
	const kind = "ValidatingWebhookConfiguration"
	s.Templates("app", fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %s, metadata: {name: %s}, webhooks: [{name: a.example.com,
  admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 5, clientConfig: {caBundle: "", service: {name: a, namespace: a}}}]}`, kind, k.Namespace))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	k.Merge(kind, k.Namespace, "kubectl-patch", "{webhooks: [{name: a.example.com, clientConfig: {caBundle: Y2E=}}]}")
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")

	k.Merge(kind, k.Namespace, "kubectl-patch", "{webhooks: [{name: a.example.com, timeoutSeconds: 9}]}")
	assert.Contains(t, s.Up("--skip-preview", "--refresh"), "changed at webhooks[a.example.com].timeoutSeconds")
	assert.Equal(t, "5 Y2E=", field(k, kind, k.Namespace, ".webhooks[0]['timeoutSeconds','clientConfig.caBundle']"))
}

func TestGrownClaimBlocksAnUpgradeOnlyWithoutIgnoreDrift(t *testing.T) {
	k, s := start(t)
	k.Apply("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + k.Namespace + "}, provisioner: none, allowVolumeExpansion: true}")
	s.Templates("app", strings.Replace(e2e.Claim("data"), "spec: {", "spec: {storageClassName: "+k.Namespace+", ", 1), e2e.ConfigMap("config", `{v: "{{ .Values.v }}"}`))
	s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, values: {v: 1}"))
	s.Must(up...)
	k.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {storageClassName: %[1]s, accessModes: [ReadWriteOnce],
  capacity: {storage: 1Gi}, hostPath: {path: /none}, claimRef: {namespace: %[1]s, name: data}}}`, k.Namespace))
	k.Patch("PersistentVolumeClaim", "data", "kubectl-patch", "{spec: {volumeName: "+k.Namespace+"}}")
	k.WaitFor("PersistentVolumeClaim", "data", cluster.Has(".status.phase", "Bound"))
	k.Patch("PersistentVolumeClaim", "data", "kubectl-patch", "{spec: {resources: {requests: {storage: 5Gi}}}}")

	s.Resources(stack.Chart("app", "chart: ./app, values: {v: 2}"))
	assert.Contains(t, s.Fails("preview"), "cannot shrink from 5Gi to 1Gi")
	s.Resources(stack.Chart("app", "chart: ./app, values: {v: 2}, ignoreDrift: [{kind: PersistentVolumeClaim, paths: [spec.resources]}]"))
	s.Up()

	assert.Equal(t, "5Gi", field(k, "PersistentVolumeClaim", "data", ".spec.resources.requests.storage"))
	assert.Equal(t, "2", field(k, "ConfigMap", "config", ".data.v"))
}

func TestDestroyDeletesReplacedObjectsButNotDataThatSomeoneMadeAgain(t *testing.T) {
	k, s := start(t)
	group, widget := widgets(k)
	s.Templates("app", e2e.ConfigMap("replaced", "{a: b}"), e2e.Widget(group, "replaced", "{a: b}"), e2e.Widget(group, "restored", "{a: b}"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	rewrite(t, k, "ConfigMap", "replaced", "kubectl-replace", unmark)
	rewrite(t, k, widget, "replaced", "kubectl-replace", unmark)
	k.Delete(widget, "restored")
	k.Apply(e2e.Widget(group, "restored", "{a: b}"))

	assert.Contains(t, s.Destroy("--skip-preview"), "restored, since someone has made it again")

	assert.Nil(t, k.Get("ConfigMap", "replaced"))
	assert.Nil(t, k.Get(widget, "replaced"))
	assert.NotNil(t, k.Get(widget, "restored"))
}

func TestManagedFieldsAtAVersionThatTheCRDHasDroppedStopNoUpgrade(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	widget, current := "widgets."+group, e2e.WidgetCRD(group, e2e.AnySpec)
	k.Apply(current + "    - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: " + e2e.AnySpec + "}}\n")
	s.Templates("app", e2e.Widget(group, "app", `{size: "{{ .Values.size }}"}`))
	s.Resources(stack.Chart("app", "chart: ./app, values: {size: 1}"))
	k.WaitFor("CustomResourceDefinition", widget, cluster.Is("Established"))
	s.Must(up...)
	k.Apply("{apiVersion: " + group + "/v1beta1, kind: Widget, metadata: {name: app}, spec: {theirs: x}}")
	k.Apply(current)
	k.Eventually("server-side apply to fail on the old entry", func() bool {
		probe := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1", "kind": "Widget", "metadata": map[string]any{"name": "app"}}}
		_, err := k.Resource(widget).Apply(t.Context(), "app", probe, metav1.ApplyOptions{FieldManager: "probe", DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "invalid group/version")
	})

	s.Resources(stack.Chart("app", "chart: ./app, values: {size: 2}"))
	s.Up()

	assert.JSONEq(t, `{"size": "2", "theirs": "x"}`, field(k, widget, "app", ".spec"))
}
