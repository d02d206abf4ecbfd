package data

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// allowed returns the permissions in the command that a refusal prints.
func allowed(refusal string) []string {
	_, list, _ := strings.Cut(stack.Remedy(refusal), "'[")
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`",]'`, r) })
}

// bare makes a stack of one Chart, and returns the way to take the manifests out of it.
func bare(s *stack.Stack, manifests ...string) (strip func()) {
	s.Templates("app", e2e.When("not .Values.bare", manifests...))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60"))
	s.Must(up...)
	return func() { s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, values: {bare: true}")) }
}

func TestDataIsAllThatTheGarbageCollectorWouldTake(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	widgets, role := "widgets."+group, k.Namespace+"-role"
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Finalized(e2e.Widget(group, "bucket", "{}")),
		e2e.Claim("near"), e2e.Claim("far"), e2e.Claim("wide"), e2e.ConfigMap("between", "{}")))
	strip := bare(s, e2e.ConfigMap("owner", "{}"), e2e.Widget(group, "database", "{}"), e2e.Widget(group, "finalized", "{}"), e2e.ConfigMap("composite", "{}"),
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "+role+"}}")
	k.Own("ConfigMap", "owner", claim, "near")
	k.Own(widgets, "database", "ConfigMap", "between")
	k.Own("ConfigMap", "between", claim, "far")
	k.Own("ClusterRole", role, claim, "wide")
	k.Own("ConfigMap", "composite", widgets, "bucket")
	k.Patch(widgets, "finalized", "operator", "{metadata: {finalizers: [foregroundDeletion]}}")
	survive := pin(t, k, claim+"/near", claim+"/far", claim+"/wide", widgets+"/bucket", widgets+"/finalized")

	strip()
	want := []string{
		permission(k, claim, "near"), permission(k, claim, "far"), permission(k, claim, "wide"), permission(k, "Widget", "bucket"), permission(k, "Widget", "finalized"),
	}
	assert.ElementsMatch(t, want, allowed(s.Fails("preview")))
	refusal := s.Fails(up...)
	assert.ElementsMatch(t, want, allowed(refusal))
	assert.Contains(t, refusal, named(k, "Widget", "database")+" with "+named(k, claim, "far"))
	s.Config("helmchain:protectData", "true")
	assert.Contains(t, s.Fails(destroy...), named(k, "ConfigMap", "owner")+" with "+named(k, claim, "near"))
	survive()

	s.Follow(refusal)
	s.Must(up...)
	k.WaitFor(claim, "near", cluster.Gone)
}

func TestWhatCanBeMadeAgainIsNoData(t *testing.T) {
	k, s := start(t)
	s.DetectRaces()
	group, space := e2e.Group(k), k.Namespace+"-own"
	ephemeral := "volumes: [{name: cache, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]"
	s.Templates("app", hooked(e2e.Claim("scratch"), "pre-install,pre-upgrade", "helm.sh/hook-delete-policy: before-hook-creation"),
		e2e.When("not .Values.bare", e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "monitor", "{}"), namespace(space),
			e2e.InPod(e2e.Deployment("web", ""), ephemeral), secret("given", "{password: fixed}")))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	scratch := k.Get(claim, "scratch").GetUID()
	require.Len(t, k.List(claim, ""), 2)

	s.Resources(stack.Chart("app", "chart: ./app, values: {bare: true}"))
	assert.NotContains(t, s.Up(), "data loss")
	assert.NotEqual(t, scratch, k.Get(claim, "scratch").GetUID())
	assert.Nil(t, k.Get(crd, "widgets."+group))
	assert.Nil(t, k.Get("Namespace", space))
}

const statefulSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: {{ .Values.policy }}, whenScaled: {{ .Values.policy }} }
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: example.invalid/db}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

func TestAStatefulSetsClaimsAreNamedAlikeWithAndWithoutACluster(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.When(".Values.replicas", statefulSet))
	program := func(replicas int) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, values: {policy: Delete, replicas: %d}", replicas)))
	}
	program(2)
	s.Must(up...)
	survive := pin(t, k, claim+"/data-db-0", claim+"/data-db-1")
	first, second := permission(k, claim, "data-db-0"), permission(k, claim, "data-db-1")

	s.Config("helmchain:previewMode", "offline")
	for replicas, want := range [][]string{{first, second}, {second}} {
		program(replicas)
		assert.Equal(t, want, allowed(s.Fails("preview")))
		assert.Equal(t, want, allowed(s.Fails(up...)))
	}
	survive()
}

