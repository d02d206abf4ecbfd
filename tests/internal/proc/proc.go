// Package proc runs child processes that don't outlive the tests, and locks files between processes.
package proc

import (
	"os"
	"os/exec"
	"runtime"
)

// Process is a running or finished child.
type Process struct {
	*os.Process
	log  string
	done chan struct{}
	err  error
}

// Start runs cmd in a process group of its own, so that Ctrl-C reaches only the parent, which can then clean up in
// order. Output that cmd doesn't direct elsewhere goes to the file log: unlike a pipe, a file can't block Wait when a
// grandchild keeps it open. A cmd with a SysProcAttr of its own should build it on Attributes.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if cmd.Stdout == nil {
		cmd.Stdout = file
	}
	if cmd.Stderr == nil {
		cmd.Stderr = file
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = Attributes()
	}

	p := &Process{log: log, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p.Process = cmd.Process
	return p, nil
}

// Done is closed when the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exited reports whether the process has exited.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait waits for the process to exit, and returns an error unless it succeeded.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop kills the process and waits for it.
func (p *Process) Stop() {
	_ = p.Kill() // fails only if it has already exited
	<-p.done
}

// Output returns what the process has written so far.
func (p *Process) Output() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
