package moving

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAPreviewTellsOfAWrongNameOrNamespaceAndOfForgottenValues(t *testing.T) {
	k, s := start(t)
	elsewhere := shared.Kube(t)
	s.Templates("app", settings)
	s.Templates("store", settings, e2e.ConfigMap("fixed", "{}"))
	s.Helm(4, "install", "store-3a2d7ac4", "./store")
	s.Helm(4, "install", "misplaced", "./app", "--namespace", elsewhere.Namespace)
	for _, name := range []string{"forgetful", "sound"} {
		s.Helm(4, "install", name, "./app", "--set", "colour=red,unread=hunter2")
	}
	s.Chart("logins", map[string]string{
		"values.yaml": "{colour: red, size: 1, users: {}}", "templates/settings.yaml": e2e.ConfigMap("logins", `{size: "{{ .Values.size }}"}`),
	})
	s.Helm(4, "install", "logins", "./logins", "--set", "colour=red,size=2,users.ann=one,users.mallory=two")
	const adopting = "chart: ./app, takeOwnership: true"
	s.Resources(stack.Chart("store", "chart: ./store, takeOwnership: true"), stack.Chart("misplaced", adopting),
		stack.Chart("forgetful", adopting), stack.Chart("sound", adopting+", values: {colour: red}"), stack.Chart("brand-new", adopting),
		stack.Chart("logins", "chart: ./logins, takeOwnership: true, values: {users: {fn::secret: {ann: one}}}"))

	preview := s.Report("preview")
	assert.Contains(t, preview.Said("store"), "set `name: store-3a2d7ac4`")
	assert.Contains(t, preview.Said("misplaced"), "set `namespace: "+elsewhere.Namespace+"`")
	e2e.AssertLine(t, preview.Said("forgetful"), "doesn't give", "colour, unread", "helm get values forgetful --namespace "+k.Namespace)
	assert.Contains(t, preview.Said("logins"), "replace them: size, users.[secret].", "colour is the default, and the keys of users are secret")
	assert.NotRegexp(t, "hunter2|mallory", preview.Output)
	assert.Contains(t, preview.Said("sound"), "helmfile")
	assert.NotRegexp(t, "second copy|doesn't give|from pulumi-kubernetes", preview.Said("sound")+preview.Said("brand-new"))
}

func TestAnEncryptedFileIsNotDeployedAsValues(t *testing.T) {
	_, s := start(t)
	s.Templates("app", settings)
	const encrypted = `{colour: "ENC[AES256_GCM,data:x]", sops: {mac: "ENC[AES256_GCM,data:y]"}}`
	s.Write("secrets.yaml", encrypted)
	s.Resources(stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::fileAsset: secrets.yaml}]"))
	assert.Contains(t, s.Fails("preview"), "secrets.yaml is encrypted with SOPS")

	s.Resources(stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::stringAsset: '"+encrypted+"'}]"))
	s.Preview()
}
