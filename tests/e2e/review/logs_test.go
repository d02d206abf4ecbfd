package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestALogShowsNothingThatItsPodCanRead(t *testing.T) {
	k, s := start(t)
	const outside = "Hunter2-from-outside"
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: outside}, stringData: {password: " + outside + ", pin: '4711'}}")
	hook := func(script string) string {
		return e2e.InContainer(logging(e2e.Job("migrate", "{helm.sh/hook: 'pre-install,pre-upgrade'}", script), "login "+outside+" with 4711"),
			"envFrom: [{secretRef: {name: outside}}]")
	}
	s.Templates("app", hook("held"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	up := s.Start("up", "--skip-preview")
	up.WaitFor("login [secret] with [secret]")
	k.Release(k.Namespace, "migrate")
	output := up.Succeeds()

	k.Hold(k.Namespace, "migrate")
	s.Templates("app", hook("fail"))
	failed := s.Fails("up", "--skip-preview")
	assert.Contains(t, failed, "log: login [secret] with [secret]")

	k.Delete("Secret", "outside")
	blind := s.Fails("up", "--skip-preview")
	assert.Contains(t, blind, "the log of container main is not shown: the pod's Secret outside can't be read")
	assert.NotContains(t, output+failed+blind+s.Saved().Text, outside)
}

func TestAnEventShowsNoSecretsData(t *testing.T) {
	_, s := start(t)
	const token = "Hunter2-in-a-tag"
	s.Templates("app", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: '{{ .Values.token }}'}}",
		withImage(e2e.Deployment("web", "image-pull"), "example.invalid/app:{{ .Values.token }}"))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 5, values: {token: "+token+"}"))
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "event: Failed", "example.invalid/app:[secret]")
	assert.NotContains(t, output+s.Saved().Text, token)
}
