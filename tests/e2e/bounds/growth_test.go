package bounds

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestASmallInputThatWouldGrowHugeIsRefused(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	const tooManyAliases = "its aliases expand to more than the limit of 16 MiB"
	large := strings.Repeat("x", 1<<20)
	aliased := func(times int) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, text: &a " + large + ", copies: [" + strings.Repeat("*a,", times) + "]}"
	}
	s.Write("bomb.yaml", aliased(3000))
	s.Write("few.yaml", aliased(3))
	s.Write("some.yaml", aliased(10))
	s.Chart("parent", map[string]string{"values.yaml": aliased(10), "charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "charts/sub/values.yaml": aliased(10)})
	s.Write("large.yaml", "data: {text: "+large[:1e6]+"}")
	s.Templates("app", settings)
	s.Templates("output", aliased(3000))
	s.Chart("defaults", map[string]string{"values.yaml": aliased(3000)})
	s.Chart("folder", map[string]string{"crds/all.yaml": aliased(3000)})
	s.Templates("many", "{{ range until 3000 }}\n---\n"+e2e.ConfigMap("n{{ . }}", "{}")+"{{ end }}")
	patch := func(file string) string {
		return "patches: [{target: {kind: ConfigMap}, patch: {fn::fileAsset: " + file + "}}]"
	}
	for resource, refusal := range map[string]string{
		stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::fileAsset: bomb.yaml}]"):          tooManyAliases,
		stack.Chart("app", "chart: ./app, "+patch("bomb.yaml")):                                   tooManyAliases,
		stack.Chart("app", "chart: ./app, postRenderer: {command: cat, args: [bomb.yaml]}"):       tooManyAliases,
		stack.Chart("app", "chart: ./parent"):                                                     tooManyAliases,
		stack.Manifests("app", "files: [{fn::fileAsset: some.yaml}, {fn::fileAsset: some.yaml}]"): tooManyAliases,
		stack.Chart("app", "chart: ./output"):                                                     tooManyAliases,
		stack.Chart("app", "chart: ./defaults"):                                                   tooManyAliases,
		stack.Chart("app", "chart: ./folder"):                                                     tooManyAliases,
		stack.Manifests("app", "files: [{fn::fileAsset: bomb.yaml}]"):                             tooManyAliases,
		stack.Chart("app", "chart: ./many, "+patch("large.yaml")):                                 "matches 3000 objects, and with it the patches write more than the limit of 16 MiB",
	} {
		s.Resources(resource)
		assert.Contains(t, s.Fails("preview"), refusal, resource)
	}
	s.Resources(stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::fileAsset: few.yaml}]"))
	s.Preview()
}
