package sdk

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const (
	defaultURL  = "https://helmchain.invalid"
	overrides   = "PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES"
	noDownloads = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION"

	// Pulumi refuses this scheme before it looks up a host.
	nowhere = "tests-are-offline:"
	// onlyLoopback is the override that lets nothing through but the URLs of the tests' own servers.
	onlyLoopback = "^(https|git)=" + nowhere

	pythonProgram = "import pulumi_helmchain\npulumi_helmchain.Chart('app', chart='./app')\n"
)

// newMachine returns a stack with a chart, on a machine that has no helmchain and an empty PATH, and may download plugins.
func newMachine(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	t.Parallel()
	dist(t)
	k := first.Kube(t)
	s := stack.New(t, nil, stack.Options{NoProvider: true, Kubeconfig: stack.InNamespace(k.Kubeconfig(), k.Namespace)})
	s.Env("PATH", t.TempDir())
	s.Env(noDownloads, "")
	s.Env(overrides, onlyLoopback)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	return k, s
}

func removePlugin(s *stack.Stack) { s.Must("plugin", "rm", "resource", "helmchain", "--yes") }

// usePython makes the project a Python program with the wheel installed.
func usePython(t *testing.T, s *stack.Stack) {
	t.Helper()
	pythonWithCLI(t, s, dist(t).wheel)
	s.Write("Pulumi.yaml", "name: "+stack.Project+"\nruntime: {name: python, options: {virtualenv: .venv}}\n")
	s.Write("__main__.py", pythonProgram)
}

// assertExplained checks that a command's output has a message, and that the manual has it too.
func assertExplained(t *testing.T, output, message string) {
	t.Helper()
	assert.Contains(t, output, message)
	assert.Contains(t, read(t, clone(t), "docs", "install.md"), message)
}

func TestAProgramDownloadsItsPluginAndItsStackMovesToAMirror(t *testing.T) {
	k, s := newMachine(t)
	usePython(t, s)
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	s.Env(overrides, ".*="+gone.URL)
	output := s.Fails("up", "--skip-preview")
	assertExplained(t, output, "failed to download plugin: helmchain")
	assert.Contains(t, output, gone.URL)
	assert.Empty(t, stack.History(k, "app"))

	s.Env(overrides, onlyLoopback)
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
	assert.Contains(t, s.Saved().Text, mirror())

	// A clone's SDK has the default URL, which only an override can serve.
	removePlugin(s)
	require.NoError(t, os.CopyFS(filepath.Join(s.Dir, "pulumi_helmchain"), os.DirFS(filepath.Join(clone(t), "sdk/python/pulumi_helmchain"))))
	s.Env(overrides, "^"+defaultURL+"="+mirror()+",.*="+nowhere)
	report := s.Report("up", "--skip-preview")
	assert.Equal(t, []string{"same"}, report.Steps("app"), report.Output)
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "app"))
	assert.Contains(t, s.Saved().Text, defaultURL)
	assert.NotContains(t, s.Saved().Text, mirror())
}

func TestAYAMLProgramGetsItsPluginByAnOverride(t *testing.T) {
	k, s := newMachine(t)
	s.Resources(stack.Chart("app", "chart: ./app", "version: "+dist(t).version))
	s.Env(overrides, "helmchain="+mirror()+",.*="+nowhere)
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestPackageAddDownloadsThePluginFromAServer(t *testing.T) {
	k, s := newMachine(t)
	s.Resources(stack.Chart("app", "chart: ./app"))
	assertExplained(t, s.Fails("package", "add", "helmchain"), "package helmchain not found")
	assertExplained(t, s.Fails("package", "add", "helmchain", "--server", mirror()), "could not find latest version")
	s.Must("package", "add", "helmchain@"+dist(t).version, "--server", mirror())

	var served struct{ PluginDownloadURL string }
	require.NoError(t, json.Unmarshal([]byte(s.Stdout("package", "get-schema", "helmchain")), &served))
	assert.Equal(t, mirror(), served.PluginDownloadURL, "the build setting reaches the plugin")

	removePlugin(s)
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "settings"), "the project says where the next machine gets the plugin")
	s.Must("package", "add", "helmchain")
}

// gitHub imitates the calls of GitHub's API that Pulumi makes, for a release of dist/ in acme/charts. It returns the download URL.
func gitHub(t *testing.T, s *stack.Stack) string {
	t.Helper()
	built := dist(t)
	files, err := os.ReadDir(built.dir)
	require.NoError(t, err)
	var assets []map[string]string
	for _, file := range files {
		assets = append(assets, map[string]string{"name": file.Name(), "url": mirror() + "/" + file.Name()})
	}
	api := http.NewServeMux()
	for _, release := range []string{"latest", "tags/v" + built.version} {
		api.HandleFunc("/repos/acme/charts/releases/"+release, func(w http.ResponseWriter, _ *http.Request) {
			assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"tag_name": "v" + built.version, "assets": assets}))
		})
	}
	server := httptest.NewTLSServer(api)
	t.Cleanup(server.Close)
	s.Env("SSL_CERT_FILE", s.Write("github.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	s.Env(overrides, `^(https|git:|github://api)=`+nowhere)
	return "github://" + server.Listener.Addr().String() + "/acme/charts"
}

func TestPulumiFindsTheLatestPluginAmongTheFilesOfAGitHubRelease(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does Go take its certificates from SSL_CERT_FILE")
	}
	k, s := newMachine(t)
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must("package", "add", "helmchain", "--server", gitHub(t, s))
	removePlugin(s)
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestPackageAddGeneratesAnSDKThatDeploys(t *testing.T) {
	k, s := newMachine(t)
	s.Write("Pulumi.yaml", "name: "+stack.Project+"\nruntime: python\n")
	s.Write("__main__.py", pythonProgram)
	langhost.Python(t, s)
	s.Must("package", "add", "helmchain@"+dist(t).version, "--server", mirror())
	removePlugin(s)
	s.Must("install")
	s.Up("--skip-preview")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestTheExampleWorkflowInstallsWithoutGo(t *testing.T) {
	t.Parallel()
	type step struct{ Name, Run string }
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, clone(t), "examples/platform/.github/actions/preview/action.yml")), &action))
	install := action.Runs.Steps[slices.IndexFunc(action.Runs.Steps, func(s step) bool { return s.Name == "Install helmchain" })]

	s := stack.New(t, nil, stack.Options{NoProvider: true})
	path := t.TempDir()
	require.NoError(t, os.Symlink(toolPath(t, tools.Pulumi), filepath.Join(path, "pulumi")))
	require.NoError(t, os.Symlink(filepath.Join(toolchain(t, "python"), "bin", "python"), filepath.Join(path, "python")))
	s.Env("PATH", path)
	s.Env(overrides, onlyLoopback)
	s.Env("PIP_NO_INDEX", "true")
	s.Env("PIP_NO_DEPS", "true")
	s.Env("VERSION", action.Inputs["helmchain-version"].Default)
	assert.Contains(t, s.StartProgram("bash", "-eo", "pipefail", "-c", install.Run).Fails(), "fill in helmchain-url")

	s.Env("URL", mirror())
	assert.Contains(t, s.StartProgram("bash", "-eo", "pipefail", "-c", install.Run).Succeeds(), "Successfully installed pulumi")
	assert.Contains(t, strings.Fields(s.Must("plugin", "ls")), "helmchain")
}
