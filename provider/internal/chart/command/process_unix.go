//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// detach gives a process a session of its own. It then has no terminal, so a prompt fails instead of waiting, and the
// end of its context also kills what it has started, as a script does.
func detach(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
}
