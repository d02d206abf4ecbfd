package moving

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestBothHelmCLIsTestUpgradeRollBackAndUninstallOurReleases(t *testing.T) {
	k, s := start(t)
	test := e2e.Job(`"{{ .Release.Name }}-test"`, "{helm.sh/hook: test}", "")
	s.Templates("old/app", test, e2e.ConfigMap(`"{{ .Release.Name }}"`, `{colour: "{{ .Values.colour }}", dropped: x}`))
	s.Templates("new/app", test, settings)
	const properties = "chart: ./old/app, values: {colour: red}"
	s.Resources(stack.Chart("helm3", properties, "retainOnDelete: true"), stack.Chart("helm4", properties, "retainOnDelete: true"))
	s.Up("--skip-preview")
	s.Destroy("--skip-preview")

	for _, major := range []int{3, 4} {
		name := fmt.Sprint("helm", major)
		assert.Regexp(t, `Phase:\s+Succeeded`, s.Helm(major, "test", name))

		s.Helm(major, "upgrade", name, "./new/app", "--set", "colour=blue")
		assert.Equal(t, map[string]any{"colour": "blue"}, k.Get("ConfigMap", name).Object["data"], name)

		s.Helm(major, "rollback", name, "1")
		assert.Equal(t, map[string]any{"colour": "red", "dropped": "x"}, k.Get("ConfigMap", name).Object["data"], name)

		s.Helm(major, "uninstall", name)
		assert.Nil(t, k.Get("ConfigMap", name), name)
		assert.Empty(t, stack.History(k, name), name)
	}
}

func TestTakingAnObjectFromAReleaseThatHasLeftTheStackIsWarnedOf(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	old, heir := stack.Chart("old", "chart: ./app", "retainOnDelete: true"), stack.Chart("heir", "chart: ./app, takeOwnership: true")
	s.Resources(old)
	s.Up("--skip-preview")
	s.Resources(old, heir)
	assert.NotContains(t, s.Preview(), "pulumi-kubernetes")

	// Another tool may have imported it since, which writes no revision.
	s.Destroy("--skip-preview")
	s.Resources(heir)
	e2e.AssertLine(t, s.Preview(), "adopts ConfigMap", "pulumi-kubernetes")
}
