package review_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func TestEditsAreWorded(t *testing.T) {
	t.Parallel()
	widget := func(spec string) string { return of("Widget", "spec: {"+spec+"}") }
	crd := func(fields string) string {
		return of("CustomResourceDefinition", "spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {a: {type: string}, "+fields+"}}}}]}")
	}
	long, lines := strings.Repeat("x", 400), func(indent string) string { return `"a: 1\nb:` + strings.Repeat(`\n`+indent+"- i", 9) + `\n"` }
	for want, c := range map[string][2]string{
		"spec.a: 1 => 2":                                   {widget("a: 1"), widget("a: 2")},
		"spec.a:\n    - x\n    + z":                        {widget(`a: "x\nsame"`), widget(`a: "z\nsame"`)},
		"spec.a:\n    + - k: v\n    +   id: a":             {widget(`a: "- k: v\n  id: b"`), widget(`a: "- k: v\n  id: a\n- k: v\n  id: b"`)},
		"\n    + k: 1\n      + l: \"xx":                    {widget("a: [{z: 1}]"), widget("a: [{z: 1}, {k: 1, l: " + long + "}]")},
		"spec.a:\n    a: 1 => 2":                           {widget("a: " + lines("")), widget("a: " + strings.Replace(lines("  "), "1", "2", 1))},
		`"...xxxxxxxxxxxxxxxxxxxxa" => "...`:               {widget("a: " + long + "a"), widget("a: " + long + "b")},
		"a: 1.10 => 1.1":                                   {widget("a: " + strings.Replace(lines(""), "1", "1.10", 1)), widget("a: " + strings.Replace(lines("  "), "1", "1.1", 1))},
		"xxa\n    + ...xx":                                 {widget(`a: "\n` + long + `a\nb"`), widget(`a: "\n` + long + `b\nb"`)},
		"spec.versions[b]: (none) => {v: 1}":               {widget("versions: [{name: a}]"), widget("versions: [{name: a}, {name: b, v: 1}]")},
		`rules[*]: "deny" => "allow"`:                      {of("Widget", "rules: [deny]"), of("Widget", "rules: [allow]")},
		`spec.a[*]: "up" => "reset"`:                       {widget("a: [run, up]"), widget("a: [run, reset]")},
		`spec.env: - A="1", + B="2"`:                       {widget("env: [{name: A, value: '1'}]"), widget("env: [{name: B, value: '2'}]")},
		"spec.l[a,b].v: 1 => 2":                            {widget("l: [{name: a, v: 1}, {name: b, v: 1}]"), widget("l: [{name: a, v: 2}, {name: b, v: 2}]")},
		`spec.a\nb: (none) => "\x1b"`:                      {widget("c: 1"), widget(`c: 1, "a\nb": "\e"`)},
		"spec.replicas: 3 => 1 (default)":                  {of("Deployment", "spec: {replicas: 3}"), of("Deployment", "spec: {}")},
		`containers[d]: (none) => {image: "i"`:             {pod("", ""), pod("", "}, {name: d, image: i")},
		"rules: loses get on {a,b}.g":                      {of("Role", "rules: [{apiGroups: [g], resources: [b, a], verbs: [get]}]"), of("Role", "rules: []")},
		"schema: removes b; adds c; rewords 1 description": {crd("b: {type: string, x: 1}, d: {description: old}"), crd("c: {type: string, x: 1}, d: {description: new}")},
		"data.k: [secret] => [secret]":                     {of("Secret", "data: {k: b2xk}"), of("Secret", "stringData: {k: new}")},
	} {
		assert.Contains(t, strings.Join(upgrade(t, review.Review{}, c[0], c[1], "").Diff, "\n"), want)
	}
}

func TestOnlyWhatIsNotRoutineRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	risks := []review.Risk{
		{Kind: review.Grant, Message: "a", Routine: true}, {Kind: review.Grant, Message: "b"}, {Kind: review.Grant, Message: "c", Routine: true},
		{Kind: review.Image, Message: "d", Routine: true},
	}
	alarm := log.Line{Tone: log.Alarm, Text: "! grant: b"}
	for action, want := range map[review.Action][]log.Line{
		review.Install: {alarm, {Text: "routine: 2 grants, 1 image"}},
		review.Upgrade: {alarm, {Text: "grant: a"}, {Text: "grant: c"}, {Text: "image: d"}},
	} {
		assert.Equal(t, want, (&review.Release{Action: action, Risks: risks}).Lines()[1:])
	}
}

