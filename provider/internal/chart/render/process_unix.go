//go:build unix

package render

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes the end of a command's context also kill what the command has started, as a script does.
func cancelWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
