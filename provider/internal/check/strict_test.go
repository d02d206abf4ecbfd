package check

import (
	"context"
	"testing"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

func strictAbout(name validate.Check) func(*Release) {
	return func(r *Release) {
		_, r.Strict = validate.Combine(validate.Lists{}, validate.Lists{Strict: []validate.Check{name}})
	}
}

func TestStrictChecks(t *testing.T) {
	const promoted = `\(an error by the provider's strictChecks\) `
	misspelt := list(Manifest("v1", "ConfigMap", "settings", "datta: {a: b}"))
	repeated := list(deployment("web", "env: [{name: A}, {name: A}]"))
	racing := func(name validate.Check) func(*Release) {
		return func(r *Release) {
			strictAbout(name)(r)
			r.Races = func(context.Context, *draft.Draft) []validate.Fault {
				return []validate.Fault{{Warning: true, Detail: "a race"}}
			}
		}
	}
	runRows(t, map[string]row{
		"only the listed check's warnings": {
			scene: scene{chart: misspelt, release: strictAbout(validate.Validation)},
			want:  list(`^error: .*datta.*` + promoted + `\[validation\]$`),
			twin:  withRelease(strictAbout(validate.Quota)), twinWant: list(`^warning: .*datta`),
		},
		"a warning that an update would hear from the server": {
			scene: scene{chart: repeated, update: true, release: strictAbout(validate.Validation)},
			want:  list(`^error: .*hides previous.*` + promoted),
			twin:  withRelease(nil),
		},
		"a warning that a dry run would give under another name": {
			scene: scene{chart: repeated, release: func(r *Release) { strictAbout(validate.Validation)(r); r.ServerDryRun = true }},
			want:  list(`^error: .*hides previous.*\[validation\]$`),
			twin:  withRelease(func(r *Release) { r.ServerDryRun = true }),
		},
		"a check that only a preview makes": {
			scene: scene{chart: list(deployment("web", "envFrom: [{configMapRef: {name: absent} }]")), update: true, release: strictAbout("references")},
			want:  list(`^error: .*absent.*` + promoted + `\[references\]$`),
			twin:  withRelease(nil),
		},
		"what an operator has yet to make for a dependency that was just applied": {
			scene: scene{
				chart:      list(deployment("web", "envFrom: [{secretRef: {name: login} }]")),
				dependency: list(Widget("db", "secretName: other")), applied: true, update: true, release: strictAbout("references"),
			},
			want: list(`^error: .*login.*` + promoted),
			twin: func(s *scene) { s.dependency = list(Widget("db", "secretName: login")) },
		},
		"a race": {
			scene: scene{chart: list(ConfigMap("settings", "")), update: true, release: racing(validate.Dependencies)},
			want:  list(`^error: a race ` + promoted + `\[dependencies\]$`),
			twin:  withRelease(racing(validate.Quota)),
		},
		"a warning that an unknown input may cure": {
			scene: scene{
				chart:  list(Manifest("v1", "Service", "web", "spec: {}") + "{{ if .Values.a }}{{ end }}"),
				values: map[string]any{"a": draft.Unknown{}}, release: strictAbout(validate.Validation),
			},
			want: list(`^warning: .*spec.ports.*unless it comes from an unknown input`),
			twin: func(s *scene) { s.values = nil }, twinWant: list(`^error: .*spec.ports`),
		},
	})
}
