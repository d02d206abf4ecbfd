// Command tools finds or builds the programs that the tests run, and prints their paths. With no arguments it does so
// for all that `make test` needs, so that no test's timeout includes a build.
//
// Each folder beside this file is a Go module that pins one or more of those programs. The modules kube, kwok, pulumi,
// helm4 and flagger require the plugin's versions of what they share with it, so that a cold build compiles client-go and
// gRPC once. CloudNativePG doesn't compile with those.
package main

import (
	"fmt"
	"os"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func main() {
	wanted := tools.ForTests()
	if len(os.Args) > 1 {
		wanted = nil
		for _, name := range os.Args[1:] {
			wanted = append(wanted, tools.Tool(name))
		}
	}
	for _, tool := range wanted {
		path, err := tools.Path(tool)
		if err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
