package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestThePlatformsFirstInstallHasUnderTenThingsToLookAt(t *testing.T) {
	all, err := corpus.Read(tools.Charts(t))
	require.NoError(t, err)
	charts, err := all.Select(corpus.Platform...)
	require.NoError(t, err)
	program, err := charts.Program(corpus.Helmchain)
	require.NoError(t, err)
	_, s := start(t)
	s.WantReport()
	s.Program(program)
	report := s.Report("preview")

	summary := s.Summary()
	open, _, _ := strings.Cut(summary, "<details>")
	assert.Less(t, strings.Count(open, "\n- "), 10, open)
	e2e.AssertLine(t, open, "**grant** in `rancher-backup`", "cluster-admin")
	assert.Regexp(t, `<b>Routine</b>: \d\d grants, .*\d\d images`, summary)
	assert.NotContains(t, summary, "in the report's JSON", "nothing is left out")

	alarms := len(report.Warnings())
	for name := range s.Documents() {
		alarms += strings.Count(report.Said(name), "\n! ")
	}
	assert.Equal(t, strings.Count(open, "\n- "), alarms, report.Output)

	document := s.ReportFiles("summary.json")["summary.json"]
	require.NoError(t, stack.ValidateReport(document))
	assert.Error(t, stack.ValidateReport(strings.Replace(document, `"missing": []`, `"missing": null`, 1)))
}
