package input

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/props"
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
		ChartDigest: property.New("digest"), ChartVersion: property.New("1.0.0"),
		"files": property.New([]property.Value{property.New(&asset.Asset{Text: "a: b"})}),
	})
	stored := Shield(raw)
	assert.True(t, stored.Get(ChartDigest).Secret())
	assert.True(t, stored.Get("files").HasSecrets())
	assert.False(t, stored.Get(ChartVersion).Secret())
	assert.True(t, raw.Equals(unshield(stored)))
}

func TestAnEmptyListOfObjectsStaysAList(t *testing.T) {
	t.Parallel()
	assert.True(t, markSecretData(property.New(property.Array{})).IsArray())
}

func TestShieldedInputsComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	raw := props.From(map[string]any{"values": map[string]any{
		"plain": "a\r\nb", "list": []any{"a", "\x1b[2J"}, "keys": map[string]any{"<{%": property.New("x").WithSecret(true)},
		"empty": []any{property.New(property.Array{}), property.New(property.Map{})},
		"own":   property.New("<{%").WithSecret(true),
	}}).AsMap()
	shielded := Shield(raw)
	assert.False(t, props.At(shielded, "values", "plain").Secret())
	assert.True(t, props.At(shielded, "values", "keys").Secret())
	assert.Equal(t, []bool{false, true}, []bool{props.At(shielded, "values", "list").AsArray().Get(0).Secret(), props.At(shielded, "values", "list").AsArray().Get(1).Secret()})
	assert.True(t, raw.Equals(unshield(shielded)))
}
