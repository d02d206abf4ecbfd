package manual_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A step is a program to save, or else a command to run and the output that the page shows for it.
type step struct {
	program  string
	language string
	command  string
	shown    []string
}

// A section is the steps under one heading.
type section struct {
	title string
	steps []step
}

var (
	fenced          = regexp.MustCompile("(?s)```(yaml|python|console)\n(.*?)```")
	resourceHeading = regexp.MustCompile(`^helmchain:\S+ \(\S+\):$`)
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(checkout, "docs", name))
	require.NoError(t, err)
	return string(text)
}

// sectionsOf splits a page at its second-level headings. The first section is what comes before those.
func sectionsOf(page string) []section {
	var sections []section
	for text := range strings.SplitSeq(page, "\n## ") {
		title, _, _ := strings.Cut(text, "\n")
		sections = append(sections, section{title, stepsOf(text)})
	}
	return sections
}

func stepsOf(text string) []step {
	var steps []step
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if block[1] != "console" {
			steps = append(steps, step{program: block[2], language: block[1]})
			continue
		}
		for _, exchange := range strings.Split("\n"+strings.TrimSpace(block[2]), "\n$ ")[1:] {
			lines := strings.Split(exchange, "\n")
			steps = append(steps, step{command: lines[0], shown: lines[1:]})
		}
	}
	return steps
}

// check holds a command's result to the page. The command must fail if, and only if, the page shows an error. Each line
// must appear whole and in order, but for its spacing, and with any text in place of "...". Pulumi prints the resources'
// messages in any order, so the search starts again at each heading.
func (s step) check(output string, failure error) error {
	showsError := slices.ContainsFunc(s.shown, func(line string) bool { return strings.Contains(line, "error:") })
	if showsError && failure == nil {
		return fmt.Errorf("`%s` should have failed:\n%s", s.command, output)
	}
	if !showsError && failure != nil {
		return fmt.Errorf("%w:\n%s", failure, output)
	}
	all := strings.Split(output, "\n")
	rest := all
	for _, line := range s.shown {
		if resourceHeading.MatchString(line) {
			rest = all
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeezed(line)), `\.\.\.`, ".*") + "$")
		at := slices.IndexFunc(rest, func(printed string) bool { return pattern.MatchString(squeezed(printed)) })
		if at < 0 {
			return fmt.Errorf("`%s` didn't print %q where the page has it:\n%s", s.command, squeezed(line), output)
		}
		rest = rest[at+1:]
	}
	return nil
}

func squeezed(line string) string { return strings.Join(strings.Fields(line), " ") }

// lastProgram is the index of that step, or -1.
func (s section) lastProgram() int {
	for i, step := range slices.Backward(s.steps) {
		if step.program != "" {
			return i
		}
	}
	return -1
}
