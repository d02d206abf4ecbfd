package preview_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// origins maps each way to pass a secret to the template expression that reads it.
var origins = map[string]string{
	"value":   ".Values.password",
	"list":    "(index .Values.users 1).password",
	"subtree": ".Values.vault.inner.password",
	"text":    ".Values.fromText",
	"file":    ".Values.fromFile",
}

// renderings are ways to put a secret into a manifest. No search for the secret's text could mask most of them.
var renderings = map[string]string{
	"raw":      "%s",
	"embedded": `printf "postgres://app:%%s@db/app" %s`,
	"base64":   "%s | b64enc",
	"login":    `printf "user:%%s" %s | b64enc`,
	"base32":   "%s | b32enc",
	"hex":      `printf "%%x" %s`,
	"sha256":   "%s | sha256sum",
	"sha1":     "%s | sha1sum",
	"upper":    "%s | upper",
	"short":    "%s | trunc 10",
}

func newWatcher(t *testing.T, s *stack.Stack) *watcher {
	w := &watcher{t: t, s: s}
	require.NoError(t, os.Mkdir(w.path("home", "tmp"), 0o700))
	s.Env("TMPDIR", w.path("home", "tmp"))
	return w
}

func (w *watcher) newSecret() string {
	w.secrets = append(w.secrets, "s"+strings.ToLower(rand.Text()))
	return w.secrets[len(w.secrets)-1]
}

// unmarked reads a new secret from a file, since the YAML host quotes the program in its errors. Pulumi isn't told that it is one.
func (w *watcher) unmarked(format string) string {
	name := fmt.Sprintf("secrets/%d", len(w.secrets))
	w.s.Write(name, fmt.Sprintf(format, w.newSecret()))
	return "{fn::readFile: ./" + name + "}"
}

func (w *watcher) secret(format string) string { return asSecret(w.unmarked(format)) }

// secretAsset is a values file with a new secret in it.
func (w *watcher) secretAsset(format string) string {
	return asSecret("{fn::stringAsset: " + w.unmarked(format) + "}")
}

func asSecret(value string) string { return "{fn::secret: " + value + "}" }

// secretInputs gives a chart a new secret from each of the origins, beside more entries of its values.
func (w *watcher) secretInputs(values string) string {
	w.s.Write("secrets/values.yaml", "fromFile: "+w.newSecret())
	return fmt.Sprintf("values: {password: %s, users: [{name: guest}, {password: %s}], vault: %s, %s}, valueYamlFiles: [%s, %s]",
		w.secret("%s"), w.secret("%s"), asSecret("{inner: {password: "+w.unmarked("%s")+"}}"), values,
		w.secretAsset("fromText: %s"), asSecret("{fn::fileAsset: secrets/values.yaml}"))
}

