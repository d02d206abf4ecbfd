package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const testPod = `apiVersion: v1
kind: Pod
metadata:
  name: smoke
  annotations:
    helm.sh/hook: test
    ` + cluster.LogAnnotation + `: "expected green, got {{ .Values.colour }}"
    {{ if ne .Values.colour "green" }}` + cluster.PodAnnotation + `: fail{{ end }}
spec: {restartPolicy: Never, containers: [{name: main, image: test}]}
`

func TestAFailedTestFailsTheUpdateAndHoldsBackDependents(t *testing.T) {
	k, s := start(t)
	s.Templates("app", settings, testPod)
	s.Templates("after", settings)
	program := func(properties string) {
		s.Resources(stack.Chart("app", "chart: ./app, "+properties), stack.Chart("after", "chart: ./after", stack.DependsOn("app")))
	}
	program("values: {colour: red}, runTests: true")
	output := s.Fails("up")
	assert.Contains(t, output, "routine: 1 image, 1 hook\n")
	assert.Regexp(t, `test hook: Pod \S+/smoke .*failed`, output)
	assert.Contains(t, output, "log: expected green, got red")
	assert.Empty(t, stack.History(k, "after"))

	// The same revision is tried again, and with it the test.
	k.Release(k.Namespace, "smoke")
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
	assert.Regexp(t, `TEST SUITE:\s+smoke\n(.*\n){2}Phase:\s+Succeeded`, s.Helm(3, "status", "app"))
	ran := uid(t, k, "Pod", "smoke")

	program("values: {colour: blue}")
	s.Up("--skip-preview")
	assert.Equal(t, ran, uid(t, k, "Pod", "smoke"), "no test runs unless asked")
	program("values: {colour: green}, runTests: true")
	s.Up("--skip-preview")
	assert.NotEqual(t, ran, uid(t, k, "Pod", "smoke"))

	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("Pod", "smoke"))
}

func TestAFailedTestIsRolledBackBeforeDataGoes(t *testing.T) {
	k, s := start(t)
	s.Templates("app", settings, testPod, e2e.When(`eq .Values.colour "green"`, e2e.Claim("data")))
	program := func(colour string) {
		s.Resources(stack.Chart("app", "chart: ./app, runTests: true, atomic: true, values: {colour: "+colour+"}"))
	}
	program("green")
	s.Up("--skip-preview")
	claim := uid(t, k, "PersistentVolumeClaim", "data")
	program("red")
	s.AllowDataLoss("*/*/data")
	assert.Regexp(t, `(?s)log: expected green, got red.*rolled back to revision 1`, s.Fails("up", "--skip-preview"))
	assert.Equal(t, "green", data(k, "app", "colour"))
	assert.Equal(t, claim, uid(t, k, "PersistentVolumeClaim", "data"))
}
