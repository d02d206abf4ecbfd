package oidc

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/issuer"
)

// start gives a test an issuer and a home of its own.
func start(t *testing.T) *issuer.Issuer {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	i := issuer.Start()
	t.Cleanup(i.Stop)
	return i
}

func save(t *testing.T, config map[string]string, mode os.FileMode) string {
	t.Helper()
	encoded, err := json.Marshal(config)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "users: [{name: me, user: {auth-provider: {name: oidc, config: %s}}}]", encoded), mode))
	return path
}

// token stands for a process that has loaded the kubeconfig.
func token(t *testing.T, config map[string]string, path string) (string, error) {
	l, err := New(config, "me", path)
	if err != nil {
		return "", err
	}
	return l.Token(t.Context())
}

func TestProcessesShareOneRefreshAndKeepTheSession(t *testing.T) {
	i := start(t)
	for name, mode := range map[string]os.FileMode{"file": 0o640, "read-only file": 0o400, "contents": 0} {
		for lifetime, want := range map[time.Duration]int{time.Hour: 1, time.Second: 5} {
			session, config := i.Login("me", lifetime)
			var path string
			if mode != 0 {
				path = save(t, config, mode)
			}
			var processes sync.WaitGroup
			for range 5 {
				processes.Go(func() {
					_, err := token(t, config, path)
					assert.NoError(t, err, name)
				})
			}
			processes.Wait()
			current, refreshes := session.State()
			require.NotEmpty(t, current, name)
			assert.Equal(t, want, refreshes, name)
			stored, _ := (&kubeconfigFile{path, "me"}).read(config)
			assert.Equal(t, name == "file", stored.Refresh == current, name)
			sealed, _ := os.ReadFile(vaultOf(tokensIn(config)).path)
			assert.Equal(t, name == "file", len(sealed) == 0, name)
			assert.NotContains(t, string(sealed), current)
		}
	}
}

func TestAFileKeepsItsLinkAndModeAndAStaleLockLosesNoToken(t *testing.T) {
	session, config := start(t).Login("me", time.Hour)
	path, link := save(t, config, 0o640), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, os.WriteFile(link+".lock", nil, 0o600))
	before, err := os.Stat(path)
	require.NoError(t, err)
	id, err := token(t, config, link)
	require.NoError(t, err)

	current, _ := session.State()
	stored, _ := (&kubeconfigFile{path, "me"}).read(config)
	assert.Equal(t, tokens{id, current}, stored)
	after, err := os.Stat(link)
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))
	assert.Equal(t, before.Mode(), after.Mode())
	left, err := filepath.Glob(link + "*")
	require.NoError(t, err)
	assert.Equal(t, []string{link, link + ".lock"}, left)
}

func TestATokenIsNotSpentIfTheNextCouldBeKeptNowhere(t *testing.T) {
	session, config := start(t).Login("me", time.Hour)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, save(t, nil, 0o600))
	}
	_, err := token(t, config, "")
	assert.ErrorContains(t, err, "could be kept nowhere")
	_, refreshes := session.State()
	assert.Zero(t, refreshes)
	_, err = token(t, config, save(t, config, 0o600))
	assert.NoError(t, err)
}

func TestAFailedLoginQuotesNoTokenAndIsNoNetworkError(t *testing.T) {
	i := start(t)
	session, config := i.Login("me", time.Hour)
	session.End()
	_, err := token(t, config, "")
	assert.ErrorContains(t, err, "refused its refresh-token (invalid_grant): log in again")
	assert.NotContains(t, err.Error(), config[refreshTokenKey])

	i.Stop()
	_, err = token(t, config, "")
	assert.ErrorIs(t, err, ErrLogin)
	assert.NotErrorAs(t, err, new(net.Error))

	delete(config, refreshTokenKey)
	_, err = token(t, config, "")
	assert.ErrorContains(t, err, "has no refresh-token")
	config[idTokenKey] = i.IDToken("me", time.Hour)
	id, err := token(t, config, "")
	require.NoError(t, err)
	assert.Equal(t, config[idTokenKey], id)
}
