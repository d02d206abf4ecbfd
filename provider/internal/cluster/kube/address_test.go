package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPasswordInAnAddressIsNeverQuoted(t *testing.T) {
	t.Parallel()
	_, err := Load(Settings{Kubeconfig: edited("server: ", "proxy-url: sock5://me:"+token+"@127.0.0.1:1\n      server: ")})
	require.ErrorContains(t, err, "proxy-url")
	assert.NotContains(t, err.Error(), token)

	target, err := Load(Settings{Kubeconfig: edited("https://", "https://me:"+token+"@")})
	require.NoError(t, err)
	assert.Equal(t, server, target.Server())
}
