package order_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

type objects = []object.Object

func TestOperatorChartIsInstalledAndRemovedInTheDocumentedOrder(t *testing.T) {
	t.Parallel()
	chart := objects{
		custom("Widget", "w"), custom("Foreign", "f"), webhook("hook", "op", "widgets", "Fail"), deployment("op"), service("op"),
		core("Secret", "token"), core("ServiceAccount", "op"), crd("Widget", "widgets", ""), namespace("ns"),
	}
	install, err := order.Install(chart, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"CustomResourceDefinition/widgets.example.com Namespace/ns",
		"ServiceAccount/op",
		"Secret/token Service/op",
		"Deployment/op",
		"Foreign/f",
		"ValidatingWebhookConfiguration/hook",
		"Widget/w requires:op",
	}, outline(install))
	assert.Equal(t, []string{
		"Foreign/f Widget/w",
		"ValidatingWebhookConfiguration/hook",
		"Deployment/op Service/op",
		"Secret/token ServiceAccount/op",
		"CustomResourceDefinition/widgets.example.com",
		"Namespace/ns",
	}, outline(order.Removal(chart)))
}

func TestOnlyResourcesThatTheChartsOwnWebhookHandlesAreGated(t *testing.T) {
	t.Parallel()
	mouse := custom("Mouse", "m")
	for name, c := range map[string]struct {
		more, crds objects
		want       string
	}{
		"guessed plural":       {objects{webhook("a", "op", "mouses", "Fail")}, nil, "Mouse/m requires:op"},
		"plural from crds/":    {objects{webhook("a", "op", "mice", "Fail")}, objects{crd("Mouse", "mice", "")}, "Mouse/m requires:op"},
		"wildcard":             {objects{webhook("a", "op", "*/*", "Fail")}, nil, "Mouse/m requires:op"},
		"failure ignored":      {objects{webhook("a", "op", "*", "Ignore")}, nil, "Mouse/m prefers:op"},
		"strictest of two":     {objects{webhook("a", "op", "*", "Fail"), webhook("b", "op", "*", "Ignore")}, nil, "Mouse/m requires:op"},
		"conversion":           {nil, objects{crd("Mouse", "mice", client("op"))}, "Mouse/m requires:op"},
		"another resource":     {objects{webhook("a", "op", "cats", "Fail")}, nil, "Mouse/m"},
		"only a subresource":   {objects{webhook("a", "op", "mouses/status", "Fail")}, nil, "Mouse/m"},
		"another's Service":    {objects{webhook("a", "elsewhere", "*", "Fail")}, nil, "Mouse/m"},
		"no selector":          {objects{webhook("a", "bare", "*", "Fail"), core("Service", "bare")}, nil, "Mouse/m"},
		"workload needs it":    {objects{webhook("a", "late", "*", "Fail"), service("late"), needing(deployment("late"), mouse)}, nil, "Mouse/m"},
		"no workload selected": {objects{webhook("a", "empty", "*", "Fail"), service("empty")}, nil, "Mouse/m"},
	} {
		stages, err := order.Install(append(objects{mouse, service("op"), deployment("op")}, c.more...), c.crds)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, outline(stages)[stageOf(stages)[mouse.Key()]], name)
	}
}

func TestDependencyOutsideTheReleaseIsAwaitedButNotInstalled(t *testing.T) {
	t.Parallel()
	stages, err := order.Install(objects{needing(deployment("app"), deployment("db"), deployment("db"))}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"Deployment/app"}, outline(stages))
	assert.Equal(t, []object.Key{deployment("db").Key()}, stages[0].Needs)
}

func TestMalformedDependsOnFailsInstallButNotRemoval(t *testing.T) {
	t.Parallel()
	chart := objects{deployment("app").Annotated(map[string]string{order.DependsOn: "Deployment/db"})}
	_, err := order.Install(chart, nil)
	assert.ErrorContains(t, err, `templates/app.yaml: Deployment ns/app: config.kubernetes.io/depends-on holds "Deployment/db"`)
	assert.Equal(t, []string{"Deployment/app"}, outline(order.Removal(chart)))
}

func TestLastCopyOfARepeatedObjectIsInstalled(t *testing.T) {
	t.Parallel()
	last := build("v1", "ConfigMap", "ns", "a", "data: {copy: last}")
	stages, err := order.Install(objects{core("ConfigMap", "a"), last}, nil)
	require.NoError(t, err)
	assert.Equal(t, objects{last}, stages[0].Objects)
}

func TestAnAggregatedRoleIsGoneBeforeItsParts(t *testing.T) {
	t.Parallel()
	role := func(name, rest string) object.Object {
		return build("rbac.authorization.k8s.io/v1", "ClusterRole", "", name, rest)
	}
	part, aggregate := role("part", ""), role("aggregate", "aggregationRule: {}")
	stages := order.Removal([]object.Object{part, aggregate})
	require.Len(t, stages, 2)
	assert.Equal(t, []object.Object{aggregate}, stages[0].Objects)
}