func TestARollbackLeavesTheOlderClaimsThatItsStatefulSetAdopted(t *testing.T) {
	k, s := start(t)
	k.Apply(e2e.Claim("data-db-0"))
	survive := pin(t, k, claim+"/data-db-0")
	s.Templates("app", e2e.When(".Values.replicas", statefulSet), hookJob("slow", "post-install", "2s"), hookJob("check", "post-upgrade", "fail"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)

	s.Resources(stack.Chart("app", "chart: ./app, atomic: true, values: {policy: Delete, replicas: 1}"))
	e2e.AssertLine(t, s.Fails(up...), "keeping "+named(k, "StatefulSet", "db"), named(k, claim, "data-db-0"))
	survive()
}

func TestAGeneratedSecretIsDataWhereTheReleaseHasClaims(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.When(".Values.replicas", statefulSet),
		e2e.When("not .Values.bare", secret(own+"generated", "{password: '{{ randAlphaNum 12 | sha256sum }}'}"), secret(own+"given", "{password: fixed}")))
	program := func(values string) {
		s.Resources(stack.Chart("db", "chart: ./app, values: {policy: Retain, replicas: 1, "+values+"}"), stack.Chart("web", "chart: ./app, values: {"+values+"}"))
	}
	program("")
	s.Must(up...)
	survive, want := pin(t, k, "Secret/db-generated"), []string{permission(k, "Secret", "db-generated")}

	program("bare: true")
	assert.Equal(t, want, allowed(s.Fails(up...)))
	assert.Nil(t, k.Get("Secret", "web-generated"))
	s.Config("helmchain:previewMode", "offline")
	assert.Equal(t, want, allowed(s.Fails("preview")))
	s.Config("helmchain:previewMode", "auto")
	s.Program("")
	assert.Equal(t, want, allowed(s.Preview()), "its claims would stay, and be of no use")
	assert.Equal(t, want, allowed(s.Fails(up...)))
	survive()
}

func TestNarrowRightsPruneAConfigMapAndNoCustomResource(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	role := func(name, verbs string) string {
		k.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s},
  rules: [{apiGroups: ["", %s], resources: [secrets, configmaps, widgets], verbs: [%s]}]}`, name, group, verbs))
		kubeconfig, _ := k.Account(name, false)
		return stack.InNamespace(kubeconfig, k.Namespace)
	}
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "probe", "{}")))
	deployer, reader := role(k.Namespace+"-deployer", "'*'"), role(k.Namespace+"-reader", "get, list")
	s.Kubeconfig(deployer)
	s.Templates("app", e2e.When(".Values.config", e2e.ConfigMap("settings", "{}")), e2e.When(".Values.widget", e2e.Widget(group, "opaque", "{}")))
	program := func(values string) { s.Resources(stack.Chart("app", "chart: ./app, values: {"+values+"}")) }
	program("config: true, widget: true")
	s.Must(up...)

	program("widget: true")
	assert.Contains(t, s.Up(), "whether data goes with "+named(k, "ConfigMap", "settings"))
	assert.Nil(t, k.Get("ConfigMap", "settings"))

	program("")
	for _, command := range [][]string{{"preview"}, up} {
		e2e.AssertLine(t, s.Fails(command...), named(k, "Widget", "opaque"), "whose contents can't be read", "persistentvolumeclaims")
	}
	s.Kubeconfig(reader)
	assert.Contains(t, s.Preview(), "whether data goes with "+named(k, "Widget", "opaque"), "the update may have more rights")
}

// The cluster is the test's own, since each of its halves is about every namespace.
func TestANamespaceGoesIfItCanBeSeenToHoldOnlyWhatThePlatformPutThere(t *testing.T) {
	k, s := alone.New(t)
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	s.Templates("app", "{{ range .Values.spaces }}\n---\n"+namespace("{{ . }}")+"{{ end }}")
	program := func(spaces string) {
		s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, values: {spaces: ["+spaces+"]}"))
	}
	program("plain, lived, copied, hidden")
	s.Must(up...)
	put := func(manager, manifest string, namespaces ...string) {
		for _, name := range namespaces {
			k.In(name).ApplyAs(manager, manifest)
		}
	}
	everywhere := []string{"default", k.Namespace, "plain", "lived", "copied", "hidden"}
	put("mesh", e2e.ConfigMap("mesh-root", "{ca: pem}"), everywhere...)
	put("platform", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}}", everywhere...)
	put("platform", e2e.Annotated(secret("builder-x7k2p", "{}"), "kubernetes.io/service-account.name: builder"), "plain")
	put("gitops", e2e.ConfigMap("theirs", "{}"), "default", "lived")
	put("mesh", e2e.ConfigMap("by-hand", "{a: b}"), everywhere...)
	put("kubectl", e2e.ConfigMap("by-hand", "{a: edited}"), "copied")

	program("hidden")
	output := s.Up()
	assert.NotContains(t, output, "data loss")
	assert.Nil(t, k.Get("Namespace", "plain"))
	e2e.AssertLine(t, output, "keeping Namespace lived, since deleting it would also delete ConfigMap lived/theirs;")
	e2e.AssertLine(t, output, "keeping Namespace copied, since deleting it would also delete ConfigMap copied/by-hand;")

	k.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com}, spec: {group: down.example.com, version: v1,
  groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: default, name: absent}}}`)
	k.Eventually("discovery to show the API as down", func() bool {
		_, _, err := k.Client.Discovery().ServerGroupsAndResources()
		return err != nil
	})
	survive := pin(t, k, "Namespace/hidden", "Namespace/lived", "Namespace/copied")
	program("")
	e2e.AssertLine(t, s.Must(up...), "keeping Namespace hidden", "down.example.com")
	survive()
}
