//go:build unix

package source

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func shellScript(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text), 0o700))
	return path
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestGitGetsTheProgramsLoginAndCertificatesAndKeepsNone(t *testing.T) {
	repo := newGit(t, chartserver.Options{Username: "ci", Password: password + " $'%s", ClientCerts: true})
	repo.Commit("", app("1.0.0"))
	write(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[credential]\nhelper = store --file stored")
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	t.Setenv("PATH", filepath.Dir(shellScript(t, "git", `echo "$@" >>arguments; exec `+program+` "$@"`))+":"+os.Getenv("PATH"))
	spec := Spec{Chart: repo.URL + "@app", Username: "ci", Password: password + " $'%s", CA: repo.CA, Cert: repo.ClientCert, Key: repo.ClientKey}
	for reason, spoil := range map[string]func(*Spec){
		"login is missing or was refused": func(s *Spec) { s.Password = password },
		"the login is missing":            func(s *Spec) { s.Username, s.Password = "", "" },
		"certificate":                     func(s *Spec) { s.CA = nil },
		"git failed":                      func(s *Spec) { s.Cert, s.Key = nil, nil },
		"holds no PEM":                    func(s *Spec) { s.CA = []byte("x") },
		"line break":                      func(s *Spec) { s.Password += "\n" },
	} {
		spoilt := spec
		spoil(&spoilt)
		refuse(t, spoilt, reason)
	}

	assert.NoError(t, fetch(t, spec).Unconfirmed)
	assert.NoFileExists(t, "stored")
	assert.Contains(t, textOf(t, "arguments"), "fetch")
	assert.NotContains(t, textOf(t, "arguments"), password)
	assert.Error(t, exec.Command("grep", "-rqe", password, "-e", "BEGIN", os.Getenv("HELMCHAIN_CACHE_DIR")).Run())
}

func TestGitUsesTheLoginInAnAddressOrTheUsersHelperAndNoOtherHostGetsIt(t *testing.T) {
	repo := newGit(t, private)
	commit := repo.Commit("", app("1.0.0"))
	as := func(login string, repo *chartserver.Git) string {
		return strings.Replace(repo.URL, "://", "://"+login+"@", 1)
	}
	refuse(t, Spec{Chart: as("ci:x"+password, repo) + "@app"}, "was refused")

	moved := chartserver.NewGit(t, private)
	moved.Handle("/repo/info/refs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+repo.Host+r.URL.RequestURI(), http.StatusFound)
	})
	refuse(t, Spec{Chart: as("ci:"+password, moved) + "@app"}, "login is missing")
	shop := dependent("shop", "app", repo.URL).Write(t, ".")
	refuse(t, Spec{Chart: "./" + shop, DependencyUpdate: true, Repo: moved.URL, Username: "ci", Password: password}, "login is missing")
	fetch(t, Spec{Chart: "./" + shop, DependencyUpdate: true, Repo: repo.URL, Username: "ci", Password: password})

	chart := fetch(t, Spec{Chart: as("ci:"+password, repo) + "@app"})
	assert.NoError(t, chart.Unconfirmed)
	assert.Equal(t, []Commit{{Chart: "app", Ref: repo.URL, ID: commit, Digest: chart.Digest}}, chart.Commits)

	tokens := chartserver.NewGit(t, chartserver.Options{Username: password})
	tokens.Commit("", app("1.0.0"))
	fetch(t, Spec{Chart: as(password, tokens) + "@app"})

	write(t, "stored", "http://ci:"+password+"@"+repo.Host+"\n")
	write(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[credential]\nhelper = store --file stored")
	assert.NoError(t, fetch(t, Spec{Chart: repo.URL + "@app"}).Unconfirmed)
	assert.NoError(t, fetch(t, Spec{Chart: as("ci", repo) + "@app"}).Unconfirmed)
}

func TestTheDependenciesOfAChartInGitDoNotGetItsLogin(t *testing.T) {
	repo := newGit(t, private)
	web := chartserver.NewRepository(t, private)
	web.Publish(app("1.0.0"))
	other := chartserver.NewGit(t, private)
	other.Commit("", app("1.0.0"))
	repo.Commit("", app("1.0.0"), dependent("own", "app", repo.URL), dependent("web", "app", web.URL), dependent("other", "app", other.URL))
	at := func(path string) Spec { return Spec{Chart: repo.URL + "@" + path, Username: "ci", Password: password} }
	fetch(t, at("own"))
	refuse(t, at("web"), "401")
	refuse(t, at("other"), "login is missing")
	refuse(t, at("own?depupdate=0"), "dependencyUpdate")
}

func TestGitDoesNotRepeatALoginThatTheServerEchoes(t *testing.T) {
	repo := newGit(t, private)
	repo.Handle("/repo/info/refs", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "not for "+password+" "+r.Header.Get("Authorization"), http.StatusForbidden)
	})
	refuse(t, Spec{Chart: repo.URL, Username: "ci", Password: password}, "not for [secret] Basic [secret]")
}

