package validate_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var widgetCases = []twins{
	{"type", widget, "spec.size=4.0", "spec.size=big", "spec.size"},
	{"bound", widget, "spec.size=10", "spec.size=11", "spec.size"},
	{"default satisfies required", widget, "spec.mode=null", "spec.size=null", "spec.size"},
	{"enum", widget, "spec.mode=fast", "spec.mode=other", "spec.mode"},
	{"pattern", widget, "spec.owner=null", "spec.owner=Me", "spec.owner"},
	{"nullable", widget, "spec.note=null", "spec.note=1", "spec.note"},
	{"int or string", widget, "spec.port=http", "spec.port=true", "spec.port"},
	{"set", widget, "spec.tags=[a, b]", "spec.tags=[a, a]", "spec.tags[1]"},
	{"list map", widget, "spec.routes=[{name: a}, {name: b}]", "spec.routes=[{name: a}, {name: a}]", "spec.routes[1]"},
	{"free-form", widget, "spec.extra={a: b}", "spec.limits={a: b}", "spec.limits.a"},
	{"embedded", widget, "spec.template={apiVersion: v1, kind: Pod}", "spec.template={apiVersion: v1}", "spec.template.kind"},
	{"rule", widget, "spec.replicas=3", "spec.replicas=4", "spec"},
	{"scale", widget, "spec.replicas=0", "spec.replicas=-1", "spec.replicas"},
	{"status is dropped", widget, "status.replicas=many", "spec.replicas=many", "spec.replicas"},
	{"name", widget, "metadata.name=a.b", "metadata.name=A", "metadata.name"},
	{"label", widget, `metadata.labels.a="1"`, "metadata.labels.a=1", "metadata.labels[a]"},
	{"version", widget, "apiVersion=example.com/v1beta1", "apiVersion=example.com/v2", "apiVersion"},
}

var widgetChanges = []change{
	{"spec.class=a", twins{"transition rule", widget, "spec.class=a; spec.size=4", "spec.class=b", "spec.class"}},
	{"spec.id=a", twins{"removal", widget, "spec.id=b", "", "spec"}},
	{"spec.source.git=a", twins{"one of", widget, "spec.source.url=a", "spec.source={git: a, url: a}", ""}},
	{"spec.routes=[{name: a}, {name: b}]", twins{"replaced items", widget, "spec.routes=[{name: c}, {name: d}]", "spec.routes=[{name: a}, {name: b}, {name: c}]", "spec.routes"}},
}

func TestCheckRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	s := schemaOf(t)
	for _, c := range widgetCases {
		t.Run(c.name, func(t *testing.T) {
			c.verify(t, func(o object.Object) []validate.Fault { return s.Check(o, nil) })
		})
	}
}

func TestUpdateRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	s := schemaOf(t)
	for _, c := range widgetChanges {
		t.Run(c.name, func(t *testing.T) {
			live := build(t, c.base, c.before)
			c.verify(t, func(o object.Object) []validate.Fault { return s.Check(o, live.Unstructured) })
			assert.Equal(t, build(t, c.base, c.before), live)
		})
	}
}

func TestUpdateForgivesOnlyUnchangedInvalidValues(t *testing.T) {
	t.Parallel()
	live := build(t, widget, "spec.size=11").Unstructured
	assert.Empty(t, schemaOf(t).Check(build(t, widget, "spec.size=11", "spec.mode=fast"), live))
	assert.NotEmpty(t, schemaOf(t).Check(build(t, widget, "spec.size=12"), live))
}

func TestCheckWarnsOfWhatTheServerAccepts(t *testing.T) {
	t.Parallel()
	assert.Empty(t, schemaOf(t).Check(build(t, widget), nil))
	for _, c := range []struct{ crd, widget, path string }{
		{"", "spec.colour=red", "spec.colour"},
		{"", "metadata.colour=red", "metadata.colour"},
		{"", "apiVersion=example.com/v1beta1", "apiVersion"},
		{specOfV1 + `x-kubernetes-validations=[{rule: "self.size.future()"}]`, "", "spec"},
		{specOfV1 + "type", "", ""},
	} {
		faults := schemaOf(t, c.crd).Check(build(t, widget, c.widget), nil)
		assert.Equal(t, []string{c.path}, pathsOf(faults))
		assert.Empty(t, errorsOf(faults))
	}
}

func TestSchemaCanBeShared(t *testing.T) {
	t.Parallel()
	s, o := schemaOf(t), build(t, widget, "spec.replicas=4")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { assert.Len(t, s.Check(o, nil), 1) })
	}
	group.Wait()
}

func TestNewSchemaNeedsACRDWithVersions(t *testing.T) {
	t.Parallel()
	for _, o := range []object.Object{build(t, widget), build(t, widgets, "spec.versions")} {
		_, err := validate.NewSchema(o.Unstructured)
		require.Error(t, err)
	}
}
