// Package cli finds out what the Pulumi CLI was told to do, and to which resources.
//
// The engine tells a provider nothing of that, so it is read from the CLI's command line and environment. Where the
// command line can't be read, it names no resource and is no destroy.
package cli

import (
	"encoding/csv"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/spf13/pflag"
)

// Patterns are URNs, in which * stands for any text without a colon and ** for any text.
type Patterns []string

// Flags are the parts of a command line that matter to a provider.
type Flags struct {
	// Destroys says that the command is destroy.
	Destroys bool
	// Previews says that it is preview, and not one that goes on from its preview.
	Previews bool
	// Stack holds the flags that choose the stack and its config, each with its value.
	Stack []string

	Targets, Excludes, Replaces         Patterns
	TargetDependents, ExcludeDependents bool
	// SavesPlan says that an update will be held to this command's preview, and FollowsPlan that this command's update is
	// held to a preview. `up --strict` does both. PULUMI_EXPERIMENTAL does neither: its plan is thrown away.
	SavesPlan, FollowsPlan bool
}

// OfParent returns the flags of the process that started this one.
func OfParent() Flags {
	parent := process.Process{Pid: int32(os.Getppid())}
	args, _ := parent.CmdlineSlice()
	flags := Parse(args, os.Getenv)
	// A recheck too many says so, and one too few would pass for a clean result.
	flags.Previews = flags.Previews || len(args) == 0
	return flags
}

// Parse reads a command line of the CLI, which adds to its PULUMI_OPTION_ variables, and passes over all its other flags.
func Parse(args []string, getenv func(string) string) Flags {
	set := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	targets, replaced := set.StringArrayP("target", "t", nil, ""), set.StringArray("target-replace", nil, "")
	excludes := set.StringArrayP("exclude", "x", nil, "")
	plan := set.String("save-plan", getenv("PULUMI_OPTION_SAVE_PLAN"), "")
	followed := set.String("plan", getenv("PULUMI_OPTION_PLAN"), "")
	replaces := set.StringArray("replace", nil, "")
	ofStack := [][2]string{{"cwd", "C"}, {"stack", "s"}, {"config-file", ""}}
	for _, flag := range ofStack {
		set.StringP(flag[0], flag[1], "", "")
	}
	isOn := func(variable string) bool {
		value := getenv("PULUMI_OPTION_" + variable)
		return value == "1" || strings.EqualFold(value, "true")
	}
	strict := set.Bool("strict", isOn("STRICT"), "")
	targetDependents := set.Bool("target-dependents", isOn("TARGET_DEPENDENTS"), "")
	excludeDependents := set.Bool("exclude-dependents", isOn("EXCLUDE_DEPENDENTS"), "")
	// The letters in the value of one of these would be taken for flags.
	for _, short := range []string{"c", "m"} {
		set.StringArrayP(short, short, nil, "")
	}
	// These may come before the command, which would be taken for their value.
	set.BoolP("emoji", "e", false, "")
	set.BoolP("fully-qualify-stack-names", "Q", false, "")
	for _, name := range []string{"non-interactive", "logtostderr", "logflow", "disable-integrity-checking"} {
		set.Bool(name, false, "")
	}
	_ = set.Parse(args) // The CLI has accepted them.
	var stack []string
	for _, flag := range ofStack {
		if value, _ := set.GetString(flag[0]); value != "" {
			stack = append(stack, "--"+flag[0], value)
		}
	}
	option := func(name string) []string { return listed(getenv("PULUMI_OPTION_" + name)) }
	return Flags{
		Destroys: slices.Contains([]string{"destroy", "down", "dn"}, set.Arg(1)), Stack: stack,
		Previews:         slices.Contains([]string{"preview", "pre"}, set.Arg(1)),
		Targets:          slices.Concat(option("TARGET"), option("TARGET_REPLACE"), *targets, *replaced),
		Excludes:         slices.Concat(option("EXCLUDE"), *excludes),
		Replaces:         slices.Concat(option("REPLACE"), option("TARGET_REPLACE"), *replaces, *replaced),
		TargetDependents: *targetDependents, ExcludeDependents: *excludeDependents,
		SavesPlan: *plan != "" || *strict, FollowsPlan: *followed != "" || *strict,
	}
}

// listed splits a variable as the CLI does: it is a line of CSV, or else a single item.
func listed(value string) []string {
	items, err := csv.NewReader(strings.NewReader(value)).Read()
	if err != nil && value != "" {
		return []string{value}
	}
	return items
}

var wildcards = strings.NewReplacer(`\*\*`, ".*", `\*`, "[^:]*")

// Match reports whether one of the patterns names a resource.
func (p Patterns) Match(urn string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		matched, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", urn)
		return matched
	})
}
