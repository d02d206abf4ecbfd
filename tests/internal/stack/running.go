package stack

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Running is a command that a test has started. Use its methods on the test's goroutine, and Command on any other.
type Running struct {
	Command *Command

	s *Stack
}

// Start starts the Pulumi CLI. It confirms `up`, `refresh`, `destroy` and `cancel`.
func (s *Stack) Start(args ...string) *Running {
	s.t.Helper()
	return s.running(s.Launch(tools.Pulumi, nil, confirmed(args)...))
}

// StartProgram starts any program with the stack's settings.
func (s *Stack) StartProgram(program string, args ...string) *Running {
	s.t.Helper()
	return s.running(s.LaunchProgram(program, nil, args...))
}

func (s *Stack) running(command *Command, err error) *Running {
	s.t.Helper()
	require.NoError(s.t, err)
	return &Running{Command: command, s: s}
}

func confirmed(args []string) []string {
	if len(args) == 0 || !slices.Contains([]string{"up", "refresh", "destroy", "cancel"}, args[0]) ||
		slices.Contains(args, "--preview-only") {
		return args
	}
	return append(slices.Clone(args), "--yes")
}

// Output returns what the command has printed so far.
func (r *Running) Output() string { return r.Command.Output() }

// WaitFor waits until the command has printed text.
func (r *Running) WaitFor(text string) {
	r.s.t.Helper()
	ctx, cancel := r.s.deadline()
	defer cancel()
	r.check(r.Command.WaitFor(ctx, text))
}

// Interrupt presses Ctrl-C.
func (r *Running) Interrupt() {
	r.s.t.Helper()
	r.check(r.Command.Interrupt())
}

// KillCLI sends SIGKILL to the CLI, and leaves its plugins running.
func (r *Running) KillCLI() {
	r.s.t.Helper()
	r.check(r.Command.KillCLI())
}

// KillProvider sends SIGKILL to the command's helmchain plugins, also after KillCLI.
func (r *Running) KillProvider() {
	r.s.t.Helper()
	r.check(r.Command.KillProvider())
}

// Wait waits for the command to end, and returns its output. A timeout fails the test, so it never passes for an
// expected error.
func (r *Running) Wait() (string, error) {
	r.s.t.Helper()
	ctx, cancel := r.s.deadline()
	defer cancel()
	output, err := r.Command.Wait(ctx)
	if ctx.Err() != nil {
		r.check(err)
	}
	return output, err
}

// Succeeds waits for a command that must succeed, and returns its output.
func (r *Running) Succeeds() string {
	r.s.t.Helper()
	output, err := r.Wait()
	r.check(err)
	return output
}

// Fails waits for a command that must fail, and returns its output.
func (r *Running) Fails() string {
	r.s.t.Helper()
	output, err := r.Wait()
	if err == nil {
		r.s.t.Fatalf("%s should have failed:\n%s", r.Command.line, output)
	}
	return output
}

func (r *Running) check(err error) {
	r.s.t.Helper()
	if err != nil {
		r.s.t.Fatalf("%v\n%s", err, r.Output())
	}
}
