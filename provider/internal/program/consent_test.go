package program

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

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
