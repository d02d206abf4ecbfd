package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// MayRunProvider is false if the CLI has started no provider of a package, so that no resource of it has had its turn.
func MayRunProvider(name string) bool {
	parent := process.Process{Pid: int32(os.Getppid())}
	plugins, err := parent.Children()
	// This process is one of them, so an empty list is no answer.
	if err != nil || len(plugins) == 0 {
		return true
	}
	return slices.ContainsFunc(plugins, func(plugin *process.Process) bool {
		args, _ := plugin.CmdlineSlice()
		return len(args) > 0 && strings.TrimSuffix(filepath.Base(args[0]), ".exe") == "pulumi-resource-"+name
	})
}
