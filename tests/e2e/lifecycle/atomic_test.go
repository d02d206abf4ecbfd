package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAtomicUndoesAFailureAndNeverUninstallsAnAdoptedRelease(t *testing.T) {
	k, s := shared.New(t)
	s.DetectRaces()
	folder := s.Chart("app", fragile())
	s.Helm(3, "install", "adopted", folder, "--namespace", k.Namespace, "--set", "color=red")
	// This one has no good revision to go back to.
	s.StartHelm(3, "install", "unsound", folder, "--namespace", k.Namespace, "--set", "color=red,broken=true").Fails()
	s.Resources(stack.Chart("upgraded", "chart: ./app, values: {color: red}, namespace: "+k.Namespace))
	s.Must(up...)

	const broken = "values: {color: blue, broken: true}"
	s.Resources(
		stack.Chart("upgraded", "chart: ./app, namespace: "+k.Namespace+", atomic: true, "+broken),
		stack.Chart("adopted", "chart: ./app, namespace: "+k.Namespace+", atomic: true, takeOwnership: true, "+broken),
		stack.Chart("unsound", "chart: ./app, namespace: "+k.Namespace+", atomic: true, takeOwnership: true, "+broken),
		stack.Chart("fresh", "chart: ./app, namespace: "+k.Namespace+", atomic: true, "+broken),
		stack.Chart("plain", "chart: ./app, namespace: "+k.Namespace+", "+broken))
	s.Fails(up...)

	for _, name := range []string{"upgraded", "adopted"} {
		assert.Equal(t, []string{"1 superseded", "2 failed", "3 deployed"}, history(k, name), name)
		assert.Equal(t, "red", field(k, "ConfigMap", name+"-config", ".data.color"), name)
		assert.Nil(t, k.Get("ConfigMap", name+"-extra"), name)
	}
	assert.Empty(t, history(k, "fresh"))
	assert.Nil(t, k.Get("ConfigMap", "fresh-config"))
	for _, name := range []string{"unsound", "plain"} {
		assert.Equal(t, "failed", status(k, name), name)
		assert.NotNil(t, k.Get("ConfigMap", name+"-config"), name)
	}

	// A rollback leaves a deployed record, which must not pass for the upgrade.
	k.Release(k.Namespace, "")
	s.Must(up...)
	for _, name := range []string{"upgraded", "adopted", "unsound", "fresh", "plain"} {
		assert.Equal(t, "deployed", status(k, name), name)
		assert.Equal(t, "blue", field(k, "ConfigMap", name+"-config", ".data.color"), name)
	}
}

func TestAtomicKilledWhileUndoingIsFinishedOrAbandoned(t *testing.T) {
	k, s := shared.New(t)
	files := fragile()
	files["templates/undo.yaml"] = hook("pre-rollback", "held") + "\n---\n" + hook("post-delete", "held")
	s.Chart("app", files)
	const good, broken = "atomic: true, values: {color: red}", "atomic: true, values: {color: blue, broken: true}"
	with := func(name, inputs string) string {
		return stack.Chart(name, "chart: ./app, namespace: "+k.Namespace+", "+inputs)
	}
	s.Resources(with("retried", good), with("abandoned", good))
	s.Must(up...)
	before := uid(t, k, "ConfigMap", "retried-config")

	s.Resources(with("retried", broken), with("abandoned", broken), with("fresh", broken))
	run := s.Start(up...)
	undoing := []string{"retried-pre-rollback", "abandoned-pre-rollback", "fresh-post-delete"}
	untilStarted(t, k, run, undoing...)
	run.KillProvider()
	run.Fails()
	assert.Equal(t, []string{"1 deployed", "2 failed", "3 pending-rollback"}, history(k, "retried"))
	assert.Equal(t, "blue", field(k, "ConfigMap", "abandoned-config", ".data.color"))
	assert.NotEmpty(t, history(k, "fresh"))

	for _, job := range undoing {
		k.Release(k.Namespace, job)
	}
	s.Resources(with("retried", broken), with("abandoned", good), with("fresh", broken))
	output := s.Fails(append([]string{"up", "--refresh"}, up[1:]...)...)
	assert.Contains(t, output, "it was rolled back to revision 1")
	assert.Contains(t, output, "it was uninstalled")

	assert.Equal(t, []string{"1 superseded", "2 failed", "3 failed", "4 failed", "5 deployed"}, history(k, "retried"))
	assert.Equal(t, []string{"1 superseded", "2 failed", "3 deployed"}, history(k, "abandoned"))
	for _, name := range []string{"retried", "abandoned"} {
		assert.Equal(t, "red", field(k, "ConfigMap", name+"-config", ".data.color"), name)
		assert.Nil(t, k.Get("ConfigMap", name+"-extra"), name)
	}
	assert.Equal(t, before, uid(t, k, "ConfigMap", "retried-config"))
	assert.Empty(t, history(k, "fresh"))
	assert.Nil(t, k.Get("ConfigMap", "fresh-config"))
}
