package oidc

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/encoded"
)

const block = `# Ask Zoë before editing. R1
users:
- name: me
  user:
    auth-provider:
      name: oidc
      config:
        id-token: I1 # expires
        refresh-token: 'R1'
- name: other
  user: {auth-provider: {name: oidc, config: {id-token: I1, refresh-token: R9}}}
`

var fresh = tokens{ID: "I-two", Refresh: "R-two"}

func TestOnlyTheUserWhoseTokenWasSpentGetsTheNewOnes(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{
		"plain":        block,
		"UTF-16":       string(encoded.UTF16(binary.LittleEndian, "\uFEFF"+block)),
		"block scalar": strings.Replace(block, "'R1'", ">-\n          R1", 1),
		"null":         strings.Replace(block, "I1 #", "#", 1),
	} {
		after, err := withTokens([]byte(before), "R1", fresh)
		require.NoError(t, err, name)
		config, err := parse(after)
		require.NoError(t, err, name)
		assert.Equal(t, fresh, tokensIn(config.AuthInfos["me"].AuthProvider.Config), name)
		assert.Equal(t, tokens{"I1", "R9"}, tokensIn(config.AuthInfos["other"].AuthProvider.Config), name)
	}
	_, err := withTokens([]byte(block), "R0", fresh)
	assert.Error(t, err, "someone has logged in anew, and keeps those tokens")
}
