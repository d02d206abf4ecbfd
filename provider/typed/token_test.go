package typed

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func TestAClassBelongsToHelmchainAndNamesItsPackage(t *testing.T) {
	for _, chart := range []string{"cert-manager", "chart", "manifests"} {
		generated, _ := Schema(Package{Name: chart, Version: "1.0.0", Base: spec.Schema("1.0.0")}, nil)
		require.Len(t, generated.Resources, 1)
		for token := range generated.Resources {
			class := tokens.Type(token)
			assert.EqualValues(t, spec.Package, class.Package())
			assert.Equal(t, generated.Name, PackageOf(class))
			assert.False(t, urn.IsComponent(class), token)
		}
	}
}
