package sdk

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestChartInAComponentFollowsAChartAndTheResourceBetweenThem(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	s := project(t, "tests/e2e/sdk/testdata/component", stack.Options{Peer: true})
	run := pythonFromWheel(t, s)
	k := borrow(t)
	s.Kubeconfig(k.Kubeconfig())
	writes := watchWrites(t, k, backupCRD, "between", "operator")

	run("dev", "preview").Succeeds()
	assert.Empty(t, writes())

	output := run("dev", "up").Succeeds()
	assert.Equal(t, []string{backupCRD, "between", "operator"}, writes())
	assert.Contains(t, output, `"Backup"`, "outputs arrive typed")
	assert.Contains(t, output, `"default/operator"`)
	assert.Equal(t, "@monthly", cluster.Field(k.Get(backupCRD, "nightly"), ".spec.schedule"))

	// Only the explicit provider keeps records in ConfigMaps.
	s.Env("HELM_DRIVER", "configmap")
	assert.JSONEq(t, `{"schedule": "@monthly", "snake_key": [{"inner_key": "deep-in-a-list"}]}`,
		s.Helm(3, "get", "values", "operator", "--output", "json"), "Python leaves the keys of values alone")
	s.Env("HELM_DRIVER", "")
	state := s.State().Text
	assert.Contains(t, state, "robot")
	assert.NotContains(t, state, "deep-in-a-list")
	assert.NotContains(t, state, "given-as-plain-text")

	s.Destroy("--skip-preview")
	assert.Equal(t, []string{"operator", "between", backupCRD}, writes())
}

// watchWrites returns a function that lists the named objects written since its last call, in the order of the writes.
func watchWrites(t *testing.T, k *cluster.Kube, names ...string) func() []string {
	t.Helper()
	seen := 0
	next := func() []string {
		requests, err := k.Audit()
		require.NoError(t, err)
		var written []string
		for _, request := range requests[seen:] {
			if request.User == cluster.AdminUser && request.IsWrite() && !strings.Contains(request.URI, "dryRun=") &&
				slices.Contains(names, request.Object.Name) {
				written = append(written, request.Object.Name)
			}
		}
		seen = len(requests)
		return slices.Compact(written)
	}
	next()
	return next
}