// everyRendering is a YAML map of each rendering of the expression.
func everyRendering(expression string) string {
	var entries []string
	for name, rendering := range renderings {
		entries = append(entries, fmt.Sprintf("%s: '{{ %s }}'", name, fmt.Sprintf(rendering, expression)))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func TestSecretsStayHiddenThroughAReleasesLife(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	content := files{
		"values.yaml":          "{forName: a, forKey: a, forLine: a, forHook: a}",
		"templates/NOTES.txt":  "Log in with " + everyRendering(".Values.password"),
		"templates/named.yaml": e2e.ConfigMap("named-{{ .Values.forName | sha256sum | trunc 12 }}", "{}"),
		"templates/keyed.yaml": e2e.ConfigMap("keyed", "{'{{ .Values.forKey | sha1sum }}': present}"),
		"templates/lines.yaml": e2e.ConfigMap("lines", `{file: "motto={{ .Values.motto }}\nkey={{ .Values.forLine | b32enc }}\n"}`),
		"templates/hook.yaml":  e2e.Job("migrate-{{ .Values.forHook | sha1sum | trunc 12 }}", "{helm.sh/hook: post-upgrade}", ""),
		"templates/plain.yaml": e2e.ConfigMap("plain", "{motto: '{{ .Values.motto }}'}"),
		"templates/secret.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: login},
			stringData: {typed: '{{ .Values.unmarked }}'}, data: {encoded: '{{ .Values.unmarked | b64enc }}'}}`,
	}
	for origin, expression := range origins {
		content["templates/"+origin+".yaml"] = e2e.ConfigMap(origin, "{{ if "+expression+" }}"+everyRendering(expression)+"{{ else }}{raw: none}{{ end }}")
	}
	// A repository, so that the cache is in use.
	repository := chartserver.NewRepository(t, chartserver.Options{})
	repository.Publish(chartserver.Chart{Name: "app", Version: "1.0.0", Files: content})
	app := func(inputs string) string {
		return stack.Chart("app", fmt.Sprintf("chart: app, version: 1.0.0, repositoryOpts: {repo: %q}, namespace: %s, %s", repository.URL, k.Namespace, inputs))
	}
	// The provider hides a Secret's data even if it is no Pulumi secret, though the engine shows it among the inputs.
	deploy := func(motto string) {
		values := "motto: " + motto + ", unmarked: unmarked-" + motto
		// Each has a secret of its own, or masking one field would happen to mask the others.
		for _, name := range []string{"forName", "forKey", "forLine", "forHook"} {
			values += ", " + name + ": " + w.secret("%s")
		}
		s.Resources(app(w.secretInputs(values)))
	}

	deploy("before")
	w.clean("the first up", s.Up("--diff"))
	for origin := range origins {
		live := fmt.Sprint(field(t, k, "ConfigMap", origin, "data"))
		assert.Len(t, leaks(live, w.secrets), len(disguises(w.secrets[0]))-1, "the search should find every form in %s", live)
	}

	deploy("after")
	shown := w.clean("a diff of rotated secrets", s.Preview("--diff", "--save-plan", "plan.json"))
	w.clean("the plan", w.read(filepath.Join(s.Dir, "plan.json")))
	e2e.AssertLine(t, shown, `data.motto: "before" => "after"`)
	e2e.AssertLine(t, shown, "data.sha256: [secret] => [secret]")
	d := passes(t, s)
	w.clean("the same as JSON", d.text)
	e2e.AssertLine(t, d.infos("app"), "~ Secret "+k.Namespace+"/login")
	for _, data := range []string{"unmarked-before", "unmarked-after"} {
		assert.NotContains(t, d.infos("app"), data)
		assert.NotContains(t, d.text, base64.StdEncoding.EncodeToString([]byte(data)))
	}
	w.clean("an upgrade with debug logs", s.Up("--skip-preview", "--diff", "--debug", "--plan", "plan.json"))

	k.Patch("ConfigMap", "value", "kubectl", "{data: {raw: edited, sha256: edited}}")
	e2e.AssertLine(t, w.clean("a refresh that finds drift", s.Refresh("--skip-preview", "--diff")), "ConfigMap "+k.Namespace+"/value")
	state := s.State()
	w.clean("the exported state", state.Text)
	assert.Contains(t, state.Find("helmchain:index:Chart", "app").Outputs["notes"], "ciphertext")
	assert.NotContains(t, fmt.Sprint(state.Find("helmchain:index:Chart", "app").Outputs["provides"]), "ciphertext")

	// Now nothing in the program is secret, and only the old side of the diff is.
	s.Resources(app("values: {motto: last, unmarked: x, password: public, users: [{}, {}], vault: {inner: {a: 1}}}"))
	shown = w.clean("a diff that drops the secrets", s.Preview("--diff"))
	e2e.AssertLine(t, shown, `data.motto: "after" => "last"`)
	e2e.AssertLine(t, shown, "data.sha256: [secret]")

	w.clean("the destroy", s.Destroy("--diff"))
	w.cleanDisk()
}

func TestSecretOfTheDeployedRevisionStaysHiddenAfterAFailedUpgrade(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Templates("app", e2e.ConfigMap("app", everyRendering(".Values.password")),
		e2e.Job("migrate", "{helm.sh/hook: pre-upgrade}", "fail"))
	s.Resources(stack.Chart("app", "chart: ./app, values: {password: "+w.secret("%s")+"}, namespace: "+k.Namespace))
	s.Up("--skip-preview")

	s.Resources(stack.Chart("app", "chart: ./app, values: {password: public}, namespace: "+k.Namespace))
	w.clean("the failed upgrade", s.Fails("up", "--skip-preview"))
	e2e.AssertLine(t, w.clean("the next preview", s.Preview("--diff")), "data.raw: [secret] =>")
}

func TestSecretStaysHiddenInAChartThatLooksItUp(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Templates("db", `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: '{{ .Values.password }}'}}`)
	s.Templates("app", `{{ $password := (lookup "v1" "Secret" .Release.Namespace "db").data.password | b64dec }}`+"\n"+
		e2e.ConfigMap("app", `{url: 'postgres://app:{{ $password }}@db', checksum: '{{ sha256sum $password }}'}`))
	deploy := func(tick int) {
		s.Resources(
			stack.Chart("db", "chart: ./db, values: {password: "+w.secret("%s")+"}, namespace: "+k.Namespace),
			stack.Chart("app", "chart: ./app, values: {tick: "+strconv.Itoa(tick)+"}, namespace: "+k.Namespace, stack.DependsOn("db")))
	}
	deploy(1)
	w.clean("the first up", s.Up("--skip-preview"))
	deploy(2)
	e2e.AssertLine(t, w.clean("a rotation", s.Preview("--diff")), "data.url:", "[secret]")
}

func TestMarkingAValueSecretTakesItOutOfPlainState(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Chart("app", files{"templates/NOTES.txt": "Log in with {{ .Values.password }}"})
	password := w.unmarked("%s")
	s.Resources(stack.Chart("app", "chart: ./app, values: {password: "+password+"}, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	require.NotEmpty(t, leaks(s.Saved().Text, w.secrets))

	s.Resources(stack.Chart("app", "chart: ./app, values: {password: "+asSecret(password)+"}, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	w.clean("the state", s.Saved().Text)
	assert.Len(t, k.List("Secret", "owner=helm"), 1, "the same values make no revision")
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	group := e2e.Group(k)
	widgets := e2e.WidgetCRD(group, "{type: object, additionalProperties: {type: string, enum: [allowed]}}")
	var quoted, invalid []string
	for origin, expression := range origins {
		invalid = append(invalid, e2e.Widget(group, origin, everyRendering(expression)))
		for _, rendering := range renderings {
			quoted = append(quoted, "("+fmt.Sprintf(rendering, expression)+")")
		}
	}
	s.Templates("template", `{{ fail (cat "refusing" `+strings.Join(quoted, " ")+") }}")
	s.Chart("invalid", templates(append(invalid, widgets)...))
	// This one renders with any other secret, so there is no second error to compare with.
	s.Templates("picky", `{{ if hasPrefix "s" .Values.password }}{{ fail (cat "too weak:" (upper .Values.password)) }}{{ end }}`)
	s.Chart("schema", files{"values.schema.json": `{"properties": {"password": {"pattern": "^x"}, "fromFile": {"format": "ipv4", "pattern": "^x"}}}`})
	s.Templates("syntax", e2e.ConfigMap("syntax", "{a: *{{ .Values.password | sha256sum }} }"))
	// Only the API server knows that a Service's externalName must be in lower case.
	s.Templates("server", "{apiVersion: v1, kind: Service, metadata: {name: server}, spec: {type: ExternalName, externalName: '{{ .Values.password | upper }}'}}")
	s.Templates("values", e2e.ConfigMap("values", "{}"))
	broken := stack.Chart("values", "chart: ./values, valueYamlFiles: ["+w.secretAsset("password: *%s")+"], namespace: "+k.Namespace)
	resources := map[string]string{}
	for _, name := range []string{"template", "picky", "invalid", "schema", "syntax", "server"} {
		resources[name] = stack.Chart(name, "chart: ./"+name+", namespace: "+k.Namespace+", "+w.secretInputs(""))
	}

	s.Resources(resources["template"])
	assert.Contains(t, w.clean("a template's failure", s.Fails("preview", "--diff")), "refusing")
	s.Resources(resources["invalid"])
	e2e.AssertLine(t, w.clean("faults", s.Fails("preview", "--json")), "Widget "+k.Namespace+"/list: spec.sha256:")

	s.Resources(slices.Sorted(maps.Values(resources))...)
	output := w.clean("a failed up", s.Fails("up", "--skip-preview", "--continue-on-error"))
	for _, cause := range []string{"refusing", "picky/templates/all.yaml", "spec.sha256", "/password", "syntax/templates/all.yaml", "spec.externalName"} {
		assert.Contains(t, output, cause)
	}
	s.Resources(broken)
	assert.Contains(t, w.clean("a broken values file", s.Fails("preview")), "valueYamlFiles[0]")
	w.cleanDisk()
}
