package provider

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
)

func TestAnInputIsDataIfASecretHasItOrItHasASecrets(t *testing.T) {
	t.Parallel()
	isData := sharesWith([]string{"abc", "hunter2", "url: db://app:s3cr3t@db\n", "dXNlcjpjb3JyZWN0aG9yc2U="})
	for text, want := range map[string]bool{
		"abc": true, "YWJj": true, "s3cr3t": true, "s/FILTER/hunter2/": true, "correcthorse": true,
		"app": false, "nginx": false, "abcdef": false, "s3cr": false,
	} {
		assert.Equal(t, want, isData(text), text)
	}
	assert.False(t, sharesWith(nil)("hunter2"))
}

func TestFilesAndTheChartsDigestAreStoredSecret(t *testing.T) {
	t.Parallel()
	raw := property.NewMap(map[string]property.Value{
		chartDigest: property.New("digest"), chartVersion: property.New("1.0.0"),
		"files": property.New([]property.Value{property.New(&asset.Asset{Text: "a: b"})}),
	})
	stored := shieldInputs(raw)
	assert.True(t, stored.Get(chartDigest).Secret())
	assert.True(t, stored.Get("files").HasSecrets())
	assert.False(t, stored.Get(chartVersion).Secret())
	assert.True(t, raw.Equals(unshieldInputs(stored)))
}

func TestAnEmptyListOfObjectsStaysAList(t *testing.T) {
	t.Parallel()
	assert.True(t, markSecretData(property.New(property.Array{})).IsArray())
}
