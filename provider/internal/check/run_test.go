package check

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

func TestEachCheckHasANameOfItsOwnAndALineOfDocumentation(t *testing.T) {
	t.Parallel()
	names := map[validate.Check]bool{planCheck.Name: true}
	for _, c := range All {
		assert.Regexp(t, `^[a-z][a-zA-Z]+$`, c.Name)
		assert.Regexp(t, `^[A-Z].*\.$`, c.Doc, c.Name)
		assert.False(t, names[c.Name], "%s is taken", c.Name)
		names[c.Name] = true
	}
}

func TestACheckRunsOnlyIfItsNeedsAreMet(t *testing.T) {
	t.Parallel()
	met := scene{}.prepare(t)
	met.Model = met.Draft.Model()
	for name, row := range map[string]struct {
		need       Need
		unmet      Release
		notChecked []string
	}{
		"a render":     {NeedsRender, Release{}, nil},
		"a preview":    {NeedsPreview, scene{update: true}.prepare(t), nil},
		"a cluster":    {NeedsCluster, Release{Model: scene{offline: true}.model(t)}, list("the weather, since this preview is offline")},
		"known inputs": {NeedsKnownInputs, scene{values: map[string]any{"a": draft.Unknown{}}}.prepare(t), list("the weather, since some inputs are not known yet")},
	} {
		weather := Check{
			Name: "weather", Needs: []Need{row.need}, Missed: func(Release) string { return "the weather" },
			Run: func(context.Context, *Prepared) (Report, error) {
				return Report{Findings: []validate.Fault{{Detail: "rain"}}}, nil
			},
		}
		report, err := weather.report(t.Context(), &Prepared{Release: met})
		require.NoError(t, err)
		assert.Equal(t, Report{Findings: []validate.Fault{{Check: "weather", Detail: "rain"}}}, report, name)
		report, err = weather.report(t.Context(), &Prepared{Release: row.unmet})
		require.NoError(t, err)
		assert.Equal(t, Report{NotChecked: row.notChecked}, report, name)
	}
}

// warningSink implements the part of log.Sink that checks use.
type warningSink struct {
	log.Sink
	warnings []string
}

func (s *warningSink) Warning(message string) { s.warnings = append(s.warnings, message) }

func TestAChangeWithoutADraftIsCheckedOnlyForRights(t *testing.T) {
	t.Parallel()
	unrendered := func(denied string, skipped ...validate.Check) (warnings []string, err error) {
		r := scene{update: true, chart: list(deployment("web", twoHandlers)), server: denying(denied)}.prepare(t)
		r.Model = r.Draft.Model()
		r.Draft = nil
		r.SkipChecks = skipped
		said := &warningSink{}
		_, err = Run(log.To(t.Context(), said, &redact.Set{}), r)
		return said.warnings, err
	}
	_, err := unrendered("create deployments")
	assert.Regexp(t, `^nothing was changed in release shop/app:\n .*cannot create resource "deployments".* \[rights\]$`, err)

	warnings, err := unrendered("create deployments", "rights")
	require.NoError(t, err)
	assertLines(t, "skipped", warnings, list(`skipChecks lets it pass\) \[rights\]$`))

	warnings, err = unrendered("create pods")
	require.NoError(t, err)
	assert.Empty(t, warnings)
}

func TestTheErrorNamesTheAPIsThatADependencyCouldBring(t *testing.T) {
	t.Parallel()
	s := scene{chart: list(Widget("a", ""), Widget("b", ""), deployment("web", twoHandlers))}
	_, err := Run(t.Context(), s.prepare(t))
	missing, ok := errors.AsType[*draft.MissingAPIs](err)
	require.True(t, ok, err)
	assert.Equal(t, list("example.com/v1/Widget"), missing.APIs)

	s.release = skipping("apis")
	_, err = Run(t.Context(), s.prepare(t))
	require.ErrorContains(t, err, "the chart can't be applied:")
	assert.NotContains(t, err.Error(), "dependsOn")
}

func TestWhatHoldsForEveryFinding(t *testing.T) {
	unknown := map[string]any{"a": draft.Unknown{}}
	const unknownArgs = ", args: ['{{ .Values.a }}']"
	port := Manifest("v1", "Service", "db", "spec: {ports: [{port: {{ .Values.a }} }]}")
	memory := deployment("web", "resources: {requests: {memory: {{ .Values.a }} } }")
	budget := Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {requests.memory: 1Gi} }")
	withValue := func(value any) func(*scene) { return func(s *scene) { s.values = map[string]any{"a": value} } }
	runRows(t, map[string]row{
		"skipChecks makes warnings of the named check's errors alone": {
			scene: scene{chart: list(deployment("web", twoHandlers)), release: skipping(validate.Validation)},
			want:  list(`^warning: .*handler type \(skipChecks lets it pass\) \[validation\]$`),
			twin:  withRelease(skipping(validate.PodSecurity)), twinWant: list(`^error: .*handler type \[validation\]$`),
		},
		"an unknown field has no faults": {
			scene: scene{chart: list(port), values: unknown},
			twin:  withValue("http"), twinWant: list(`^error: .*spec.ports\[0\].port`),
		},
		"a part that a template cuts out of an unknown value fails nothing": {
			scene: scene{chart: list(strings.Replace(port, ".Values.a", `(split ":" (toString .Values.a))._1 | int`, 1)), values: unknown},
			want:  list(`^warning: .*\.targetPort: .*unless it comes from an unknown input`),
			twin:  withValue("db"), twinWant: list(`^error: .*\.port: `, `^error: .*\.targetPort: `),
		},
		"an unknown input hides no fault of another field": {
			scene: scene{chart: list(deployment("web", twoHandlers+unknownArgs)), values: unknown},
			want:  list(`^error: .*handler type \[validation\]$`),
			twin:  withChart(deployment("web", "tty: true"+unknownArgs)),
		},
		"a refusal is certain unless admission reads the unknown field": {
			scene:    scene{chart: list(deployment("web", privileged+unknownArgs)), values: unknown, cluster: list(baseline)},
			want:     list(`^error: .*privileged=true\) \[podSecurity\]$`),
			twin:     withChart(deployment("web", "securityContext: {capabilities: {add: ['{{ .Values.a }}']} }")),
			twinWant: list(`^warning: .*unless it comes from an unknown input.* \[podSecurity\]$`),
		},
		"a reference with an unknown name is not looked for": {
			scene: scene{chart: list(deployment("web", "envFrom: [{secretRef: {name: 'a{{ .Values.a | toString | sha1sum }}'} }]")), values: unknown},
			twin:  withValue("known"), twinWant: list(`\[references\]$`),
		},
		"a secret value is masked": {
			scene: scene{chart: list(port), values: map[string]any{"a": draft.Secret{Value: int64(70000)}}},
			want:  list(`port: invalid value \[secret\]: `, `targetPort: `),
			twin:  withValue(int64(70000)), twinWant: list(`port: invalid value 70000: `, `targetPort: `),
		},
		"so is a secret amount, in whatever form": {
			scene: scene{chart: list(memory), cluster: list(budget), values: map[string]any{"a": draft.Secret{Value: "7168Mi"}}},
			want:  list(`needs requests.memory \[secret\] of \[secret\] \[quota\]$`),
			twin:  withValue("7168Mi"), twinWant: list(`needs requests.memory 7Gi of 1Gi \[quota\]$`),
		},
	})
}
