// Package command runs the user's own programs: a post-renderer, git, or one of Helm's downloader plugins.
package command

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"time"
)

// ErrTooMuchOutput is the failure of a command that was ended for writing more than its MaxOutput.
var ErrTooMuchOutput = errors.New("it wrote too much")

// Command is one run of a program. No shell is involved, and it has no terminal to ask on.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment, and Dir the working directory. Left empty, they are the provider's own.
	Env []string
	Dir string
	// Stdin may be nil, for no input.
	Stdin io.Reader
	// MaxOutput is the most bytes that it may write to each of its standard output and error.
	MaxOutput int64
	// MustWrite makes a Failure of an empty output. A script often ends well although a command in it has not.
	MustWrite bool
}

// Output runs the command and returns its standard output. The end of ctx kills it with all that it has started.
// The error is a *Failure, ErrTooMuchOutput, or the cause of ctx's end.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &bounded{limit: c.MaxOutput, stop: stop}
	stderr := &bounded{limit: c.MaxOutput, stop: stop}
	process := exec.CommandContext(ctx, c.Path, c.Args...) //nolint:gosec // Running the user's program is the feature.
	process.Env = c.Env
	process.Dir = c.Dir
	process.Stdin = c.Stdin
	process.Stderr = stderr
	process.WaitDelay = time.Second
	detach(process)
	err := run(process, stdout)
	if err == nil && c.MustWrite && len(stdout.data) == 0 {
		err = errors.New("it wrote nothing")
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, &Failure{Err: err, Stderr: strings.TrimSpace(string(stderr.data))}
	}
	return stdout.data, nil
}

// run waits for the end of the standard output, but not of the standard error. An agent that the process leaves
// running, as ssh and gpg do, keeps that open.
func run(process *exec.Cmd, stdout io.Writer) error {
	pipe, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	_, readErr := io.Copy(stdout, pipe)
	if err := process.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return readErr
}

// bounded collects bytes up to a limit, and stops the command if it is given more.
type bounded struct {
	data  []byte
	limit int64
	stop  context.CancelCauseFunc
}

func (b *bounded) Write(data []byte) (int, error) {
	if int64(len(b.data)+len(data)) > b.limit {
		b.stop(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
