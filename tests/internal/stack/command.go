package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Command is a running or finished command. Its methods may be called from any goroutine.
type Command struct {
	process *proc.Process
	line    string

	mu      sync.Mutex
	orphans []proc.Descendant
}

// Pulumi runs the Pulumi CLI, and returns its standard output and error together.
func (w *Workspace) Pulumi(ctx context.Context, args ...string) (string, error) {
	command, err := w.Launch(tools.Pulumi, nil, args...)
	if err != nil {
		return "", err
	}
	return command.Wait(ctx)
}

// Launch starts a tool in the workspace. If stdout is not nil, it takes the standard output, and the command's Output
// is only the standard error.
func (w *Workspace) Launch(tool tools.Tool, stdout io.Writer, args ...string) (*Command, error) {
	program, err := tools.Path(tool)
	if err != nil {
		return nil, err
	}
	return w.LaunchProgram(program, stdout, args...)
}

// LaunchProgram is Launch for any program, such as a script that uses the Automation API. Its PATH has the Pulumi CLI.
func (w *Workspace) LaunchProgram(program string, stdout io.Writer, args ...string) (*Command, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = w.Dir, w.Environ(), stdout

	w.mu.Lock()
	defer w.mu.Unlock()
	process, err := proc.Start(cmd, w.path("logs", fmt.Sprintf("%d.log", len(w.commands))))
	if err != nil {
		return nil, err
	}
	command := &Command{process: process, line: filepath.Base(program) + " " + strings.Join(args, " ")}
	w.commands = append(w.commands, command)
	return command, nil
}

// Output returns what the command has printed so far.
func (c *Command) Output() string { return c.process.Output() }

// Exited reports whether the command has ended.
func (c *Command) Exited() bool { return c.process.Exited() }

// Wait waits for the command and returns its output. If the context ends first, it kills the command and its plugins.
func (c *Command) Wait(ctx context.Context) (string, error) {
	var err error
	select {
	case <-c.process.Done():
		err = c.process.Wait()
	case <-ctx.Done():
		c.stop()
		err = ctx.Err()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", c.line, err)
	}
	return c.Output(), err
}

// WaitFor waits until the command has printed text.
func (c *Command) WaitFor(ctx context.Context, text string) error {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for {
		exited := c.Exited()
		if strings.Contains(c.Output(), text) {
			return nil
		}
		if exited {
			return fmt.Errorf("%s ended without printing %q", c.line, text)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s to print %q: %w", c.line, text, ctx.Err())
		case <-ticker.C:
		}
	}
}

// Interrupt presses Ctrl-C. As in a terminal, plugins don't get the signal: each has its own process group.
func (c *Command) Interrupt() error { return c.process.Signal(os.Interrupt) }

// KillCLI sends SIGKILL to the CLI alone. Its plugins live on, until the workspace closes at the latest.
func (c *Command) KillCLI() error {
	descendants, err := c.process.Descendants()
	c.mu.Lock()
	c.orphans = append(c.orphans, descendants...)
	c.mu.Unlock()
	return errors.Join(err, c.process.Kill())
}

// KillProvider sends SIGKILL to each helmchain plugin that the command has started.
func (c *Command) KillProvider() error {
	plugins, err := c.Plugins(providerProgram)
	if err != nil {
		return err
	}
	if len(plugins) == 0 {
		return fmt.Errorf("%s is running no %s", c.line, providerProgram)
	}
	for _, plugin := range plugins {
		if err := plugin.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
	}
	return nil
}

// Plugins returns the command's processes that run a program, including those that outlived KillCLI.
func (c *Command) Plugins(program string) ([]*os.Process, error) {
	descendants, err := c.process.Descendants()
	c.mu.Lock()
	defer c.mu.Unlock()
	var plugins []*os.Process
	for _, descendant := range append(descendants, c.orphans...) {
		if descendant.Program == program {
			plugins = append(plugins, descendant.Process)
		}
	}
	return plugins, err
}

// stop kills the command and all that it started. Errors mean that a process had already exited.
func (c *Command) stop() {
	if !c.Exited() {
		_ = c.KillCLI()
	}
	c.mu.Lock()
	for _, orphan := range c.orphans {
		_ = orphan.Kill()
	}
	c.orphans = nil
	c.mu.Unlock()
	<-c.process.Done()
}
