//go:build !unix

package render

import "os/exec"

// cancelWithChildren does nothing where there are no process groups.
func cancelWithChildren(*exec.Cmd) {}
