package preview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// documentedAccount applies the RBAC for previews in docs/details.md, with its example names changed to the test's.
func documentedAccount(t *testing.T, k *cluster.Kube) (kubeconfig, user string) {
	t.Helper()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "details.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)### Rights to preview.*?```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(page)
	require.NotNil(t, block, "docs/details.md has no RBAC for previews")
	k.Apply(strings.NewReplacer(
		"namespace: shop", "namespace: "+k.Namespace, "namespace: ci", "namespace: "+k.Namespace,
		"helmchain-preview", k.Namespace, "example.com", e2e.Group(k),
	).Replace(string(block[1])))
	kubeconfig, err = k.KubeconfigFor(t.Context(), k.Namespace, "preview")
	require.NoError(t, err)
	return kubeconfig, "system:serviceaccount:" + k.Namespace + ":preview"
}

func TestPreviewWorksWithFewRightsAndNeverWrites(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, sizedSpec), e2e.Widget(group, "served", "{}")))
	s.Templates("app",
		e2e.Deployment("web", ""), e2e.Widget(group, "app", "{size: {{ .Values.size }} }"), e2e.ConfigMap("steady", "{}"),
		e2e.Job("migrate", "{helm.sh/hook: pre-upgrade}", ""))

	s.Templates("fresh", e2e.ConfigMap("fresh", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, values: {size: 1}, namespace: "+k.Namespace))
	kubeconfig, deployer := k.Account("cluster-admin", true)
	s.Kubeconfig(kubeconfig)
	s.Up("--skip-preview")
	require.True(t, slices.ContainsFunc(k.Requests(deployer), cluster.Request.IsWrite), "the audit log should show an update's writes")

	s.Resources(
		stack.Chart("app", "chart: ./app, skipAwait: true, values: {size: 2}, namespace: "+k.Namespace),
		stack.Chart("fresh", "chart: ./fresh, createNamespace: true, namespace: "+k.Namespace),
		previewMode("cluster"))
	previewAs := func(kubeconfig, user string) digest {
		t.Helper()
		s.Kubeconfig(kubeconfig)
		d := passes(t, s)
		assert.Equal(t, map[string]string{"app": "update", "fresh": "create"}, d.releases())
		e2e.AssertLine(t, d.infos("app"), "~ Widget "+k.Namespace+"/app")
		assert.NotContains(t, d.infos("app"), "steady")
		// Refused requests and dry runs are in the log too.
		requests := k.Requests(user)
		assert.NotEmpty(t, requests)
		assert.Empty(t, slices.DeleteFunc(requests, func(r cluster.Request) bool { return !r.IsWrite() }))
		return d
	}

	for _, everywhere := range []bool{true, false} {
		unchecked := previewAs(k.Account("view", everywhere)).unchecked("app")
		e2e.AssertLine(t, unchecked, "can't read Helm's records", k.Namespace)
		e2e.AssertLine(t, unchecked, "Widget "+k.Namespace+"/app", "could not be read")
		e2e.AssertLine(t, unchecked, "Widget."+group, "their CRD could not be read")
	}

	kubeconfig, user := documentedAccount(t, k)
	d := previewAs(kubeconfig, user)
	e2e.AssertLine(t, d.infos("app"), "spec.size: 1 => 2")
	for _, name := range []string{"app", "fresh"} {
		assert.Equal(t, "the rights that the update needs, since these credentials can't deploy", strings.TrimSpace(d.unchecked(name)))
	}
	assert.Empty(t, slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return r.Code != 403 }))
}

func TestViewRoleStillChecksAgainstTheCRDOfAnUnchangedDependency(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sizedSpec))
	s.Resources(stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace))
	s.Up("--skip-preview")

	viewer, _ := k.Account("view", true)
	s.Kubeconfig(viewer)
	s.Templates("app", e2e.Widget(e2e.Group(k), "app", "{size: big}"))
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("crds")))
	e2e.AssertLine(t, fails(t, s).errors("app"), "Widget "+k.Namespace+"/app: spec.size:")
}

