package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var shopApp = object.Release{Namespace: "shop", Name: "app"}

// scene is a release in namespace shop, and all around it. By default it is the preview of an install on a cluster in memory.
type scene struct {
	chart  []string
	files  Files
	values map[string]any
	// deployed, if set, is the manifest of the revision that this one upgrades.
	deployed []string
	// cluster holds other objects, and dependency those that a Chart which comes first is about to write.
	cluster, dependency []string
	// expected is expectedApis.
	expected        []string
	offline, update bool
	// applied says that the dependency has had its turn.
	applied bool

	server  func(*clustertest.Server)
	input   func(*draft.Input)
	release func(*Release)
}

// row is a scene with the lines that it leads to, and a twin that differs in the one thing that decides.
type row struct {
	scene
	// want has a pattern for each line of the outcome, and twinWant for each of the twin's.
	want     []string
	twin     func(*scene)
	twinWant []string
}

func runRows(t *testing.T, rows map[string]row) {
	t.Parallel()
	for name, r := range rows {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertLines(t, "the scene", r.outcome(t), r.want)
			r.twin(&r.scene)
			assertLines(t, "its twin", r.outcome(t), r.twinWant)
		})
	}
}

func assertLines(t *testing.T, of string, lines, patterns []string) {
	t.Helper()
	if assert.Len(t, lines, len(patterns), of) {
		for i, pattern := range patterns {
			assert.Regexp(t, pattern, lines[i], of)
		}
	}
}

// outcome has a line for each finding, which starts with "error: " or "warning: ", and then one for each thing not checked.
func (s scene) outcome(t *testing.T) (lines []string) {
	result, err := Run(t.Context(), s.prepare(t))
	require.Equal(t, validate.Fails(result.Findings), err != nil, "%v", err)
	for _, f := range result.Findings {
		lines = append(lines, map[bool]string{true: "warning: ", false: "error: "}[f.Warning]+f.String())
	}
	for _, line := range result.NotChecked {
		lines = append(lines, "not checked: "+line)
	}
	return lines
}

// prepare renders and plans the scene.
func (s scene) prepare(t *testing.T) Release {
	in := draft.Input{Chart: New(t, s.files, s.chart...), Values: draft.Values{Layers: []map[string]any{s.values}}, Release: shopApp, Stack: "dev", Timeout: time.Minute}
	if s.input != nil {
		s.input(&in)
	}
	r := Release{Preview: !s.update, Before: parse(s.deployed), Digests: map[string]string{}, Records: kube.API{Resource: "secrets"}, RecordVerbs: []string{"create"}}
	options := draft.Options{Model: s.model(t), Revision: 1, Operation: plan.Install, Preview: r.Preview}
	request := plan.Request{Release: in.Release, Stack: in.Stack, Policy: in.Policy}
	if s.deployed != nil {
		options.Revision = 2
		options.Operation = plan.Upgrade
		request.InEffect = []plan.Revision{{Number: 1, Objects: r.Before, Deployed: true}}
	}
	for _, o := range r.Before {
		r.Digests[o.Key().ID()] = object.Digest(o.Object)
	}
	d, err := draft.Make(t.Context(), in, options)
	require.NoError(t, err)
	request.Operation = options.Operation
	request.Target = plan.Revision{Number: options.Revision, Objects: d.Record.Objects, Hooks: d.Record.Hooks}
	request.Folder = d.Folder
	request.Live = d.FolderLive
	request, err = live.Survey(t.Context(), options.Model.Cluster, request)
	require.NoError(t, err)
	r.Draft = d
	r.Change = plan.Make(request)
	if s.release != nil {
		s.release(&r)
	}
	return r
}

func (s scene) model(t *testing.T) *model.Model {
	dependencies := []model.Dependency{{Name: "expectedApis", APIs: s.expected, Expected: true, Pending: true}}
	if s.dependency != nil {
		objects := parse(s.dependency)
		snapshot := model.Snapshot{}
		for _, o := range objects {
			snapshot.Add(o.Unstructured)
		}
		base := model.FromCRDs("base", object.OfKind(objects, object.CRD))
		base.Objects = model.Fixed(snapshot)
		base.Pending = !s.applied
		dependencies = append(dependencies, base)
	}
	if s.offline {
		base, err := model.Offline("", nil)
		require.NoError(t, err)
		return model.New(base, dependencies)
	}
	server := clustertest.New(t, parse(slices.Concat([]string{namespace(""), Manifest("v1", "ServiceAccount", "default", "")}, s.cluster))...)
	for _, o := range parse(s.deployed) {
		server.Put(shopApp.Stamp(o))
	}
	if s.server != nil {
		s.server(server)
	}
	catalog, err := server.Client.Rediscover(t.Context())
	require.NoError(t, err)
	return model.New(model.Live(server.Client, catalog), dependencies)
}

