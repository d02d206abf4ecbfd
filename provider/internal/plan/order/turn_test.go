package order_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

func TestCustomKindsTakeTurnsByNameAfterTheBuiltInOnes(t *testing.T) {
	t.Parallel()
	widget, other, profile, config := custom("Widget", "a"), custom("Widget", "b"), custom("Profile", "a"), core("ConfigMap", "a")
	assert.Equal(t, [][]object.Object{{config}, {profile}, {widget, other}}, order.Turns([]object.Object{widget, profile, config, other}))

	assert.True(t, order.IsAhead(widget, nil, []order.Stage{{Objects: []object.Object{profile}}}))
	assert.True(t, order.IsAhead(widget, []object.Object{profile}, nil))
	assert.False(t, order.IsAhead(profile, []object.Object{widget}, []order.Stage{{Objects: []object.Object{config, profile}}}))
}