func TestTemplateThatFailsForWantOfALookupGetsStandInsOrIsNotChecked(t *testing.T) {
	charts := tools.Charts(t)
	k, s := shared.New(t)
	// A user of its own makes the chart insist, on an upgrade, on finding the password that it generated.
	db := func(values string) string {
		return stack.Chart("db", fmt.Sprintf("chart: %q, namespace: %s, skipAwait: true, values: {auth: {username: app}, %s}",
			filepath.Join(charts, "postgresql-17.1.0.tgz"), k.Namespace, values))
	}
	// Nothing can stand in for a Secret that is not the chart's own.
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: outside}}")
	s.Templates("app", `{{ if not (lookup "v1" "Secret" .Release.Namespace "outside") }}{{ fail "it is missing" }}{{ end }}`,
		e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}"}`))
	app := func(colour string) string {
		return stack.Chart("app", fmt.Sprintf("chart: ./app, namespace: %s, values: {colour: %s}", k.Namespace, colour))
	}
	s.Resources(db(""), app("red"))
	s.Up("--skip-preview")

	viewer, _ := k.Account("view", true)
	s.Kubeconfig(viewer)
	for _, mode := range []string{"offline", "cluster"} {
		s.Resources(db("commonLabels: {team: data}"), app("blue"), previewMode(mode))
		d := passes(t, s)
		assert.Equal(t, map[string]string{"db": "update", "app": "update"}, d.releases(), mode)
		e2e.AssertLine(t, d.unchecked("db"), "placeholders", "Secret "+k.Namespace+"/db-postgresql")
		assert.NotContains(t, d.unchecked("db"), "the whole chart")
		e2e.AssertLine(t, d.unchecked("app"), "the whole chart", "Secret "+k.Namespace+"/outside")
	}

	// Once the cluster answers that there is no password, the same failure is real.
	s.Kubeconfig(k.Kubeconfig())
	k.Delete("Secret", "db-postgresql")
	assert.Contains(t, fails(t, s).errors("db"), "PASSWORDS ERROR")
}

func TestPreviewModeDecidesWhetherTheClusterIsAsked(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", e2e.ConfigMap("{{ .Release.Name }}", "{}"))
	var many, afterLast []string
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		// A chain, since charts that start together could share one attempt by luck.
		many = append(many, stack.Chart(name, "chart: ./app, namespace: "+k.Namespace, afterLast...))
		afterLast = []string{stack.DependsOn(name)}
	}
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(proxy.Kubeconfig)

	s.Templates("assuming", e2e.ConfigMap("minor-{{ .Capabilities.KubeVersion.Minor }}", "{}"), needs("example.com/v1/Thing"))
	s.Resources(stack.Chart("assuming", "chart: ./assuming, namespace: "+k.Namespace, stack.Using("offline")),
		stack.Provider("offline", "previewMode: offline, kubeVersion: 1.29.3, apiVersions: [example.com/v1/Thing]"))
	e2e.AssertLine(t, passes(t, s).infos("assuming"), "minor-29")
	assert.Zero(t, proxy.Counts().Requests)

	proxy.Intercept(func(faultproxy.Request) faultproxy.Fault { return faultproxy.DropBefore })
	s.Resources(many[0], previewMode("cluster"))
	e2e.AssertLine(t, fails(t, s).errors(""), "unreachable", "previewMode")
	attempts := proxy.Counts().Requests
	require.NotZero(t, attempts)

	s.Resources(many...)
	d := passes(t, s)
	assert.Len(t, d.releases(), len(many))
	e2e.AssertLine(t, d.warnings(""), "offline", "unreachable")
	assert.Less(t, proxy.Counts().Requests-attempts, 2*attempts, "six charts should cost what one did")

	// Bad credentials are a mistake to fix, not a reason to check less.
	s.Kubeconfig(k.KubeconfigWithToken("expired"))
	assert.Contains(t, fails(t, s).errors(""), "rejected the kubeconfig's credentials")
}
