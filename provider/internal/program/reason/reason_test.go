package reason

import (
	"maps"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// release1 is the inputs that each row varies.
const release1 = `{chart: web, chartDigest: one, chartVersion: 1.0.0, name: web, namespace: shop, values: {a: 1, b: {c: x}}}`

// decode lays YAML over release1. In it, "?" is unknown and a text that starts with "secret " is secret.
func decode(t *testing.T, text string) *input.Inputs {
	t.Helper()
	plain := map[string]any{}
	for _, layer := range []string{release1, text} {
		var over map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(layer), &over))
		maps.Copy(plain, over)
	}
	marked := props.Convert(nil, props.From(plain), func(_ []any, v property.Value) (property.Value, bool) {
		text, isSecret := strings.CutPrefix(props.ScalarText(v), "secret ")
		switch {
		case text == "?":
			return props.Unknown, true
		case isSecret:
			return property.New(text).WithSecret(true), true
		}
		return v, false
	})
	in, failures := input.Decode(marked.AsMap(), input.Files{})
	require.Empty(t, failures)
	return in
}

func applied(t *testing.T, in *input.Inputs) *release.State {
	t.Helper()
	inputs, err := input.Decisive(in)
	require.NoError(t, err)
	return &release.State{Inputs: inputs, Status: release.Status{Revision: 3, Status: storage.Deployed, Version: "1.0.0"}}
}

func textsOf(reasons []Reason) (texts []string) {
	for _, reason := range reasons {
		texts = append(texts, reason.Text)
	}
	return texts
}

func TestChangedInputsAreAReasonOnlyIfTheyBearOnTheRelease(t *testing.T) {
	t.Parallel()
	for now, want := range map[string]string{
		`{}`:                                   "",
		`{timeout: 5, atomic: true}`:           "",
		`{chart: ./moved}`:                     "",
		`{crdPolicy: {delete: never}}`:         "",
		`{crdPolicy: {delete: always}}`:        "crdPolicy.delete changed",
		`{values: {a: 2, b: {c: x}}}`:          "values changed: a",
		`{values: {a: 1}}`:                     "values changed: b.c",
		`{values: {a: "?", b: {c: x}}}`:        "some values are not known yet",
		`{values: {a: 1, b: {c: secret x}}}`:   "a value became secret",
		`{chartDigest: two}`:                   "the chart's files changed",
		`{chartDigest: "?"}`:                   "the chart is not known yet",
		`{chartDigest: two, chartVersion: v2}`: "the chart's version changed from 1.0.0 to v2",
		`{description: hello}`:                 "description changed",
		`{providesApis: [example.com/v1]}`:     "providesApis or providesCrds changed",
		`{exports: "?"}`:                       "some exports are not known yet",
		`{namespace: "?"}`:                     "namespace is not known yet; if it changes, the update may replace the release",
		`{kubernetesProvider: "?"}`:            "the settings of its kubernetes provider are not known yet",
	} {
		before := decode(t, `{}`)
		reasons := Certain(Update{Before: before, Now: decode(t, now), State: applied(t, before)})
		assert.Equal(t, want, strings.Join(textsOf(reasons), "; "), now)
	}
}

func TestTheStateAloneMayBeAReason(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(*release.State){
		"revision 3 is failed":      func(s *release.State) { s.Status.Status = storage.Failed },
		"its records are gone":      func(s *release.State) { s.Unsettled = "its records are gone" },
		"drift: Service is gone":    func(s *release.State) { s.Drift = []string{"Service is gone"} },
		"the chart's files changed": func(s *release.State) { s.Inputs.ChartDigest = "" },
		"": func(s *release.State) {
			s.Inputs.ChartDigest = ""
			s.Imported = true
		},
	} {
		in := decode(t, `{}`)
		state := applied(t, in)
		edit(state)
		assert.Equal(t, want, strings.Join(textsOf(Certain(Update{Before: in, Now: in, State: state})), "; "))
	}
}

func TestTheKeysOfASecretMapAreNeverNamed(t *testing.T) {
	t.Parallel()
	before := decode(t, `{values: {users: {ann: a}}}`)
	for secret, want := range map[bool]string{false: "values changed: users.bob", true: "values changed: users.[secret]"} {
		now := decode(t, `{}`)
		now.Set("values", map[string]any{"users": props.From(map[string]any{"ann": "a", "bob": "b"}).WithSecret(secret)})
		assert.Equal(t, []string{want}, textsOf(Certain(Update{Before: before, Now: now, State: applied(t, before)})))
	}
}

func TestAChangeOfDependenciesIsNamedForWhatItIs(t *testing.T) {
	t.Parallel()
	const before = `{dependencyApis: a, __dependencySchemas: x}`
	for want, c := range map[string][2]string{
		"":                                     {before, before},
		"the APIs of its dependencies changed": {`{}`, before},
		relabelled:                             {before, `{dependencyApis: b, __dependencySchemas: x}`},
		"a dependency changed":                 {`{dependencyApis: b}`, before},
		"what its dependencies bring is not known yet": {before, `{dependencyApis: "?", __dependencySchemas: "?"}`},
	} {
		assert.Equal(t, want, strings.Join(textsOf(Dependencies(decode(t, c[0]), decode(t, c[1]))), "; "))
	}
}

func TestLabelsAreToldOfOnlyIfNothingElseExplainsAnUpdate(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{relabelled}, Texts([]Reason{Because(relabelled)}))
	assert.Equal(t, []string{"other"}, Texts([]Reason{Because("other"), Because(relabelled)}))
	assert.Equal(t, []string{"the last attempt failed"}, Texts(nil))
}
