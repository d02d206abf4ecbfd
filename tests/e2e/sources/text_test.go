package sources

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
