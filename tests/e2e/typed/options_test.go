package typed

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const withOptions = `import pulumi
from helmchain_web_shop import WebShop

def set_region(args):
    return pulumi.ResourceTransformResult({**args.props, "extraValues": {**args.props["extraValues"], "region": "north"}}, args.opts)

round = "first"
WebShop("store", namespace=%q, values={"tls_mode": round, "key2fa": round == "first"}, extra_values={"buildId": round},
    opts=pulumi.ResourceOptions(ignore_changes=["values.key2fa", "extraValues.buildId"], transforms=[set_region], protect=True))
`

func TestTypedChartsTakeResourceOptions(t *testing.T) {
	p := newProject(t, python)
	p.addShop("--version 1.0.0")
	p.Write(p.file, fmt.Sprintf(withOptions, p.k.Namespace))
	p.Up("--skip-preview")

	p.edit(edit{`round = "first"`, `round = "second"`})
	p.Up("--skip-preview", "--target", p.State().Find(stack.ChartType, "store").URN, "--target-dependents")
	assert.Subset(t, data(p.k, "store"), map[string]any{"tlsMode": "second", "secondFactor": "true", "buildId": "first", "region": "north"})
	assert.Contains(t, p.Fails("destroy"), "protected")
}
