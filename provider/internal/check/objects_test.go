package check

import (
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

var forbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("not today"))

func TestAPIs(t *testing.T) {
	widget := Widget("blue", "size: 1")
	crd := WidgetCRD(sizedSpec)
	runRows(t, map[string]row{
		"a kind that nothing provides, unless a dependency does": {
			scene: scene{chart: list(widget)},
			want:  list(`^error: app/templates/all.yaml: Widget shop/blue: nothing provides example.com/v1 Widget \[apis\]$`),
			twin:  func(s *scene) { s.dependency = list(crd) },
		},
		"a version that is gone": {
			scene: scene{chart: list(strings.Replace(job("batch", ""), "batch/v1", "batch/v1beta1", 1))},
			want:  list(`^error: .*batch/v1beta1 Job will not be served; the cluster has it as batch/v1 \[apis\]$`),
			twin:  withChart(job("batch", "")),
		},
		"a hook before the chart's CRD, unless that is in crds/": {
			scene: scene{chart: list(crd, hook("pre-install", widget))},
			want:  list(`^error: .*this pre-install hook comes before the chart's CRD for example.com/v1 Widget`),
			twin: func(s *scene) {
				s.chart = list(hook("pre-install", widget))
				s.files = Files{"crds/widgets.yaml": crd}
			},
		},
		"the chart's own pods may register the kind of a later hook": {
			scene:    scene{chart: list(hook("post-install", widget))},
			want:     list(`^warning: .*nothing provides`),
			twin:     withChart(hook("pre-install", widget)),
			twinWant: list(`^error: .*nothing provides`),
		},
		"a test that doesn't run needs nothing": {
			scene:    scene{chart: list(hook("test", widget))},
			twin:     func(s *scene) { s.input = func(in *draft.Input) { in.Policy.RunTests = true } },
			twinWant: list(`nothing provides`),
		},
		"offline, a kind that was deployed is taken on trust": {
			scene:    scene{offline: true, chart: list(widget), deployed: list(widget)},
			want:     list(`^not checked: example.com/v1 Widget objects, whose CRD is in the cluster and not from a dependency$`),
			twin:     func(s *scene) { s.deployed = nil },
			twinWant: list(`^error: .*nothing provides`),
		},
	})
}

func TestValidation(t *testing.T) {
	invalid := job("migrate", twoHandlers)
	runRows(t, map[string]row{
		"a built-in rule": {
			scene: scene{chart: list(deployment("web", twoHandlers))},
			want:  list(`^error: .*Deployment shop/web: .*handler type \[validation\]$`),
			twin:  withChart(deployment("web", "")),
		},
		"a CRD's rule": {
			scene: scene{chart: list(Widget("blue", "size: big")), cluster: list(WidgetCRD(sizedSpec))},
			want:  list(`^error: .*Widget shop/blue: spec.size: .*integer.* \[validation\]$`),
			twin:  withChart(Widget("blue", "size: 1")),
		},
		"an unchanged object under a dependency's new CRD": {
			scene: scene{
				chart: list(Widget("blue", "size: 1")), deployed: list(Widget("blue", "size: 1")),
				cluster: list(WidgetCRD(sizedSpec)), dependency: list(WidgetCRD("{type: object}")),
			},
			want: list(`^warning: .*Widget shop/blue: spec.size: unknown field`),
			twin: func(s *scene) { s.dependency = nil },
		},
		"a CRD that can't be read": {
			scene: scene{chart: list(Widget("blue", "size: big")), cluster: list(WidgetCRD(sizedSpec)), server: func(s *clustertest.Server) {
				s.Fail("get CustomResourceDefinition widgets.example.com", clustertest.Always, forbidden)
			}},
			want:     list(`^not checked: the fields of Widget.example.com objects, since their CRD could not be read$`),
			twin:     func(s *scene) { s.server = nil },
			twinWant: list(`^error: .*spec.size`),
		},
		"an invalid hook is an error only at its event": {
			scene:    scene{chart: list(hook("pre-upgrade", invalid))},
			want:     list(`^warning: .*Job shop/migrate: .*handler type \(this pre-upgrade hook doesn't run now, and will fail when it does\) \[validation\]$`),
			twin:     func(s *scene) { s.deployed = list(ConfigMap("old", "")) },
			twinWant: list(`^error: .*Job shop/migrate: .*handler type \[validation\]$`),
		},
		"an invalid delete hook, unless hooks are disabled": {
			scene: scene{chart: list(hook("pre-delete", invalid))},
			want:  list(`^warning: .*this pre-delete hook doesn't run now.*; disableHooks lets a destroy past it`),
			twin:  func(s *scene) { s.input = func(in *draft.Input) { in.Policy.DisableHooks = true } },
		},
		"a hook that is no object": {
			scene:    scene{chart: list("{metadata: {name: a, annotations: {helm.sh/hook: pre-install} } }")},
			want:     list(`^error: .*so that pre-install hook can't run \[validation\]$`),
			twin:     withChart("{metadata: {name: a, annotations: {helm.sh/hook: pre-delete} } }"),
			twinWant: list(`^warning: .*so that pre-delete hook can't run`),
		},
		"only a hook may have a generated name": {
			scene: scene{chart: list("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-} }")},
			want:  list(`^error: .*it has the generateName a- and no name.* \[validation\]$`),
			twin:  withChart(hook("pre-install", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-} }")),
		},
	})
}

