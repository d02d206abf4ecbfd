package input

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/props"
)

func TestAnAddressWithALoginOrASignatureIsStoredAsASecret(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]bool{
		"https://ci:pw@example.com/charts":          true,
		"https://example.com/app.tgz?signature=abc": true,
		"s3://bucket/charts?token=abc":              true,
		"https://example.com/charts":                false,
		"git+https://example.com/infra@app?ref=v1":  false,
		"./what?": false,
	} {
		marked := markCredentials(props.From(map[string]any{"chart": address, "repositoryOpts": map[string]any{"repo": address}}).AsMap())
		assert.Equal(t, want, marked.Get("chart").Secret(), address)
		assert.Equal(t, want, marked.Get("repositoryOpts").Secret(), address)
	}
}
