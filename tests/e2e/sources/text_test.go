package sources

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestNotesAndErrorsNeedNotBeUTF8(t *testing.T) {
	_, s := start(t)
	s.Chart("app", map[string]string{"templates/a.yaml": stamp, "templates/NOTES.txt": "caf\xe9 {{ if .Values.fail }}{{ fail (b64dec `Y2Fm6Q==`) }}{{ end }}ok"})
	s.Resources(stack.Chart("app", "chart: ./app"), "outputs: {notes: '${app.notes}'}\n")
	s.Up()
	assert.Equal(t, "caf\uFFFD ok", s.Outputs()["notes"])
	assert.Contains(t, s.Helm(3, "get", "notes", "app"), "caf\uFFFD ok")

	s.Resources(stack.Chart("app", "chart: ./app, values: {fail: true}"))
	assert.Contains(t, s.Fails("preview"), "caf\uFFFD")
}

func TestAWholeNumberThatIsRenderedWithAnExponentGetsAWarning(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("numbers", `{ms: "{{ .Values.retention.ms }}", converted: "{{ int64 .Values.converted }}",
  text: "{{ .Values.text }}", pin: "{{ .Values.pin }}"}`))
	s.Resources(stack.Chart("app", `chart: ./app,
      values: {retention: {ms: 21600000}, converted: 21600000, unused: 21600000, text: "21600000", pin: {fn::secret: 73519000}}`))
	output := s.Up()
	assert.Equal(t, "2.16e+07", data(k, "numbers", "ms"), "as in Helm")
	assert.Contains(t, output, "the value retention.ms is rendered as 2.16e+07")
	assert.Contains(t, output, "the value pin is rendered as [secret]")
	assert.NotRegexp(t, `the value (converted|unused|text)|7\.?3519`, output)
}
