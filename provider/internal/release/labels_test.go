package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoLabelHoldsAPlainDigestOfTheInputs(t *testing.T) {
	t.Parallel()
	const digest = "0166419fb6059ebf7beb"
	assert.NotEqual(t, Salted(digest), Salted(digest))
	labels := Labels{InputsLabel: digest, twinLabel: digest, OwnerLabel: "owner"}
	assert.True(t, labels.HasInputs(digest), "as format 1 has it")

	labels.Apply(labels.Unsalted())
	assert.Len(t, labels, 2)
	assert.NotContains(t, labels[InputsLabel], digest)
	assert.True(t, labels.HasInputs(digest))
	assert.False(t, labels.HasInputs("another"))
	assert.Empty(t, labels.Unsalted())
}