func TestSharedEditsComeOnceAndLast(t *testing.T) {
	t.Parallel()
	manifest := func(version, colour string) (text string) {
		for _, name := range []string{"a", "b", "c", "d"} {
			text += of("ConfigMap", fmt.Sprintf("metadata: {name: %s, labels: {v: %s}}, data: {%[1]s: same}", name, version))
		}
		return strings.Replace(text, "a: same", "a: "+colour, 1) +
			of("Deployment", fmt.Sprintf("metadata: {name: web, labels: {v: %s}}, spec: {template: {metadata: {labels: {v: %[1]s}}}}", version))
	}
	assert.Equal(t, []string{
		`~ ConfigMap a: data.a: "red" => "blue"`,
		`~ all 5 objects: metadata.labels.v: "one" => "two" (and on the pods of 1)`,
	}, upgrade(t, review.Review{}, manifest("one", "red"), manifest("two", "blue"), "").Diff)
	withSecret := func(manifest string) string {
		return manifest + of("Secret", "metadata: {name: a-long-name-that-is-not-worth-giving-as-an-exception}")
	}
	assert.Equal(t, []string{`~ each ConfigMap; Deployment web: metadata.labels.v: "one" => "two" (and on the pods of 1)`},
		upgrade(t, review.Review{}, withSecret(manifest("one", "red")), withSecret(manifest("two", "red")), "").Diff)
}

func TestNoFormOfAReleaseHasASecret(t *testing.T) {
	t.Parallel()
	const args = "spec.template.spec.containers[c].args"
	texts := &redact.Set{}
	texts.Add("hunter-name")
	for name, c := range map[string]struct {
		masked              string
		before, after, live string
	}{
		"a field":          {args + "[1]", pod("", "args: [a, hunter1]"), pod("", "args: [a, hunter2]"), ""},
		"one that moved":   {args + "[1]", pod("", "args: [a, hunter1]"), pod("", "args: [a, hunter2]"), pod("", "args: [z, a, hunter1]")},
		"inside a new one": {args + "[0]", of("Deployment", "spec: {}"), pod("", "args: [hunter2]"), ""},
		"an image":         {"spec.template.spec.containers[c].image", pod("", "image: hunter1"), pod("", "image: hunter2"), ""},
		"a risk":           {"spec.template.spec.volumes[v].hostPath.path", pod("", ""), pod("volumes: [{name: v, hostPath: {path: hunter2}}]", ""), ""},
		"a name":           {"", pod("", ""), pod("", "env: [{name: hunter-name}, {name: b}]"), ""},
		"a rule":           {"rules[0].resourceNames[0]", of("Role", "rules: []"), of("Role", "rules: [{apiGroups: [g], resources: [a], resourceNames: [hunter2], verbs: [get]}]"), ""},
	} {
		r := review.Review{Masks: review.Masks{Texts: texts, Secret: []diff.Fields{{"Deployment.apps x": {c.masked}, "Role.rbac.authorization.k8s.io x": {c.masked}}}}}
		release := upgrade(t, r, c.before, c.after, c.live)
		encoded, err := json.Marshal(release)
		require.NoError(t, err)
		objects, err := r.Masks.YAML(parse(t, c.after))
		require.NoError(t, err)
		assert.Contains(t, string(encoded), redact.Mask, name)
		assert.NotContains(t, fmt.Sprint(string(encoded), string(objects), release.Lines()), "hunter", name)
	}
}

func TestMaskedYAMLStillFitsItsSchema(t *testing.T) {
	t.Parallel()
	masks := review.Masks{Texts: &redact.Set{}, Secret: []diff.Fields{{diff.Everything: {""}}}}
	text, err := masks.YAML(parse(t, of("Deployment", "spec: {replicas: 3, paused: true, note: text}")+of("Secret", "stringData: {k: v}")))
	require.NoError(t, err)
	objects := parse(t, string(text))
	assert.Equal(t, parse(t, of("Deployment", "spec: {paused: true, note: '[secret]'}"))[0].Object, objects[0].Object)
	assert.Equal(t, parse(t, of("Secret", "data: {k: W3NlY3JldF0=}"))[0].Object, objects[1].Object)
}

func TestYAMLKeepsAnyText(t *testing.T) {
	t.Parallel()
	objects := parse(t, of("ConfigMap", "data: {}"))
	objects[0].Object["data"] = map[string]any{"a": "\x7f\u0080\u0085\x1b", "on": "yes", "c": "1.10", "d": " x\n\ty \n"}
	text, err := review.Masks{Texts: &redact.Set{}}.YAML(objects)
	require.NoError(t, err)
	assert.Equal(t, objects[0].Object, parse(t, string(text))[0].Object)
}
