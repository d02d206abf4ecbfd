package mistakes_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// finding matches a line that ends with the name of a check.
var finding = regexp.MustCompile(` \[[a-zA-Z]+\]$`)

// forEachVerdict previews one variant of every row with helmchain, and gives each a subtest.
func forEachVerdict(t *testing.T, v variant, test func(*testing.T, row, verdict)) {
	t.Parallel()
	k := shared.Kube(t)
	trials := newTrials(t, k, v)
	verdicts := newProgram(t, k, helmchain, trials).judge(trials)
	for _, tr := range trials {
		t.Run(tr.name, func(t *testing.T) { test(t, tr.row, verdicts[tr]) })
	}
}

func TestPreviewForeseesEachMistake(t *testing.T) {
	forEachVerdict(t, mistake, func(t *testing.T, r row, v verdict) {
		if r.risk != "" {
			assert.Empty(t, v.errors)
			assert.Contains(t, strings.Join(v.risks, "\n"), r.subject(), "the risks of kind %q", r.risk)
			return
		}
		lines, severity := v.errors, "error"
		if r.onlyWarns() {
			assert.Empty(t, v.errors)
			lines, severity = v.warnings, "warning"
		}
		foreseen := slices.ContainsFunc(lines, func(line string) bool {
			return strings.Contains(line, r.subject()) && strings.HasSuffix(line, "["+r.check+"]")
		})
		assert.True(t, foreseen, "no %s names %s and ends with [%s]\nerrors: %q\nwarnings: %q", severity, r.subject(), r.check, v.errors, v.warnings)
	})
}

func TestPreviewFindsNothingInTwins(t *testing.T) {
	forEachVerdict(t, twin, func(t *testing.T, _ row, v verdict) {
		assert.Empty(t, v.errors)
		assert.Empty(t, v.risks)
		for _, line := range v.warnings {
			assert.NotRegexp(t, finding, line)
		}
	})
}
