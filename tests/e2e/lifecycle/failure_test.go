package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// fragile fails after its objects are written if the value "broken" is set.
func fragile() map[string]string {
	return templates(
		e2e.ConfigMap(own+"config", `{color: "{{ .Values.color }}"}`),
		when(".Values.broken",
			e2e.ConfigMap(own+"extra", "{}"),
			e2e.Job(own+"check", `{helm.sh/hook: "post-install,post-upgrade"}`, "fail")))
}

func TestFailedUpgradeIsRetriedByTheNextUpWithOrWithoutARefresh(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", fragile())
	s.Resources(stack.Chart("app", "chart: ./app, values: {color: red}, namespace: "+k.Namespace))
	s.Must(up...)
	s.Resources(stack.Chart("app", "chart: ./app, values: {color: blue, broken: true}, namespace: "+k.Namespace))
	s.Fails(up...)
	assert.Equal(t, []string{"1 deployed", "2 failed"}, history(k, "app"))

	assert.Contains(t, s.Fails(up...), "the last attempt failed")
	assert.Equal(t, 2, count(writes(k), "create jobs/app-check"))

	s.Refresh("--skip-preview")
	k.Release(k.Namespace, "app-check")
	assert.Contains(t, s.Must(up...), "the last attempt failed")
	assert.Equal(t, 3, count(writes(k), "create jobs/app-check"))
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "app"))
	s.Unchanged()
}

func TestFailuresAreReportedWithEventsAndLastLogLines(t *testing.T) {
	k, s := shared.New(t)
	logging := func(manifest, name string) string {
		var log string
		for line := 1; line <= 30; line++ {
			log += fmt.Sprintf("%s line %d.\n", name, line)
		}
		return strings.Replace(manifest, cluster.PodAnnotation, fmt.Sprintf("%s: %q, %s", cluster.LogAnnotation, log, cluster.PodAnnotation), 1)
	}
	s.Chart("pods", templates(e2e.Deployment("typo", "image-pull"), logging(e2e.Deployment("crash", "crash-loop"), "crash"), e2e.Deployment("fine", "")))
	s.Chart("hook", templates(logging(hook("pre-install", "fail"), "migration"), e2e.ConfigMap("after-hook", "{}")))
	s.Resources(
		stack.Chart("pods", "chart: ./pods, timeout: 25, namespace: "+k.Namespace),
		stack.Chart("hook", "chart: ./hook, timeout: 3600, namespace: "+k.Namespace))

	output := s.Fails(up...)

	for _, text := range []string{
		"Deployment " + k.Namespace + "/typo is not ready after 25s", "in ImagePullBackOff",
		`event: Failed: Failed to pull image "example.invalid/app": manifest unknown`,
		"Deployment " + k.Namespace + "/crash is not ready after 25s", "in CrashLoopBackOff",
		"event: BackOff: Back-off restarting failed container main", "log: crash line 21.", "log: crash line 30.",
		"Job " + k.Namespace + "/hook-pre-install", "exited with code 1", "log: migration line 30.",
	} {
		assert.Contains(t, output, text)
	}
	assert.NotContains(t, output, "line 20.")
	assert.NotContains(t, output, "/fine is not ready")
	assert.False(t, slices.Contains(writes(k), "create configmaps/after-hook"))
}
