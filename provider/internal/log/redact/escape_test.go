package redact_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCleanMasksWhatToJsonAndToYamlEscape(t *testing.T) {
	t.Parallel()
	const secret = `*it's<a&b>`
	asJSON, err := json.Marshal(secret)
	require.NoError(t, err)
	assert.Equal(t, `"[secret]"`, setOf(secret).Clean(string(asJSON)))
	assert.Equal(t, `'[secret]'`, setOf(secret).Clean(`'*it''s<a&b>'`))
}