var clusterKinds = list("Namespace", "CustomResourceDefinition", "Node", "PersistentVolume", "StorageClass", "IngressClass", "RuntimeClass")

// parse puts each object into namespace shop, unless its kind has none.
func parse(manifests []string) (objects []object.Object) {
	for _, manifest := range manifests {
		o := clustertest.Object(manifest)
		isClusterWide := slices.Contains(clusterKinds, o.GetKind()) || o.Kind().Group == object.ValidatingWebhook.Group
		if !isClusterWide {
			o.SetNamespace(shopApp.Namespace)
		}
		objects = append(objects, o)
	}
	return objects
}

func withChart(manifests ...string) func(*scene) { return func(s *scene) { s.chart = manifests } }

func withCluster(manifests ...string) func(*scene) { return func(s *scene) { s.cluster = manifests } }

func withRelease(change func(*Release)) func(*scene) { return func(s *scene) { s.release = change } }

func goOffline(s *scene) { s.offline = true }

func skipping(name validate.Check) func(*Release) {
	return func(r *Release) { r.SkipChecks = []validate.Check{name} }
}

func list(items ...string) []string { return items }

const (
	privileged  = "securityContext: {privileged: true}"
	twoHandlers = "livenessProbe: {httpGet: {port: 80}, tcpSocket: {port: 80} }"
	sizedSpec   = "{type: object, properties: {size: {type: integer} } }"
)

var (
	baseline   = namespace("pod-security.kubernetes.io/enforce: baseline")
	restricted = namespace("pod-security.kubernetes.io/enforce: restricted")
)

func namespace(labels string) string {
	return WithMetadata(Manifest("v1", "Namespace", "shop", ""), "labels: {"+labels+"}")
}

// podSpec has one container, with some more entries.
func podSpec(container string) string {
	return "spec: {containers: [{name: main, image: app, " + container + " }]}"
}

// inPod adds entries to the pod's spec of a workload.
func inPod(workload, entries string) string {
	return strings.Replace(workload, "containers: [", entries+", containers: [", 1)
}

func deployment(name, container string) string {
	return Manifest("apps/v1", "Deployment", name,
		"spec: {replicas: 1, selector: {matchLabels: {app: web} }, template: {metadata: {labels: {app: web} }, "+podSpec(container)+"} }")
}

func scaled(deployment, replicas string) string {
	return strings.Replace(deployment, "replicas: 1", "replicas: "+replicas, 1)
}

func job(name, container string) string {
	return inPod(Manifest("batch/v1", "Job", name, "spec: {template: {"+podSpec(container)+"} }"), "restartPolicy: Never")
}

func hook(event, manifest string) string {
	return WithMetadata(manifest, "annotations: {helm.sh/hook: "+event+"}")
}

// policy denies an operation on a core resource unless an expression holds.
func policy(operation, resource, expression string) []string {
	const api = "admissionregistration.k8s.io/v1"
	return list(
		Manifest(api, "ValidatingAdmissionPolicy", "rule", fmt.Sprintf(
			`spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [%s], resources: [%s]}]}, validations: [{expression: %q}]}`,
			operation, resource, expression)),
		Manifest(api, "ValidatingAdmissionPolicyBinding", "rule", "spec: {policyName: rule, validationActions: [Deny]}"))
}

// webhook is of the sort Mutating or Validating, and sees the creation of a core resource.
func webhook(sort, resource string) string {
	return Manifest("admissionregistration.k8s.io/v1", sort+"WebhookConfiguration", "gate",
		`webhooks: [{name: gate.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://gate.invalid"}, `+
			`rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [`+resource+`]}]}]`)
}

// grant lets the account helper do something to a core resource, from before the first hook that runs.
func grant(verb, resource string) []string {
	const api = "rbac.authorization.k8s.io/v1"
	return list(
		hook("pre-install", Manifest("v1", "ServiceAccount", "helper", "")),
		hook("pre-install", Manifest(api, "Role", "helper", fmt.Sprintf(`rules: [{apiGroups: [""], resources: [%s], verbs: [%s]}]`, resource, verb))),
		hook("pre-install", Manifest(api, "RoleBinding", "helper",
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: helper}, subjects: [{kind: ServiceAccount, name: helper}]")),
		hook("pre-install", inPod(job("run-helper", ""), "serviceAccountName: helper")))
}
