package preview_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func secretWith(name, stringData string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: %s}", name, stringData)
}

func TestASecretsDataIsSecretWhicheverInputCarriesIt(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Templates("app", e2e.ConfigMap("plain", "{motto: '{{ .Values.motto }}'}"), secretWith("patched", "{filtered: FILTER}"),
		secretWith("login", `{a: '{{ .Values.password }}', url: 'db://app:{{ index .Values.list 0 }}@db', text: '{{ .Values.text }}', file: '{{ .Values.file }}'}`))
	var digests []string
	fileAsset := func(name, format string) string {
		content := fmt.Sprintf(format, w.newSecret())
		s.Write(name, content)
		digests = append(digests, fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
		return "{fn::fileAsset: " + name + "}"
	}
	stringAsset := func(format string) string { return "{fn::stringAsset: " + w.unmarked(format) + "}" }
	program := func(motto string, options ...string) {
		s.Resources(
			stack.Chart("app", fmt.Sprintf(`chart: ./app, namespace: %s, values: {motto: %s, password: %s, list: [%s]}, valueYamlFiles: [%s, %s],
      patches: [{target: {name: patched}, patch: {stringData: {inline: %s}}}, {target: {name: patched}, patch: %s}],
      postRenderer: {command: sed, args: [%s]}`,
				k.Namespace, motto, w.unmarked("%s"), w.unmarked("%s"), stringAsset("text: %s"), fileAsset("values.yaml", "file: %s"),
				w.unmarked("%s"), w.unmarked("stringData: {text: %s}"), w.unmarked("s/FILTER/%s/")), options...),
			stack.Manifests("all", fmt.Sprintf("namespace: %s, files: [%s, %s]",
				k.Namespace, stringAsset(secretWith("text", "{a: %s}")), fileAsset("secret.yaml", secretWith("file", "{a: %s}")))))
	}

	program("before")
	w.clean("the first up", s.Up("--diff"))
	assert.Contains(t, s.Saved().Text, `"motto":"before"`, "other values stay readable")
	s.Unchanged()

	program("after")
	e2e.AssertLine(t, w.clean("a rotation", s.Preview("--diff", "--save-plan", "plan.json")), `data.motto: "before" => "after"`)
	w.clean("the plan", w.read(filepath.Join(s.Dir, "plan.json")))
	w.clean("the planned up", s.Up("--skip-preview", "--diff", "--plan", "plan.json"))

	program("last", "ignoreChanges: [values.password]")
	w.clean("an up that takes a value from the state", s.Up("--skip-preview", "--diff"))
	s.Unchanged()
	for _, digest := range digests {
		assert.NotContains(t, s.Saved().Text, digest)
	}
	w.cleanDisk()
}

func TestAParsersErrorQuotesNoData(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	w := newWatcher(t, s)
	broken := func() string { return secretWith("login", "{password: *"+w.newSecret()+"}") }
	s.Templates("template", broken())
	s.Chart("defaults", files{"values.yaml": "password: *" + w.newSecret()})
	s.Write("file.yaml", broken())
	s.Write("alias/kustomization.yaml", "resources: [secret.yaml]")
	s.Write("alias/secret.yaml", broken())
	s.Write("nameless/kustomization.yaml", "resources: [secret.yaml]")
	s.Write("nameless/secret.yaml", "{apiVersion: v1, kind: Secret, stringData: {password: "+w.newSecret()+"}}")
	s.Write("literal/kustomization.yaml", "secretGenerator: [{name: login, literals: [password:"+w.newSecret()+"]}]")
	for resource, cause := range map[string]string{
		stack.Chart("app", "chart: ./template"):                       "template/templates/all.yaml: line 1: an alias names no anchor",
		stack.Chart("app", "chart: ./defaults"):                       "values.yaml: line 1: an alias names no anchor",
		stack.Manifests("app", "files: [{fn::fileAsset: file.yaml}]"): "(file.yaml): line 1: an alias names no anchor",
		stack.Manifests("app", "kustomize: alias"):                    "unknown anchor",
		stack.Manifests("app", "kustomize: nameless"):                 "missing metadata.name",
		stack.Manifests("app", "kustomize: literal"):                  "invalid literal source",
	} {
		s.Resources(resource, previewMode("offline"))
		assert.Contains(t, w.clean(cause, s.Fails("preview", "--diff")), cause)
	}
}

func TestTheKeysOfASecretMapAreSecret(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Templates("app", e2e.ConfigMap("users", "{{ toJson (merge .Values.users .Values.more) }}"))
	program := func(motto string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, namespace: %s, values: {motto: %s, users: {fn::secret: {%s: admin}}}, valueYamlFiles: [%s]",
			k.Namespace, motto, w.newSecret(), w.secretAsset("more: {%s: guest}"))))
	}
	program("before")
	w.clean("the first up", s.Up("--diff"))
	program("after")
	e2e.AssertLine(t, w.clean("other keys", s.Up("--diff")), "values changed:", "motto", "users.[secret]")
	w.cleanDisk()
}

func TestDataIsHiddenWhereverTheChartRepeatsItAndSettingsAreNot(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	const settings = `settings: "registry: registry.example.com\ntag: {{ .Values.tag }}\n"`
	s.Chart("app", files{
		"values.schema.json":  `{"properties": {"password": {"pattern": "^s"}}}`,
		"templates/NOTES.txt": "Log in with {{ .Values.repeated }}",
		"templates/all.yaml": e2e.Documents(
			e2e.InContainer(e2e.Deployment("web", ""), "args: ['{{ .Values.repeated }}', 'registry.example.com/app:{{ .Values.tag }}']"),
			secretWith("url", "{url: 'db://app:{{ .Values.repeated }}@db', "+settings+"}"),
			e2e.When(`not (or .Values.existing (.Capabilities.APIVersions.Has "example.com/v1"))`, secretWith("login", "{a: {{ .Values.password }} }"))),
	})
	program := func(password, more string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, namespace: %s, values: {password: %s, repeated: %s, %s}", k.Namespace, password, w.unmarked("%s"), more)))
	}
	password := w.unmarked("%s")
	program(password, "tag: v1.0.0")
	w.clean("the first up", s.Up("--skip-preview", "--diff"))
	program(password, "tag: v2.0.0, existing: true")
	assert.Contains(t, w.clean("an up that drops the Secret", s.Up("--diff")), "registry.example.com/app:v2.0.0")
	w.cleanDisk()

	program(w.unmarked("x%s"), "tag: v2.0.0")
	assert.Contains(t, w.clean("a schema's error", s.Fails("preview")), "does not match pattern")
}

func TestSecrecyAloneReplacesNothingAndBreaksNoPlan(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", e2e.ConfigMap("app", "{db: '{{ .Values.database }}'}"), e2e.When(".Values.metrics", secretWith("login", "{url: 'db://{{ .Values.database }}'}")))
	program := func(more string) {
		s.Resources(clock(k, s, 1), stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", values: {database: orders, motto: hello, "+more+"}",
			"replaceOnChanges: [values.database]"))
	}
	program("")
	s.Up("--skip-preview")
	program("metrics: true")
	assert.Equal(t, "update", passes(t, s).releases()["app"])

	s.Resources(clock(k, s, 2), stack.Chart("app", "chart: "+knownLater("./app")+", namespace: "+k.Namespace+", values: {database: orders, motto: bye, metrics: true}"))
	s.Preview("--save-plan", "plan.json")
	s.Up("--skip-preview", "--plan", "plan.json")
	assert.NotNil(t, k.Get("Secret", "login"))
}
