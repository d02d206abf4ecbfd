package main

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// printTable prints a Markdown table whose first row is its header.
func printTable(title string, rows [][]string) {
	fmt.Printf("### %s\n\n", title)
	for i, row := range rows {
		fmt.Println("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			fmt.Println(strings.Repeat("|---", len(row)) + "|")
		}
	}
	fmt.Println()
}

// printConditions says what a reader must know to trust the tables.
func printConditions(runCount string, busySteps int) {
	machine := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if model, ok := property("/proc/cpuinfo", "model name"); ok {
		machine += " of " + model
	}
	if total, ok := property("/proc/meminfo", "MemTotal"); ok {
		machine += fmt.Sprintf(", %.0f GiB", number(strings.TrimSuffix(total, " kB"))/(1<<20))
	}
	fmt.Printf("Runs per figure: %s. Machine: %s.\n", runCount, machine)
	if busySteps > 0 {
		fmt.Printf("Steps that started on a busy machine, and whose times are too high: %d.\n", busySteps)
	}
	if pluginDetectsRaces() {
		fmt.Println("The plugin was built with -race, and reported no race. Its time and memory are not those of a normal build.")
	}
}

func pluginDetectsRaces() bool {
	checkout, _ := tools.Checkout() // the trials have found it already
	dir := cmp.Or(os.Getenv("HELMCHAIN_PLUGIN_DIR"), filepath.Join(checkout, "bin"))
	info, err := buildinfo.ReadFile(filepath.Join(dir, helmchain.plugin))
	return err == nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func yesOrNo(ok bool) string {
	if ok {
		return "yes"
	}
	return "**no**"
}
