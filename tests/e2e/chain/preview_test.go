package chain

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// demand fails a render unless the API is among the capabilities.
func demand(api string) string {
	return fmt.Sprintf(`{{ if not (.Capabilities.APIVersions.Has %[1]q) }}{{ fail "this chart needs %[1]s" }}{{ end }}`, api)
}

func TestDependsOnBringsEveryKindOfCRDThroughAChain(t *testing.T) {
	k, s, _ := start(t)
	s.DetectRaces()
	groups := []string{"folder." + e2e.Group(k), "templated." + e2e.Group(k), "sub." + e2e.Group(k)}
	s.Chart("folder", map[string]string{"crds/widgets.yaml": e2e.WidgetCRD(groups[0], e2e.AnySpec)})
	s.Templates("templated", e2e.WidgetCRD(groups[1], e2e.AnySpec))
	s.Chart("parent", map[string]string{
		"charts/sub/Chart.yaml":        "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/sub/crds/widgets.yaml": e2e.WidgetCRD(groups[2], e2e.AnySpec),
	})
	s.Templates("plain", settings)
	var manifests []string
	for _, group := range groups {
		manifests = append(manifests, demand(group+"/v1"), demand(group+"/v1/Widget"), e2e.Widget(group, "one", "{}"))
	}
	s.Templates("user", manifests...)
	s.Templates("stray", e2e.Widget(groups[0], "stray", "{}"))
	chain := stack.Provider("another-process", "") +
		stack.Chart("folder", "chart: ./folder") +
		stack.Chart("templated", "chart: ./templated", stack.DependsOn("folder"), stack.Using("another-process")) +
		stack.Chart("parent", "chart: ./parent", stack.DependsOn("templated")) +
		stack.Chart("plain", `chart: ./plain, values: {colour: "${parent.status.name}"}`) +
		stack.Chart("user", "chart: ./user", stack.DependsOn("plain"))

	s.Resources(chain, stack.Chart("stray", "chart: ./stray"))
	assert.Regexp(t, `(?s)Widget.*`+groups[0]+`.*dependsOn`, s.FailureReport("preview", "--parallel", "1").Said("stray"))

	// An update plan rejects any input that differs between the preview and the update.
	s.Env("PULUMI_EXPERIMENTAL", "true")
	s.Resources(chain)
	s.Preview("--save-plan", "plan.json")
	s.Up("--skip-preview", "--plan", "plan.json")
	for _, group := range groups {
		assert.NotNil(t, k.Get("widgets."+group, "one"), group)
	}

	assert.Regexp(t, `(?s)Release user deleted.*Release parent deleted.*Release folder deleted`, s.Destroy("--skip-preview"))
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+groups[1]))
	assert.Empty(t, k.List("widgets."+groups[0], ""))
}

func TestOfflinePreviewAssumesTheConfiguredVersionAndAPIs(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	s.Chart("app", map[string]string{
		"templates/check.yaml": demand("example.com/v1/Widget"),
		"templates/NOTES.txt":  "for {{ .Capabilities.KubeVersion.Version }}",
	})
	program := func(config string) {
		s.Resources(stack.Provider("offline", config), stack.Chart("app", "chart: ./app", stack.Using("offline")),
			"outputs:\n  notes: ${app.notes}\n")
	}

	program("kubeVersion: 1.31.4")
	assert.Contains(t, s.Fails("preview"), "this chart needs example.com/v1/Widget")

	program("kubeVersion: 1.31.4, apiVersions: [example.com/v1/Widget]")
	assert.Equal(t, "for v1.31.4", s.Report("preview").Outputs()["notes"])
}

func TestBadKubeconfigIsAnErrorAndNotOffline(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", settings)
	s.Resources(stack.Chart("app", "chart: ./app"))
	for message, kubeconfig := range map[string]string{
		"is malformed":                          "clusters: [token-1234\nusers: {",
		"rejected the kubeconfig's credentials": k.KubeconfigWithToken("token-1234"),
	} {
		s.Kubeconfig(kubeconfig)
		output := s.Fails("preview")
		assert.Contains(t, output, message)
		assert.NotContains(t, output, "offline")
		assert.NotContains(t, output, "token-1234")
	}
}
