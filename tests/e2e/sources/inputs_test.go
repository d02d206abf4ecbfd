package sources

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAServersErrorPageIsNeverTakenForAFile(t *testing.T) {
	k, s := start(t)
	var gone atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if gone.Load() {
			http.Error(w, "404: Not Found", http.StatusNotFound)
			return
		}
		_, _ = w.Write([]byte("colour: red\n"))
	}))
	t.Cleanup(server.Close)
	remote := `{"fn::remoteAsset": "` + server.URL + `/values.yaml"}`
	s.Chart("dump", dumpChart)
	s.Resources(stack.Chart("app", "chart: ./dump, valueYamlFiles: ["+remote+"]"))
	s.Up("--skip-preview")
	assert.Contains(t, data(k, "app", "json"), `"colour":"red"`)

	gone.Store(true)
	for _, resource := range []string{
		stack.Chart("app", "chart: ./dump, valueYamlFiles: ["+remote+"]"),
		stack.Chart("app", "chart: ./dump, values: {text: "+remote+"}"),
		stack.Chart("app", "chart: ./dump, patches: [{target: {kind: ConfigMap}, patch: "+remote+"}]"),
	} {
		s.Resources(resource)
		e2e.AssertLine(t, s.Fails("up", "--skip-preview"), server.URL+"/values.yaml", "404 Not Found")
	}
	assert.Equal(t, firstRevision, stack.History(k, "app"))
	s.Destroy("--skip-preview")
}

func TestALargeWholeNumberIsWhatSetGives(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("numbers", `{ {{ range $key, $n := .Values }}{{ $key }}: "{{ $n }} {{ kindOf $n }}", {{ end }} }`))
	var expected map[string]any
	rendered := s.Helm(3, "template", "./app", "--set", "ms=21600000,least=1000000,negative=-1234567890123,filed=9007199254740991,exact=9007199254740993")
	require.NoError(t, yaml.Unmarshal([]byte(rendered), &expected))
	files := "valueYamlFiles: [" + text("{filed: 9007199254740991, exact: 9007199254740993}") + "]"
	s.Resources(stack.Chart("app", "chart: ./app, values: {ms: 21600000, least: {fn::secret: 1000000}, negative: -1234567890123}, "+files))
	s.Up("--skip-preview")
	assert.Equal(t, expected["data"], k.Get("ConfigMap", "numbers").Object["data"])
	assert.Equal(t, "21600000 int64", data(k, "numbers", "ms"))

	s.Chart("app", map[string]string{"values.yaml": "max: 1.5", "templates/a.yaml": e2e.ConfigMap("numbers", `{over: "{{ gt .Values.ms .Values.max }}"}`)})
	s.Up("--skip-preview")
	assert.Equal(t, "true", data(k, "numbers", "over"), "a chart that needs floats gets them")

	s.Resources(stack.Chart("app", "chart: ./app, values: {ids: [9007199254740993]}"))
	e2e.AssertLine(t, s.Fails("preview"), "values.ids[0]", "Pulumi may have rounded it")
}

func TestManifestFilesAreReadAsKubectlReadsThem(t *testing.T) {
	k, s := start(t)
	s.Write("joined.yaml", "\uFEFF"+e2e.ConfigMap("first", "{}")+"---\n\uFEFF"+e2e.ConfigMap("second", "{}"))
	const unended = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: unended}\ndata:\n  script: |\n    last line"
	s.Write("unended.yaml", unended)
	s.Resources(stack.Manifests("all", "files: ["+file("joined.yaml")+", "+file("unended.yaml")+"]"))
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "second"))
	assert.Equal(t, "last line\n", data(k, "unended", "script"))
}

func TestEveryPathStartsInTheProgramsFolder(t *testing.T) {
	k, s := start(t)
	for _, folder := range []string{".", "src"} {
		s.Templates(folder+"/app", e2e.ConfigMap("app", "{chart: '"+folder+"', values: '{{ .Values.from }}', filter: FILTER}"))
		s.Write(folder+"/values.yaml", "from: "+folder)
		s.Write(folder+"/filter.sh", "sed s/FILTER/"+folder+"/")
	}
	s.Program("main: src/\n")
	s.Write("src/Main.yaml", "resources:\n"+
		stack.Chart("app", "chart: ./app, valueYamlFiles: ["+file("values.yaml")+"], postRenderer: {command: sh, args: [filter.sh]}"))
	s.WantReport()
	s.Up()
	assert.Equal(t, map[string]any{"chart": "src", "values": "src", "filter": "src"}, k.Get("ConfigMap", "app").Object["data"])
	_, err := os.Stat(filepath.Join(s.Dir, "src", stack.ReportDir, "summary.md"))
	assert.NoError(t, err)
}
