package managed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestAManagerIsSortedByItsNameAndSubresource(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		manager, subresource string
		want                 Writer
	}{
		{"helm", "", Helm},
		{"helm-controller", "", Controller},
		{"pulumi-kubernetes-1a2b", "", Pulumi},
		{"kubectl-edit", "", Person},
		{"kubectl", "scale", Person},
		{"oc", "", Person},
		{"ocean", "", Controller},
		{"kube-controller-manager", "scale", Autoscaler},
		{"helm", "status", Controller},
		{"OpenAPI-Generator", "", Person},
		{"OpenAPI-Generator", "scale", Person},
		{"OpenAPI-Generator", "status", Controller},
		{"Go-http-client", "", Person},
		{"node", "", Person},
		{"node-feature-discovery", "", Controller},
		{"manager", "", Controller},
	} {
		assert.Equal(t, c.want, writerOf(c.manager, c.subresource), "%s %s", c.manager, c.subresource)
	}
}

func TestALibraryThatKeepsTheStatusIsAController(t *testing.T) {
	t.Parallel()
	type fields = map[string]any
	entry := func(manager, subresource, field string) any {
		return fields{"manager": manager, "subresource": subresource, "fieldsV1": fields{"f:" + field: fields{"f:a": fields{}}}}
	}
	for _, c := range []struct {
		ofSpec, ofStatus string
		want             Writer
	}{
		{"fabric8-kubernetes-client", "fabric8-kubernetes-client", Controller},
		{"fabric8-kubernetes-client", "operator", Person},
		{"kubectl", "kubectl", Person},
	} {
		entries := []any{entry(c.ofSpec, "", "spec"), entry(c.ofStatus, "status", "status")}
		live := &unstructured.Unstructured{Object: fields{"metadata": fields{"managedFields": entries}}}
		assert.True(t, Of(live).Field("spec").AreOnly(c.want), "%s and %s", c.ofSpec, c.ofStatus)
	}
}

func TestMetadataAloneSaysWhetherHelmHasWritten(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		entries []metav1.ManagedFieldsEntry
		want    bool
	}{
		"nobody":        {nil, false},
		"a namesake":    {[]metav1.ManagedFieldsEntry{{Manager: "helm-controller"}}, false},
		"among others":  {[]metav1.ManagedFieldsEntry{{Manager: "kubectl"}, {Manager: "helm"}}, true},
		"a subresource": {[]metav1.ManagedFieldsEntry{{Manager: "helm", Subresource: "status"}}, true},
	} {
		assert.Equal(t, c.want, WrittenByHelm(&metav1.ObjectMeta{ManagedFields: c.entries}), name)
	}
}

func TestAnItemIsOwnedByWhoeverNamesItsKeyOrItsValue(t *testing.T) {
	t.Parallel()
	type fields = map[string]any
	for _, c := range []struct {
		step        string
		item, other any
	}{
		{`k:{"name":"a"}`, fields{"name": "a", "value": "1"}, fields{"name": "b", "value": "1"}},
		{`k:{"port":80,"protocol":"TCP"}`, fields{"port": int64(80)}, fields{"port": int64(80), "protocol": "UDP"}},
		{`v:"a"`, "a", "b"},
		{`v:["a"]`, []any{"a"}, []any{"b"}},
		{`v:{"a":1}`, fields{"a": int64(1)}, fields{"a": int64(2)}},
	} {
		list := Owners{{writer: Person, fields: fields{c.step: fields{}}}}
		assert.True(t, list.Item(c.item).AreOnly(Person), c.step)
		assert.Empty(t, list.Item(c.other), c.step)
	}
}
