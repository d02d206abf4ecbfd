package node

import (
	"fmt"
	"regexp"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

// Idle ends the script of a pod that keeps running. As a container's first process, a shell ignores SIGTERM unless it
// has a trap, and runs the trap only between commands.
const Idle = "sleep 1d & wait"

// Deployment is e2e.Deployment with a pod that runs a shell script. The helpers of e2e can add to it.
func Deployment(name, script string) string { return running(e2e.Deployment(name, ""), script) }

// Job is e2e.Job with a pod that runs a shell script.
func Job(name, annotations, script string) string {
	return running(e2e.Job(name, annotations, ""), script)
}

// Shell gives the fields of a container that runs a script in Image, for a YAML map on one line. SIGTERM ends a script
// that is Idle, unless it sets a trap of its own.
func Shell(script string) string {
	return fmt.Sprintf("image: %q, command: [sh, -c, %q]", Image, "trap exit TERM; "+script)
}

var placeholderImage = regexp.MustCompile(`image: example\.invalid/\w+`)

func running(workload, script string) string {
	return placeholderImage.ReplaceAllLiteralString(workload, Shell(script))
}
