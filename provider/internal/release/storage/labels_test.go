package storage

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

func TestOnlyAnotherVersionsDefaultProviderMayBeAStacksEarlierOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		provider, theirs, ours string
		want                   Writer
	}{
		"the same ID":                     {"mine", "v2", "v2", ThisProvider},
		"format 1":                        {"", "", "v2", ThisProvider},
		"another backend":                 {"other", "v2", "v2", OtherProvider},
		"another version":                 {"other", "v1", "v2", OtherVersion},
		"an explicit provider's record":   {"other", "", "v2", OtherProvider},
		"as an explicit provider sees it": {"other", "v1", "", OtherProvider},
	} {
		labels := Labels{ProviderLabel: c.provider, DefaultProviderLabel: c.theirs}
		assert.Equal(t, c.want, labels.WriterBeside("mine", c.ours), name)
	}
}
