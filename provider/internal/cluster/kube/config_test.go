package kube

import (
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/encoded"
)

//go:embed testdata/kubeconfig.yaml
var sample string

const (
	token  = "hunter2"
	server = "https://127.0.0.1:6443"
)

func edited(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(sample) }

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func pathList(paths ...string) string { return strings.Join(paths, string(filepath.ListSeparator)) }

func loaded(t *testing.T, settings Settings) string {
	t.Helper()
	target, err := Load(settings)
	require.NoError(t, err)
	return target.Server() + " " + target.Namespace + " " + target.config.BearerToken
}

func TestLoadReadsAKubeconfigHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	asJSON, err := yaml.YAMLToJSON([]byte(sample))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":             sample,
		"BOM":               "\ufeff" + sample,
		"CRLF":              edited("\n", "\r\n"),
		"UTF-16LE":          string(encoded.UTF16(binary.LittleEndian, "\ufeff"+edited("\n", "\r\n"))),
		"UTF-16BE":          string(encoded.UTF16(binary.BigEndian, "\ufeff"+sample)),
		"JSON":              string(asJSON),
		"JSON with BOM":     "\ufeff" + string(asJSON),
		"leading comments":  "# dev cluster\n\n---\n" + sample,
		"several documents": sample + "---\n" + edited("6443", "1"),
		"trailing marker":   sample + "---\n",
		"anchors":           edited("current-context: dev", "current-context: &name dev", ": dev", ": *name", "token: "+token, "<<: {token: "+token+"}"),
		"no type":           edited("apiVersion: v1\nkind: Config\n", ""),
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, server+" shop "+token, loaded(t, Settings{Kubeconfig: save(t, text)}), "as a file")
			assert.Equal(t, server+" shop "+token, loaded(t, Settings{Kubeconfig: text}), "as contents")
		})
	}
}

func TestLoadMergesFilesAsKubectlDoes(t *testing.T) {
	clusters, users, _ := strings.Cut(sample, "users:")
	paths := pathList(
		filepath.Join(t.TempDir(), "absent"), save(t, ""), save(t, clusters), "", save(t, "users:"+users),
		save(t, edited("6443", "1", token, "shadowed")), save(t, edited("dev", "prod", "6443", "443", "namespace: shop", "")),
	)
	assert.Equal(t, server+" shop "+token, loaded(t, Settings{Kubeconfig: paths}))
	t.Setenv("KUBECONFIG", paths)
	assert.Equal(t, server+" shop "+token, loaded(t, Settings{}))
	assert.Equal(t, "https://127.0.0.1 default "+token, loaded(t, Settings{Context: "prod"}))
}

func TestLoadFindsFilesFromHomeAndBesideTheKubeconfig(t *testing.T) {
	folder := filepath.Dir(save(t, edited("token: "+token, "tokenFile: token.txt")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "token.txt"), []byte("beside"), 0o600))
	t.Setenv("HOME", folder)
	assert.Equal(t, server+" shop beside", loaded(t, Settings{Kubeconfig: "~/config"}))
}

func TestLoadSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	absent := filepath.Join(t.TempDir(), "absent")
	_, err := Load(Settings{Kubeconfig: absent})
	assert.ErrorIs(t, err, ErrNoConfig)
	assert.ErrorContains(t, err, absent)
	_, err = Load(Settings{Kubeconfig: sample, Context: "prod"})
	assert.ErrorContains(t, err, "prod")
	_, err = Load(Settings{Kubeconfig: edited("current-context: dev", "")})
	assert.ErrorContains(t, err, "no current context")
}

func TestMalformedKubeconfigIsRefusedWithoutQuotingIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, reason string }{
		"tab":            {edited("      token", "\ttoken"), "the YAML breaks at line 17"},
		"unknown anchor": {edited(token, "*"+token), "malformed"},
		"wrong type":     {edited("token: "+token, token), "fields and types"},
		"wrong kind":     {edited("Config", "Secret"), "fields and types"},
		"repeated name":  {sample + "  - {name: dev, user: {token: " + token + "}}\n", "malformed"},
		"not base64":     {edited("token: ", "client-key-data: "), "fields and types"},
		"one line":       {edited("\n", " "), "malformed"},
		"cut JSON":       {`{"users": [{"user": {"token": "` + token, "malformed"},
		"Latin-1":        {edited(token, token+"\xe9"), "line 17 is not UTF-8"},
		"base64":         {base64.StdEncoding.EncodeToString([]byte(sample)), "malformed"},
		"two logins":     {sample + "      username: me\n      password: " + token + "\n", "more than one authentication method"},
	} {
		for _, kubeconfig := range []string{c.text, save(t, c.text)} {
			_, err := Load(Settings{Kubeconfig: kubeconfig})
			if assert.ErrorContains(t, err, c.reason, name) {
				assert.NotContains(t, err.Error(), token, name)
				assert.NotContains(t, err.Error(), c.text, name)
			}
		}
	}
}
