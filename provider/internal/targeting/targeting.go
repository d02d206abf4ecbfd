// Package targeting finds out which resources the Pulumi CLI was told to act on, or to leave alone.
//
// The engine tells a provider nothing of that, so it is read from the CLI's command line and environment. Use it only to
// refuse, to warn or to promise less: where the command line can't be read, it names no resource.
package targeting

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

// Flags are the patterns of --target and --exclude.
type Flags struct {
	Targets, Excludes Patterns
	// SavesPlan says that an update will be held to this preview.
	SavesPlan bool
}

// OfParent returns the flags of the process that started this one.
func OfParent() Flags {
	parent := process.Process{Pid: int32(os.Getppid())}
	args, _ := parent.CmdlineSlice()
	return Parse(args, os.Getenv)
}

// Parse reads a command line of the CLI, which adds to its PULUMI_OPTION_ variables, and passes over all its other flags.
func Parse(args []string, getenv func(string) string) Flags {
	set := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	targets, replaced := set.StringArrayP("target", "t", nil, ""), set.StringArray("target-replace", nil, "")
	excludes := set.StringArrayP("exclude", "x", nil, "")
	plan := set.String("save-plan", getenv("PULUMI_OPTION_SAVE_PLAN"), "")
	// The letters in the value of one of these would be taken for flags.
	for _, short := range []string{"c", "C", "m", "s"} {
		set.StringArrayP(short, short, nil, "")
	}
	_ = set.Parse(args) // The CLI has accepted them.
	option := func(name string) []string { return listed(getenv("PULUMI_OPTION_" + name)) }
	return Flags{
		Targets:   slices.Concat(option("TARGET"), option("TARGET_REPLACE"), *targets, *replaced),
		Excludes:  slices.Concat(option("EXCLUDE"), *excludes),
		SavesPlan: *plan != "",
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
