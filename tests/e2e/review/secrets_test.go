package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// assertHides previews, and checks that a field is said to change while no output has a text.
func assertHides(t *testing.T, s *stack.Stack, field, text string, args ...string) {
	t.Helper()
	s.WantReport()
	output := s.Preview(args...)
	assert.Contains(t, output, field+": ")
	assert.NotContains(t, output+s.Summary(), text)
	for name, file := range s.ReportFiles("*/*") {
		assert.NotContains(t, file, text, name)
	}
}

var login = e2e.ConfigMap("settings", `{login: "{{ .Values.login }}"}`)

func TestASecretThatARollbackBroughtBackStaysHidden(t *testing.T) {
	k, s := start(t)
	s.Templates("app", login)
	for _, value := range []string{secret(s, password), "plain"} {
		s.Resources(stack.Chart("app", "chart: ./app, values: {login: "+value+"}"))
		s.Up("--skip-preview")
	}
	s.Helm(3, "rollback", "app", "1", "--namespace", k.Namespace)
	assertHides(t, s, "data.login", password, "--refresh")
}

func TestASecretThatOutlivedItsRevisionStaysHidden(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.When(".Values.login", e2e.Annotated(login, "helm.sh/resource-policy: keep")), e2e.ConfigMap("spared", `{user: "{{ .Values.login }}"}`))
	s.Resources(stack.Chart("app", "chart: ./app, values: {login: "+secret(s, password)+"}"))
	s.Up("--skip-preview")
	k.Merge("ConfigMap", "spared", "kubectl-edit", `{"data": {"user": "`+password+`!"}}`)
	s.Resources(stack.Chart("app", "chart: ./app, ignoreDrift: [{kind: ConfigMap, name: spared, paths: [data.user]}]"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, values: {login: plain}"))
	assertHides(t, s, "data.login", password)
	assertHides(t, s, "data.user", password)

	s.Templates("heir", login)
	s.Resources(stack.Chart("heir", "chart: ./heir, takeOwnership: true"))
	assertHides(t, s, "data.login", password)
}

func TestAGeneratedPasswordThatIsPutBackStaysHidden(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", "{token: {{ randAlpha 20 }} }"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Up("--skip-preview")
	token := cluster.Field(k.Get("ConfigMap", "settings"), ".data.token")
	k.Merge("ConfigMap", "settings", "kubectl-edit", `{"data": {"token": null}}`)
	assertHides(t, s, "data.token", token, "--refresh")
}
