//go:build !unix

package command

import "os/exec"

// detach does nothing where there are no sessions or process groups.
func detach(*exec.Cmd) {}
