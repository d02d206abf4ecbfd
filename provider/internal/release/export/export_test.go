package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func parse(t *testing.T, kind, fields string) object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("test", "{apiVersion: v1, kind: "+kind+", metadata: {name: a, namespace: ns}, "+fields+"}"))
	require.NoError(t, err)
	return objects[0]
}

func TestAQueryLeadsToOneObject(t *testing.T) {
	t.Parallel()
	api := func(group, kind string, namespaced bool) kube.API {
		return kube.API{GroupVersionKind: schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}, Resource: "things", Namespaced: namespaced}
	}
	catalog := kube.NewCatalog([]kube.API{
		api("serving.example.com", "Service", true), api("", "Service", true), api("", "Node", false),
		api("a.example.com", "Cluster", true), api("b.example.com", "Cluster", true),
	})
	for want, s := range map[string]object.Selector{
		"Service home/x":                     {Kind: "Service"},
		"Service other/x":                    {Kind: "Service", Namespace: "other"},
		"Service.serving.example.com home/x": {Kind: "Service", Group: new("serving.example.com")},
		"Node x":                             {Kind: "Node", Namespace: "other"},
	} {
		s.Name = "x"
		key, served, err := Query{Selector: s}.Locate(catalog, "home")
		assert.NoError(t, err, want)
		assert.True(t, served, want)
		assert.Equal(t, want, key.ID())
	}
	_, served, err := Query{Selector: object.Selector{Kind: "Cluster", Group: new("")}}.Locate(catalog, "home")
	assert.NoError(t, err)
	assert.False(t, served)
	_, _, err = Query{Selector: object.Selector{Kind: "Cluster"}}.Locate(catalog, "home")
	assert.ErrorContains(t, err, "set `group`")
}

func TestOnlyASecretsDataIsDecoded(t *testing.T) {
	t.Parallel()
	q := Query{JSONPath: ".data.key"}
	for want, o := range map[string]object.Object{
		"text":     parse(t, "Secret", "data: {key: dGV4dA==, other: /w==}"),
		"plain":    parse(t, "Secret", "stringData: {key: plain}"),
		"dGV4dA==": parse(t, "ConfigMap", "data: {key: dGV4dA==}"),
	} {
		text, err := q.In(o)
		assert.NoError(t, err)
		assert.Equal(t, want, text)
	}
	_, err := q.In(parse(t, "Secret", "data: {key: /w==}"))
	assert.ErrorContains(t, err, "is binary")
}

func TestAnExportChangesWithItsQuery(t *testing.T) {
	t.Parallel()
	a, b := Query{JSONPath: ".a"}, Query{JSONPath: ".b"}
	read := Value{Query: object.Digest(a)}
	values := map[string]Value{"same": read, "altered": read, "dropped": read}
	queries := map[string]Query{"same": a, "altered": b, "added": a}
	assert.Equal(t, map[string]Value{"same": read}, Current(values, queries))
	assert.Equal(t, []string{"added", "altered", "dropped"}, Changed(values, queries))
}

func TestAValueIsKeptOnlyIfTheUpdateCannotChangeIt(t *testing.T) {
	t.Parallel()
	service := parse(t, "Service", "spec: {type: NodePort, ports: [{port: 80}]}")
	own, outside := service.Key().ID(), "Secret ns/made"
	changing := func(id string) Update { return Update{Changed: map[object.Key]bool{object.ParseID(id): true}} }
	planned := Update{Upstream: Upstream{Planned: map[object.Key]Planned{
		object.ParseID(outside): {Declared: parse(t, "Secret", "stringData: {key: x}"), Stored: parse(t, "Secret", "stringData: {key: X}")},
	}}}
	unknown := func(path string) Update { return Update{Unknown: diff.Fields{own: {path}}} }
	for name, c := range map[string]struct {
		update Update
		object string
		path   object.JSONPath
		now    string
		want   bool
	}{
		"set as it is":                     {changing(own), own, ".spec.type", "NodePort", true},
		"set otherwise":                    {changing(own), own, ".spec.type", "ClusterIP", false},
		"set to an unknown":                {unknown("spec.type"), own, ".spec.type", "NodePort", false},
		"set beside an unknown":            {unknown("spec.ports"), own, ".spec.type", "NodePort", true},
		"the server's":                     {changing(outside), own, ".spec.clusterIP", "10.0.0.1", true},
		"the server's, on a changed one":   {changing(own), own, ".spec.clusterIP", "10.0.0.1", false},
		"the server's, with a hook":        {Update{RunsHooks: true}, own, ".spec.clusterIP", "10.0.0.1", false},
		"a list with defaults":             {Update{}, own, ".spec.ports", `[{"port":80,"protocol":"TCP"}]`, true},
		"a list with defaults, changed":    {changing(own), own, ".spec.ports", `[{"port":80,"protocol":"TCP"}]`, false},
		"another's, with nothing to do":    {Update{}, outside, ".data.key", "x", true},
		"another's, with any change":       {changing(own), outside, ".data.key", "x", false},
		"set, as a dependency changes":     {Update{Upstream: Upstream{Changes: true}}, own, ".spec.type", "NodePort", true},
		"a status, as one changes":         {Update{Upstream: Upstream{Changes: true}}, own, ".status.url", "x", false},
		"another's, as one changes":        {Update{Upstream: Upstream{Changes: true}}, outside, ".data.key", "x", false},
		"a dependency's, declared so":      {planned, outside, ".data.key", "x", true},
		"a dependency's, stored so":        {planned, outside, ".data.key", "X", true},
		"a dependency's, declared anew":    {planned, outside, ".data.key", "y", false},
		"a dependency's, not declared":     {planned, outside, ".data.other", "y", true},
		"another's, with an unknown field": {unknown("spec.type"), outside, ".data.key", "x", false},
	} {
		c.update.Declared = object.Index([]object.Object{service})
		assert.Equal(t, c.want, c.update.Spares(Query{JSONPath: c.path}, Value{Object: c.object, Text: c.now}), name)
	}
}
