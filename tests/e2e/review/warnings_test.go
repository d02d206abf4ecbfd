package review_test

import (
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestEachWarningInTheTerminalIsWholeInTheReport(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	s.Config("helmchain:reportDir", stack.ReportDir)
	s.Templates("old", e2e.Claim("data"))
	s.Templates("far", e2e.ConfigMap("far", "{}"))
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("app", strings.Replace(e2e.Deployment("web", ""), "replicas: 1", "replicas: 1\n  replcas: 2", 1),
		e2e.When(`.Capabilities.APIVersions.Has "`+group+`/v1"`, e2e.Widget(group, "monitor", "{}")))
	far := stack.Chart("far", "chart: ./far", stack.Using("moving"))
	s.Resources(stack.Provider("moving", "clusterIdentifier: one"), far, stack.Chart("old", "chart: ./old"))
	s.Up("--skip-preview")

	s.AllowDataLoss(k.Namespace + "/PersistentVolumeClaim/data")
	s.Resources(stack.Provider("moving", "clusterIdentifier: two"), far, stack.Chart("crds", "chart: ./crds"), stack.Chart("app", "chart: ./app"))
	shown := s.Report("preview").Warnings()

	documents := s.Documents()
	rest := s.SummaryDocument().Warnings
	lines := func(warnings []string) string { return strings.Join(warnings, "\n") }
	e2e.AssertLine(t, lines(documents["app"].Warnings), "replcas", "[validation]")
	e2e.AssertLine(t, lines(documents["app"].Warnings), "add it to dependsOn [dependencies]")
	e2e.AssertLine(t, lines(documents["old"].Warnings), "data loss: removing old")
	// The engine ends this provider's process before any Chart has had its turn.
	e2e.AssertLine(t, lines(rest), "moving: this provider now leads to another cluster")

	var reported []string
	for _, warning := range rest {
		reported = append(reported, strings.TrimPrefix(warning, "moving: "))
	}
	for _, document := range documents {
		reported = append(reported, document.Warnings...)
		assert.Len(t, document.Findings, len(document.Warnings), document.Name)
	}
	assert.Equal(t, slices.Compact(slices.Sorted(slices.Values(shown))), slices.Compact(slices.Sorted(slices.Values(reported))))
	summary := html.UnescapeString(s.Summary())
	for line := range strings.Lines(lines(shown)) {
		assert.Contains(t, summary, strings.TrimSpace(line))
	}
}
