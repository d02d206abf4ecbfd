package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPodsSecretIsOptionalOnlyIfEveryUseOfItIs(t *testing.T) {
	t.Parallel()
	documents, err := ReadStream([]byte(`
volumes:
  - secret: {secretName: mounted}
  - projected: {sources: [{secret: {name: projected, optional: true}}, {configMap: {name: plain}}]}
initContainers: [{envFrom: [{secretRef: {name: both}}]}]
containers: [{env: [{valueFrom: {secretKeyRef: {name: both, optional: true}}}]}]`))
	require.NoError(t, err)
	pod, _ := documents[0].(map[string]any)
	assert.Equal(t, map[string]bool{"mounted": false, "projected": true, "both": false}, PodSecrets(pod))
}
