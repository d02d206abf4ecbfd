package preview_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestSecretsStayHiddenWhenTheChartDoesNotRenderWithOthers(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	const password = `{{ $password := (fromJson .Values.db).password | required "no password" }}` + "\n"
	s.Templates("named", password+e2e.ConfigMap("db-{{ $password | trunc 12 }}", everyRendering("$password")),
		e2e.Claim("data-{{ $password | sha256sum | trunc 12 }}"), e2e.ConfigMap("plain", "{}"),
		e2e.WidgetCRD("{{ $password | sha1sum | trunc 12 }}."+e2e.Group(k), e2e.AnySpec))
	s.Templates("server", password+"{apiVersion: v1, kind: Service, metadata: {name: server}, spec: {type: ExternalName, externalName: '{{ upper $password }}'}}")
	s.Templates("user", e2e.ConfigMap("user", "{}"))
	deploy := func(more ...string) {
		s.Resources(append(more,
			stack.Chart("named", "chart: ./named, values: {db: "+w.secret(`{"password": "%s"}`)+"}, namespace: "+k.Namespace),
			stack.Chart("user", "chart: ./user, namespace: "+k.Namespace, stack.DependsOn("named")))...)
	}

	deploy()
	output := w.clean("the first up", s.Up("--diff"))
	e2e.AssertLine(t, output, "+ ConfigMap "+k.Namespace+"/plain")
	e2e.AssertLine(t, output, "+ ConfigMap", "[secret]")
	require.NotNil(t, k.Get("ConfigMap", "db-"+w.secrets[0][:12]))
	assert.Contains(t, s.Saved().Find(stack.ReleaseType, "user").Inputs["dependencyApis"], "ciphertext")
	e2e.AssertLine(t, w.clean("a destroy's preview", s.Destroy("--preview-only")), "data loss", "PersistentVolumeClaim")

	deploy(stack.Chart("server", "chart: ./server, values: {db: "+w.secret(`{"password": "%s"}`)+"}, namespace: "+k.Namespace))
	assert.Contains(t, w.clean("a rotation, and the server's error", s.Fails("up", "--diff", "--continue-on-error")), "spec.externalName")
	w.clean("the destroy", s.Destroy("--diff"))
	w.cleanDisk()
}

func TestAReplacementHidesTheSecretsOfWhatItReplaces(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	s.Templates("app", e2e.ConfigMap("app", everyRendering(".Values.password")), e2e.ConfigMap("plain", "{motto: '{{ .Values.motto }}'}"))
	app := func(values string) string {
		return stack.Chart("app", "chart: ./app, values: {"+values+"}, namespace: "+k.Namespace, "replaceOnChanges: [values]")
	}
	s.Resources(app("motto: before, password: " + w.secret("%s")))
	s.Up("--skip-preview")

	s.Resources(app("motto: after, password: public"))
	for _, flags := range [][]string{{"--diff"}, {"--diff", "--replace", "**Release::app"}} {
		shown := w.clean("a replacement", s.Preview(flags...))
		e2e.AssertLine(t, shown, "data.sha256: [secret] =>")
		e2e.AssertLine(t, shown, `data.motto: "before" => "after"`)
	}
}

func TestNotesAreSecretIfTheChartLooksUpASecret(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {url: 'postgres://app:" + w.newSecret() + "@db'}}")
	s.Chart("app", files{"templates/NOTES.txt": `{{ (lookup "v1" "Secret" .Release.Namespace "db").data.url | b64dec | substr 15 40 }}`})
	s.Chart("plain", files{"templates/NOTES.txt": "Welcome"})
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace), stack.Chart("plain", "chart: ./plain, namespace: "+k.Namespace))
	w.clean("the first up", s.Up("--diff"))
	assert.NotEmpty(t, leaks(s.Helm(3, "get", "notes", "app", "--namespace", k.Namespace), w.secrets))
	assert.Equal(t, "Welcome", s.Saved().Find(stack.ReleaseType, "plain").Outputs["notes"])
	w.cleanDisk()
}

func TestNoLabelOrURLIsTheSameForTheSameSecret(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	user := s.SignIn(k)
	s.Templates("app", e2e.ConfigMap("app", "{}"))
	same := w.secret("%s")
	// A digest with no salt is in the first two installs and not in the third.
	var seen []map[string]bool
	for _, secret := range []string{same, same, w.secret("%s")} {
		before := len(k.Requests(user))
		s.Resources(stack.Chart("app", "chart: ./app, values: {password: "+secret+"}, namespace: "+k.Namespace))
		s.Up("--skip-preview")
		text := fmt.Sprint(k.Get("Secret", "sh.helm.release.v1.app.v1").GetLabels())
		for _, request := range k.Requests(user)[before:] {
			text += " " + request.URI
		}
		digests := map[string]bool{}
		for _, digest := range regexp.MustCompile(`[0-9a-f]{20,}`).FindAllString(text, -1) {
			digests[digest] = true
		}
		seen = append(seen, digests)
		s.Destroy("--skip-preview", "--target", "**Release::app")
	}
	require.NotEmpty(t, seen[0])
	for digest := range seen[0] {
		assert.Equal(t, seen[1][digest], seen[2][digest], digest)
	}
}

func TestAValuesSchemaCannotMakeUsReadOutsideTheChart(t *testing.T) {
	k, s := shared.New(t)
	server := chartserver.NewRepository(t, chartserver.Options{})
	const refusing = `{"type": "boolean"}`
	s.Chart("app", files{"values.schema.json": fmt.Sprintf(`{"properties": {"remote": {"$ref": %q}, "file": {"$ref": "file://%s"}, "port": {"type": "integer"}}}`,
		server.Put("schema.json", []byte(refusing)), s.Write("outside.json", refusing))})
	s.Resources(stack.Chart("app", "chart: ./app, values: {remote: text, file: text, port: 80}, namespace: "+k.Namespace))
	assert.Regexp(t, `(?s)not checked.*outside the chart.*schema\.json`, s.Up())

	s.Resources(stack.Chart("app", "chart: ./app, values: {port: eighty}, namespace: "+k.Namespace))
	assert.Contains(t, s.Fails("preview"), "/port")
	assert.Empty(t, server.Requests())
}

func TestAPartOfASecretStaysHiddenInRunsThatRenderNothing(t *testing.T) {
	k, s := shared.New(t)
	w := newWatcher(t, s)
	job := strings.Replace(e2e.Job("backup", "{helm.sh/hook: pre-delete}", "fail"), `"fail"}`, `"fail", `+cluster.LogAnnotation+`: "bad login {{ $password }}"}`, 1)
	s.Templates("app", `{{ $password := (fromJson .Values.db).password | required "no password" | upper }}`+"\n"+job)
	s.Resources(stack.Chart("app", "chart: ./app, values: {db: "+w.secret(`{"password": "%s"}`)+"}, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	assert.Contains(t, w.clean("a hook's log", s.Fails("destroy", "--skip-preview")), "[secret]")
}
