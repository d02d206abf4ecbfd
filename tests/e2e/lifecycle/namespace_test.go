package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// housed is a chart that templates its release's own namespace.
func housed() map[string]string {
	return templates("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ .Release.Namespace }}", e2e.ConfigMap("ours", "{}"))
}

// The records go with the namespace, so a retry has only the state to tell it that something is left.
func TestDestroyFailsUntilTheReleasesOwnNamespaceIsGone(t *testing.T) {
	k, s := shared.New(t)
	home := k.In(k.Namespace + "-home")
	s.Chart("app", housed())
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3, namespace: "+home.Namespace))
	s.Must(up...)
	k.Patch("Namespace", home.Namespace, "test", "{metadata: {finalizers: [example.com/hold]}}")
	held := "Namespace " + home.Namespace + " is not gone after 3s: it is held by the finalizer .*example.com/hold"

	assert.Regexp(t, held, s.Fails(destroy...))
	k.WaitFor("Namespace", home.Namespace, cluster.Has(".spec.finalizers", ""))
	assert.Regexp(t, held, s.Fails(append(destroy, "--refresh")...))

	k.Patch("Namespace", home.Namespace, "test", "{metadata: {finalizers: null}}")
	s.Must(destroy...)
	assert.Nil(t, k.Get("Namespace", home.Namespace))
}

func TestCustomTimeoutsEndAnUpdateAndADestroyAndSayWhatHoldsANamespace(t *testing.T) {
	k, s := shared.New(t)
	annex := k.In(k.Namespace + "-annex")
	s.Chart("app", templates("{apiVersion: v1, kind: Namespace, metadata: {name: "+annex.Namespace+"}}", when(".Values.slow", e2e.Deployment("slow", "held"))))
	limits := "customTimeouts: {update: 10s, delete: 30s}"
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600, namespace: "+k.Namespace, limits))
	s.Must(up...)

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600, values: {slow: true}, namespace: "+k.Namespace, limits))
	assert.Contains(t, s.Fails(up...), "customTimeouts of 10s ran out")
	assert.Equal(t, "failed", status(k, "app"))

	// A Lease doesn't keep a Namespace from being deleted, but its finalizer holds the deletion up.
	annex.Apply("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: held, finalizers: [example.com/hold]}}")
	output := s.Fails(destroy...)
	assert.Contains(t, output, "customTimeouts of 30s ran out")
	assert.Regexp(t, "NamespaceFinalizersRemaining: .*example.com/hold", output)
}
