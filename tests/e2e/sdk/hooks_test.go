package sdk

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestResourceHooksFireAroundTheRelease(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	s := project(t, "tests/e2e/sdk/testdata/hooks", stack.Options{})
	run := pythonFromWheel(t, s)
	s.Templates("chart", e2e.ConfigMap("watched", "{}"))
	s.Kubeconfig(borrow(t).Kubeconfig())
	s.Env("HELM", toolPath(t, tools.Helm3))
	sightings := func(command, value string) []string {
		s.Env("VALUE", value)
		return regexp.MustCompile(`\w+ sees \[\d*\]`).FindAllString(run("dev", command).Succeeds(), -1)
	}
	assert.Equal(t, []string{"beforeCreate sees []", "afterCreate sees [1]"}, sightings("up", "first"))
	assert.Equal(t, []string{"beforeUpdate sees [1]", "afterUpdate sees [2]"}, sightings("up", "second"))
	assert.Equal(t, []string{"beforeDelete sees [2]", "afterDelete sees []"}, sightings("destroy", "second"))
}
