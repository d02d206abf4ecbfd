package typed

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const explicitOnly = `import pulumi, pulumi_helmchain as helmchain, helmchain_web_shop
explicit = helmchain.Provider("explicit", kubeconfig=%q, namespace=%q)
helmchain_web_shop.WebShop("store", opts=pulumi.ResourceOptions(provider=explicit))
`

func TestTypedChartsNeedNoDefaultProvider(t *testing.T) {
	p := newProject(t, python)
	p.addShop("")
	p.Kubeconfig("")
	p.Config("pulumi:disable-default-providers", `["*"]`)
	p.Write(p.file, fmt.Sprintf(explicitOnly, p.k.Kubeconfig(), p.k.Namespace))
	p.Up("--skip-preview")
	assert.Equal(t, "2.0.0", data(p.k, "store")["version"], "with no version, the package is of the newest")

	p.edit(edit{"provider=explicit", ""})
	assert.Contains(t, p.Fails("preview"), "Default provider for 'helmchain' disabled")
}
