package managed

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
	} {
		assert.Equal(t, c.want, writerOf(c.manager, c.subresource), "%s %s", c.manager, c.subresource)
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
		list := Owners{{Person, fields{c.step: fields{}}}}
		assert.True(t, list.Item(c.item).AreOnly(Person), c.step)
		assert.Empty(t, list.Item(c.other), c.step)
	}
}
