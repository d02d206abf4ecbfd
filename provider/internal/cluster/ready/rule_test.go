package ready_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestRuleJudgesACustomResource(t *testing.T) {
	t.Parallel()
	synced, kstatus := ready.Rule{Condition: "Synced"}, ready.Rule{Check: "kstatus"}
	phase := ready.Rule{JSONPath: ".status.phase", Value: new("Up")}
	for _, c := range []struct {
		rule         ready.Rule
		status, want string
	}{
		{synced, `conditions: [{type: Synced, status: "True"}]`, "ready"},
		{synced, "", "it has no Synced condition"},
		{synced, `conditions: [{type: Synced, status: "False", message: no DNS}]`, "its Synced condition is False: no DNS"},
		{synced, `conditions: [{type: Synced, status: "True", observedGeneration: 1}]`, "its Synced condition is about an earlier generation"},
		{synced, `observedGeneration: 1, conditions: [{type: Synced, status: "True"}]`, "its Synced condition is about an earlier generation"},
		{synced, `observedGeneration: 7d9f, conditions: [{type: Synced, status: "True"}]`, "ready"},
		{ready.Rule{Condition: "Degraded", Value: new("false")}, `conditions: [{type: Degraded, status: "False"}]`, "ready"},
		{phase, "phase: Up", "ready"},
		{phase, "phase: Down", `.status.phase is "Down", not "Up"`},
		{phase, "", "it has no .status.phase"},
		{ready.Rule{JSONPath: "status.url"}, "url: any", "ready"},
		{ready.Rule{JSONPath: "$.status.nodes", Value: new("3")}, "nodes: 3", "ready"},
		{ready.Rule{JSONPath: `{.status.parts[?(@.name=="b")].up}`, Value: new("true")}, "parts: [{name: a}, {name: b, up: true}]", "ready"},
		{kstatus, "observedGeneration: 7d9f", "ready"},
		{kstatus, `conditions: [{type: Reconciling, status: "True", message: busy}]`, "busy"},
		{kstatus, `conditions: [{type: Stalled, status: "True", message: stuck}]`, "failed: stuck"},
		{ready.Rule{Check: "none"}, "", "not awaited"},
	} {
		c.rule.Kind = "Widget"
		assert.NoError(t, c.rule.Validate())
		assert.Equal(t, c.want, judge(t, ready.Policy{Rules: []ready.Rule{c.rule}}, build(t, "example.com/v1", "Widget", "", c.status)), c)
	}
}

func TestRuleNeverQuotesASecret(t *testing.T) {
	t.Parallel()
	rule := ready.Rule{Selector: object.Selector{Kind: "Secret"}, JSONPath: "spec.key", Value: new("wanted")}
	assert.Equal(t, "spec.key has another value", judge(t, ready.Policy{Rules: []ready.Rule{rule}}, build(t, "v1", "Secret", "key: hunter2", "")))
}

func TestRuleThatCannotBeFollowedIsRefused(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, ready.Rule{}.Validate(), "exactly one")
	assert.ErrorContains(t, ready.Rule{Condition: "Ready", Check: "none"}.Validate(), "exactly one")
	assert.ErrorContains(t, ready.Rule{JSONPath: "{.status["}.Validate(), "jsonPath: ")
}

func TestNamedRuleBeatsOneForTheKindAndOtherwiseTheLastWins(t *testing.T) {
	t.Parallel()
	rule := func(name, condition string) ready.Rule {
		return ready.Rule{Selector: object.Selector{Kind: "Pod", Name: name}, Condition: condition}
	}
	for want, rules := range map[string][]ready.Rule{
		"Named": {rule("a", "Named"), rule("", "Kind")},
		"Last":  {rule("", "First"), rule("", "Last")},
		"Ready": {rule("b", "Other")},
	} {
		assert.Equal(t, "it has no "+want+" condition", judge(t, ready.Policy{Rules: rules}, build(t, "v1", "Pod", "", "")))
	}
}

func TestNeededObjectIsAwaitedUnlessARuleSaysNone(t *testing.T) {
	t.Parallel()
	job := build(t, "batch/v1", "Job", "", "active: 1")
	widget := build(t, "example.com/v1", "Widget", "", `conditions: [{type: Reconciling, status: "True", message: busy}]`)
	assert.Equal(t, "it has not finished", verdict(ready.Policy{}.ForNeeded(t.Context(), nil, object.KeyOf(job)), job))
	assert.Equal(t, "busy", verdict(ready.Policy{}.ForNeeded(t.Context(), nil, object.KeyOf(widget)), widget))
	skipping := ready.Policy{Rules: []ready.Rule{{Selector: object.Selector{Kind: "Job"}, Check: "none"}}}
	assert.Equal(t, "ready", verdict(skipping.ForNeeded(t.Context(), nil, object.KeyOf(job)), job))
}

func TestClaimMustBindUnlessItWaitsForAPod(t *testing.T) {
	t.Parallel()
	// Each class is named after its binding mode.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "volumeBindingMode": %q}`, path.Base(r.URL.Path))
	}))
	defer server.Close()
	cluster := &kube.Client{Typed: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL})}
	for _, c := range []struct{ class, phase, want string }{
		{"Immediate", "Bound", "ready"}, {"Immediate", "Pending", "it is not bound"}, {"WaitForFirstConsumer", "Pending", "ready"},
	} {
		claim := build(t, "v1", "PersistentVolumeClaim", "storageClassName: "+c.class, "phase: "+c.phase)
		assert.Equal(t, c.want, verdict(ready.Policy{}.For(t.Context(), cluster, object.KeyOf(claim)), claim), c)
	}
}