func TestGitHasTheUsersSettingsAndNotThoseOfASurroundingRepository(t *testing.T) {
	repo := newGit(t, public)
	repo.Commit("", app("1.0.0"))
	t.Setenv("GIT_SSH_VARIANT", "ssh")
	t.Setenv("GIT_SSH_COMMAND", shellScript(t, "ssh", `echo "$@" >>arguments; for last; do :; done; exec sh -c "$last"`))
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "url.ssh://git@127.0.0.1:2222"+repo.Dir+".insteadOf")
	t.Setenv("GIT_CONFIG_VALUE_0", "http://"+repo.Host+"/short")
	write(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[core]\nhooksPath = "+filepath.Dir(shellScript(t, "reference-transaction", "exit 1")))
	surrounding := t.TempDir()
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"} {
		t.Setenv(name, surrounding)
	}
	t.Setenv("GIT_NAMESPACE", "other")

	fetch(t, Spec{Chart: "git+http://" + repo.Host + "/short@app"})
	assert.Contains(t, textOf(t, "arguments"), "-p 2222 git@127.0.0.1 git-upload-pack")
	fetch(t, Spec{Chart: "git+ssh://deploy@127.0.0.1" + repo.Dir + "@app?ref=main"})
	assert.Contains(t, textOf(t, "arguments"), "deploy@127.0.0.1 git-upload-pack")
	assert.NoError(t, os.Remove(surrounding), "nothing was written to it")

	t.Setenv("GIT_SSH_COMMAND", shellScript(t, "ssh", "echo 'Permission denied (publickey).' >&2; exit 255"))
	refuse(t, Spec{Chart: "git+ssh://127.0.0.1/repo"}, "Permission denied (publickey)")
}

func TestGitThatHangsIsEndedWithItsChildren(t *testing.T) {
	newGit(t, public)
	require.NoError(t, syscall.Mkfifo("alive", 0o600))
	t.Setenv("GIT_SSH_VARIANT", "ssh")
	t.Setenv("GIT_SSH_COMMAND", shellScript(t, "ssh", "sleep 600 3>alive & wait"))
	ctx, cancel := context.WithCancel(t.Context())
	failure := make(chan error)
	go func() {
		_, err := newRun().Fetch(ctx, Spec{Chart: "git+ssh://127.0.0.1/repo"})
		failure <- err
	}()
	// The pipe opens once the grandchild runs, and ends when it has died.
	alive, err := os.Open("alive")
	require.NoError(t, err)
	defer alive.Close()
	cancel()
	_, err = io.ReadAll(alive)
	assert.NoError(t, err)
	assert.ErrorIs(t, <-failure, context.Canceled)

	impatient := newRun()
	impatient.gitPatience = 50 * time.Millisecond
	for _, ref := range []string{"main", strings.Repeat("1", 40)} {
		_, err = impatient.Fetch(t.Context(), Spec{Chart: "git+ssh://127.0.0.1/repo?ref=" + ref})
		assert.ErrorContains(t, err, "git got no answer")
	}
}

func TestOnlyAnAddressWithASecretHasALogin(t *testing.T) {
	for address, want := range map[string]bool{
		"https://ci:pw@h/r": true, "git+https://token@h/r@a": true, "git+ssh://git:pw@h/r": true, "git+ssh://me@corp:pw@h/r": true, "s3://key@bucket": true,
		"git+ssh://git@h/r@a": false, "git+https://h/r@a": false, "git+file://r@a": false, "./app": false,
	} {
		assert.Equal(t, want, HasLogin(address), address)
	}
}

func TestALoginInAWrappedAddressIsASecretToo(t *testing.T) {
	const wrapped = "secrets://https://ci:" + password + "@h/app.tgz"
	assert.True(t, HasLogin(wrapped))
	assert.Equal(t, "secrets://https://h/app.tgz", withoutSecrets(wrapped))
	assert.False(t, HasLogin("secrets://https://h/app.tgz"))
}
