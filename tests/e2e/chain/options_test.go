package chain

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestResourceOptionsWorkOnAChart(t *testing.T) {
	k, s, _ := start(t)
	elsewhere := shared.Kube(t)
	s.Templates("app", settings)
	program := func(values string, protect bool) {
		properties := "chart: ./app, values: " + values
		s.Resources(
			stack.Provider("explicit", fmt.Sprintf("kubeconfig: %q, namespace: %s", k.KubeconfigPath(), elsewhere.Namespace)),
			stack.Chart("provided", properties, stack.Using("explicit")),
			stack.Chart("protected", properties, fmt.Sprint("protect: ", protect)),
			stack.Chart("retained", properties, "retainOnDelete: true"),
			stack.Chart("follower", properties, `deletedWith: "${provided}"`),
			stack.Chart("ignoring", properties, "ignoreChanges: [values.colour]"),
			stack.Chart("frozen", properties, "ignoreChanges: [values]"))
	}
	program("{colour: red, size: small}", true)
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(elsewhere, "provided"))

	assert.Regexp(t, `(?s)Release::protected.*protected`, s.Fails("destroy"))
	assert.Equal(t, firstRevision, stack.History(k, "protected"))

	program("{colour: blue, size: large}", false)
	s.Up("--skip-preview")
	assert.Equal(t, "blue", data(k, "retained", "colour"))
	assert.Equal(t, "red", data(k, "ignoring", "colour"))
	assert.Equal(t, "large", data(k, "ignoring", "size"))
	assert.Equal(t, firstRevision, stack.History(k, "frozen"))

	s.Destroy("--skip-preview")
	assert.Empty(t, stack.History(elsewhere, "provided"))
	assert.Equal(t, []string{"follower", "kube-root-ca.crt", "retained"}, remaining(k))
}

func TestTargetingAChartTakesTargetDependents(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", settings)
	s.Resources(stack.Chart("wanted", "chart: ./app"), stack.Chart("other", "chart: ./app"))
	s.Up("--skip-preview", "--target", "urn:pulumi:dev::test::helmchain:index:Chart::wanted", "--target-dependents")
	assert.Equal(t, []string{"kube-root-ca.crt", "wanted"}, remaining(k))
}