func TestImmutable(t *testing.T) {
	frozen := func(value string) string {
		return Manifest("v1", "ConfigMap", "settings", "immutable: true, data: {a: "+value+"}")
	}
	web := deployment("web", "")
	runRows(t, map[string]row{
		"a new selector": {
			scene: scene{deployed: list(web), chart: list(strings.ReplaceAll(web, "app: web", "app: site"))},
			want:  list(`^error: .*Deployment shop/web: spec.selector.matchLabels.app: cannot change.* \[immutable\]$`),
			twin:  withChart(scaled(web, "2")),
		},
		"a live object that can't be read": {
			scene: scene{deployed: list(frozen("one")), chart: list(frozen("two")), server: func(s *clustertest.Server) {
				s.Fail("get ConfigMap shop/settings", clustertest.Always, forbidden)
			}},
			want:     list(`^not checked: the owners and immutable fields of ConfigMap shop/settings, which could not be read$`),
			twin:     func(s *scene) { s.server = nil },
			twinWant: list(`^error: .*\[immutable\]$`),
		},
	})
}

func TestDuplicates(t *testing.T) {
	service := func(name, port string) string {
		return Manifest("v1", "Service", name, "spec: {type: NodePort, ports: [{port: 80, nodePort: "+port+"}]}")
	}
	runRows(t, map[string]row{
		"two copies that differ fail only an install": {
			scene:    scene{chart: list(ConfigMap("twice", "a: one"), ConfigMap("twice", "a: two"))},
			want:     list(`^error: .*ConfigMap shop/twice: is also defined, differently.* \[duplicates\]$`),
			twin:     func(s *scene) { s.deployed = list(ConfigMap("twice", "a: one")) },
			twinWant: list(`^warning: .*this last copy wins`),
		},
		"a node port": {
			scene: scene{chart: list(service("a", "30001"), service("b", "30001"))},
			want:  list(`^error: .*Service shop/b: spec.ports\[0\].nodePort: is also a node port of Service shop/a \[duplicates\]$`),
			twin:  withChart(service("a", "30001"), service("b", "30002")),
		},
	})
}

func TestPatches(t *testing.T) {
	patched := func(in *draft.Input) {
		in.Values.Patches = []kustomize.Patch{{Name: "patches[0]", Body: clustertest.Object(ConfigMap("settings", "a: b")).Object}}
	}
	runRows(t, map[string]row{
		"a patch that matches nothing": {
			scene: scene{chart: list(ConfigMap("other", "")), input: patched},
			want:  list(`^error: patches\[0\]: it matches no rendered object or hook.* \[patches\]$`),
			twin:  withChart(ConfigMap("settings", "")),
		},
		"a lookup that is not answered may bring its object": {
			scene:    scene{offline: true, chart: list(`{{ $_ := lookup "v1" "Secret" "shop" "a" }}`), input: patched},
			want:     list(`^warning: patches\[0\]: .*unless that depends on what this preview doesn't know`),
			twin:     func(s *scene) { s.offline = false },
			twinWant: list(`^error: patches\[0\]`),
		},
	})
}

func TestDependencies(t *testing.T) {
	installedIn := func(stack string) string {
		return WithMetadata(WidgetCRD(sizedSpec), "annotations: {"+object.Stack+": "+stack+", "+object.InstalledBy+": shop/crds}")
	}
	lucky := scene{chart: list(Widget("blue", "")), cluster: list(installedIn("dev"))}
	want := list(`^warning: this chart uses Widget.example.com, whose CRD release shop/crds of this stack installed.* \[dependencies\]$`)
	runRows(t, map[string]row{
		"unless it is a dependency's":  {scene: lucky, want: want, twin: func(s *scene) { s.dependency = s.cluster }},
		"unless it is another stack's": {scene: lucky, want: want, twin: withCluster(installedIn("prod"))},
	})
}

func TestValuesSchema(t *testing.T) {
	skipped := scene{
		chart:   list("# {{ .Values.port }}"),
		files:   Files{"values.schema.json": `{"properties": {"port": {"type": "integer"}}}`},
		values:  map[string]any{"port": "http"},
		input:   func(in *draft.Input) { in.SkipSchema = true },
		release: skipping(validate.ValuesSchema),
	}
	want := list(`(?s)^warning: .*port.*integer.*\(skipChecks lets it pass\) \[schema\]$`)
	runRows(t, map[string]row{
		"a skipped schema still warns": {scene: skipped, want: want, twin: func(s *scene) { s.values = map[string]any{"port": int64(80)} }},
		"but not of unknown values":    {scene: skipped, want: want, twin: func(s *scene) { s.values = map[string]any{"port": draft.Unknown{}} }},
	})
}

func TestPlan(t *testing.T) {
	after := func(name, other string) string {
		return WithMetadata(ConfigMap(name, ""), "annotations: {"+order.DependsOn+": /namespaces/shop/ConfigMap/"+other+"}")
	}
	noisy := func(size int) string {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		return "# " + base64.StdEncoding.EncodeToString(data) + "\n" + ConfigMap("noisy", "")
	}
	runRows(t, map[string]row{
		"someone else's object, even with skipChecks": {
			scene: scene{chart: list(ConfigMap("theirs", "")), cluster: list(ConfigMap("theirs", "")), release: skipping(validate.Plan)},
			want:  list(`^error: .*ConfigMap shop/theirs: .*takeOwnership.* \[plan\]$`),
			twin:  func(s *scene) { s.input = func(in *draft.Input) { in.Policy.TakeOwnership = true } },
		},
		"a cycle of depends-on annotations": {
			scene: scene{chart: list(after("a", "b"), after("b", "a"))},
			want:  list(`(?s)^error: .*annotations form a cycle.* \[plan\]$`),
			twin:  withChart(after("a", "b"), ConfigMap("b", "")),
		},
		"a record that is too large": {
			scene: scene{chart: list(noisy(900 << 10))},
			want:  list(`^error: .*record.*1 MiB.* \[plan\]$`),
			twin:  withChart(noisy(1 << 10)),
		},
	})
}
