package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func TestTheStacksPresentConfigIsReadOrRefused(t *testing.T) {
	t.Parallel()
	read, err := stackDataSettings(`{"allowDataLoss": "[\"ns/Secret/*\"]", "protectData": "true", "qps": "not for us to judge"}`)
	require.NoError(t, err)
	assert.Equal(t, spec.DataSettings{Protect: new(true), AllowLoss: []plan.Permission{"ns/Secret/*"}}, read)
	read, err = stackDataSettings(`{}`)
	require.NoError(t, err)
	assert.Zero(t, read)
	for config, want := range map[string]string{
		`{"protectData": "yes"}`:           "protectData must be a boolean",
		`{"allowDataLoss": "ns/Secret/a"}`: "allowDataLoss must be a list",
		`{"allowDataLoss": "[\"*\"]"}`:     "allowDataLoss[0] names no object",
		`{"allowDataLoss": "[\"a//b\"]"}`:  "allowDataLoss[0] names no object",
		`{`:                                "can't be read",
	} {
		_, err := stackDataSettings(config)
		assert.ErrorContains(t, err, want, config)
	}
}

func TestStoredSettingsMayProtectAndNeverAllow(t *testing.T) {
	t.Parallel()
	protect := func(on bool) spec.DataSettings { return spec.DataSettings{Protect: &on} }
	allow := func(names ...plan.Permission) spec.DataSettings { return spec.DataSettings{AllowLoss: names} }
	var none spec.DataSettings
	for name, c := range map[string]struct {
		own, stack spec.DataSettings
		isDefault  bool
		want       spec.DataSettings
	}{
		"newly protected":           {none, protect(true), true, protect(true)},
		"no longer protected":       {protect(true), protect(false), true, protect(false)},
		"the config is not at hand": {protect(true), none, true, protect(true)},
		"no longer a throwaway":     {protect(false), none, true, none},
		"a permission is withdrawn": {allow("a/b"), none, true, none},
		"explicit, with the stack":  {allow("a/b"), allow("c/d"), false, allow("a/b", "c/d")},
		"explicit, and protected":   {none, protect(true), false, protect(true)},
		"explicit, with its own":    {protect(true), protect(false), false, protect(true)},
	} {
		assert.Equal(t, c.want, withStackSettings(c.own, c.stack, c.isDefault), name)
	}
}
