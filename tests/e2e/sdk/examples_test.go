package sdk

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const accessKey = "key-to-the-storage"

// example is the program with the CRD chart, the Secret and the operator, in one language.
type example struct {
	*stack.Stack
	t   *testing.T
	run runner
}

func newExample(t *testing.T, language string) *example {
	t.Helper()
	s := project(t, "examples/"+language, stack.Options{NoProvider: true, Peer: true})
	s.SecretConfig("accessKey", accessKey)
	return &example{Stack: s, t: t}
}

func TestPythonExampleRunsFromTheWheelWithThePlainCLI(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	e := newExample(t, "python")
	e.run = pythonWithCLI(t, e.Stack, dist(t).wheel)
	e.asksForThePluginAt(mirror())
	installArchive(t, e.Stack)
	e.needsItsDependency("__main__.py", "depends_on=[crds]", "")
}

func TestTypeScriptExampleRunsFromTheTarball(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "npm")
	e := newExample(t, "typescript")
	e.run = nodeFromTarball(t, e.Stack)
	e.asksForThePluginAt(mirror())
	installArchive(t, e.Stack)
	e.needsItsDependency("index.ts", "dependsOn: [crds]", "")
}

func TestGoExampleRunsFromAClone(t *testing.T) {
	t.Parallel()
	e := newExample(t, "go")
	e.run = goFromClone(t, e.Stack)
	e.asksForThePluginAt(defaultURL)
	installFromClone(t, e.Stack)
	e.needsItsDependency("main.go", "[]pulumi.Resource{crds}", "[]pulumi.Resource{crds}[:0]")
}

func TestYAMLExampleRunsWithThePlainCLI(t *testing.T) {
	t.Parallel()
	e := newExample(t, "yaml")
	e.run = withCLI(e.Stack)
	installArchive(t, e.Stack)
	e.needsItsDependency("Pulumi.yaml", `"${backup-crds}"`, "")
}

// asksForThePluginAt previews with no plugin, and with downloads allowed as they are for a user. They go to an empty server.
func (e *example) asksForThePluginAt(url string) {
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Equal(e.t, "/ours/"+filepath.Base(dist(e.t).archive), request.URL.Path, "Pulumi looked elsewhere for the plugin")
		http.NotFound(w, request)
	}))
	defer empty.Close()
	e.Env(overrides, "^"+regexp.QuoteMeta(url)+"$="+empty.URL+"/ours,.*="+empty.URL+"/other")
	e.Env(noDownloads, "")
	output := e.run("dev", "preview").Fails()
	e.Env(noDownloads, "true")
	e.Env(overrides, ".*="+nowhere)

	assert.Contains(e.t, output, "404 HTTP error fetching plugin from "+empty.URL+"/ours/pulumi-resource-helmchain")
}

// needsItsDependency previews the program with its dependency edited out, and then takes it as it is from an empty
// cluster to an empty cluster.
func (e *example) needsItsDependency(file, dependency, none string) {
	t, k := e.t, borrow(e.t)
	e.Kubeconfig(k.Kubeconfig())

	program := read(t, e.Dir, file)
	require.Equal(t, 1, strings.Count(program, dependency))
	e.Write(file, strings.Replace(program, dependency, none, 1))
	assert.Contains(t, e.run("dev", "preview").Fails(), "The Backup CRD is missing")
	e.Write(file, program)

	output := e.run("dev", "preview").Succeeds()
	assert.Contains(t, output, "nightly", "the preview names the Backup")
	assert.Nil(t, k.Get("CustomResourceDefinition", backupCRD), "a preview installs nothing")

	output += e.run("dev", "up").Succeeds()
	assert.Regexp(t, `revision *: 1\n`, output)
	assert.NotContains(t, output, accessKey)
	assert.Equal(t, "0 3 * * *", cluster.Field(k.Get(backupCRD, "nightly"), ".spec.schedule"))
	// Pulumi makes up the Secret's name, so it can only have come from the output inside the values.
	secret := cluster.Field(k.Get("Deployment", "backup-operator"), ".spec.template.spec.containers[0].envFrom[0].secretRef.name")
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(accessKey)), cluster.Field(k.Get("Secret", secret), ".data.ACCESS_KEY"))

	e.run("dev", "preview", "--expect-no-changes").Succeeds()

	e.Destroy("--skip-preview")
	assert.Nil(t, k.Get("CustomResourceDefinition", backupCRD))
	assert.Empty(t, k.List("Deployment", ""))
	assert.Empty(t, k.List("Secret", ""), "neither the Secret nor a release's record is left")
}
