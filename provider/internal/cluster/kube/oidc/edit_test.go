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

func TestOnlyTheTokensChange(t *testing.T) {
	t.Parallel()
	edited := strings.NewReplacer("I1 #", "I-two #", "'R1'", "'R-two'").Replace(block)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	user := func(config string) string {
		return `{"name": "Zoë", "user": {"auth-provider": {"name": "oidc", "config": {` + config + `}}}}`
	}
	users := func(entries ...string) string { return `{"users": [` + strings.Join(entries, ", ") + "]}" }
	twins := func(config string) string {
		return users(user(config), strings.Replace(user(config), "Zoë", "twin", 1))
	}
	for name, c := range map[string]struct{ before, after string }{
		"block":               {block, edited},
		"CRLF":                {crlf(block), crlf(edited)},
		"byte order mark":     {"\uFEFF" + block, "\uFEFF" + edited},
		"no id-token":         {strings.Replace(block, "        id-token: I1 # expires\n", "", 1), strings.Replace(edited, " # expires", "", 1)},
		"JSON":                {users(user(`"refresh-token": "R1", "id-token": "I1"`)), users(user(`"refresh-token": "R-two", "id-token": "I-two"`))},
		"JSON, empty":         {users(user(`"id-token": "", "refresh-token": "R1"`)), users(user(`"id-token": "I-two", "refresh-token": "R-two"`))},
		"two users, one line": {twins(`"refresh-token": "R1"`), twins(`"id-token": "I-two", "refresh-token": "R-two"`)},
	} {
		after, err := withTokens([]byte(c.before), "R1", fresh)
		require.NoError(t, err, name)
		assert.Equal(t, c.after, string(after), name)
	}
}

func TestATextThatCannotBeEditedIsWrittenAnew(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{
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
