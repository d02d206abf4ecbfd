package git

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
)

// maxOutput bounds a list of refs.
const maxOutput = 16 << 20

var (
	errNoGit = errors.New("git is not installed, or not on the PATH: a git+ address needs git 2.31 or later")
	errLogin = errors.New("the login is missing or was refused: check the address, and the username and password in repositoryOpts or in git's credential helper")
)

// run runs git on the repository in a folder, and returns what it prints.
func (r Remote) run(ctx context.Context, folder string, args ...string) ([]byte, error) {
	output, err := r.runAs(ctx, r.Access.Password != "", folder, args)
	if mayBeToken := r.Access.Username != "" && r.Access.Password == ""; mayBeToken && errors.Is(err, errLogin) {
		// The user's credential helpers have no password for this name, and some hosts take a token in its place.
		return r.runAs(ctx, true, folder, args)
	}
	return output, err
}

// runAs gives git the whole login if ownLogin is set, and otherwise leaves the password to the user's credential helpers.
func (r Remote) runAs(ctx context.Context, ownLogin bool, folder string, args []string) ([]byte, error) {
	env := newEnvironment(os.Environ())
	var files command.PrivateFiles
	defer files.Release()
	if err := r.Access.apply(env, &files, r.URL, ownLogin); err != nil {
		return nil, err
	}
	git := command.Command{Path: "git", Args: slices.Concat([]string{"--git-dir=" + folder}, args), Env: env.list(), MaxOutput: maxOutput}
	output, err := git.Output(ctx)
	failure, hasFailed := errors.AsType[*command.Failure](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errNoGit
	case hasFailed:
		return nil, r.explain(failure)
	}
	return output, err
}

// explain quotes git, whose words are the only account of a failure in TLS or ssh.
func (r Remote) explain(failure *command.Failure) error {
	var said []string
	var lastRequest string
	for line := range strings.Lines(failure.Stderr) {
		line = strings.TrimSpace(line)
		if request, isNote := strings.CutPrefix(line, loginNote); isNote {
			lastRequest = request
		} else if line != "" {
			said = append(said, line)
		}
	}
	if lastRequest == "get" || lastRequest == "erase" {
		// What the server said is left out, since it may echo a helper's password, which we can't mask.
		return errLogin
	}
	header := base64.StdEncoding.EncodeToString([]byte(r.Access.Username + ":" + r.Access.Password))
	quoted := command.Failure{Err: failure.Err, Stderr: strings.Join(said, " ")}
	text := "git failed with " + quoted.Describe(r.Access.secret(), header)
	if strings.HasPrefix(r.URL, "ssh:") {
		text += " (ssh can't ask here: it needs the host in known_hosts, and a key in its agent or without a passphrase)"
	}
	return errors.New(text)
}
