package released

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// pythonProgram takes the provider of both Charts, and a value.
const pythonProgram = `import pulumi
import pulumi_helmchain as helmchain

provider = %s
apis = helmchain.Chart("apis", chart="./apis", opts=pulumi.ResourceOptions(provider=provider))
helmchain.Chart("app", chart="./app", values={"colour": %q, "password": pulumi.Output.secret("the-password")},
                opts=pulumi.ResourceOptions(provider=provider, depends_on=[apis]))
`

// downloadURL matches the end of a default provider's name, which is the SDK's download URL.
var downloadURL = regexp.MustCompile(`_(unpublished|https).*`)

// providers returns the versions of the stack's helmchain providers, by name.
func providers(s *stack.Stack) map[string]any {
	versions := map[string]any{}
	for _, resource := range s.Saved().Resources {
		if resource.Type == stack.ProviderType {
			name := resource.URN[strings.LastIndex(resource.URN, "::")+2:]
			versions[downloadURL.ReplaceAllString(name, "")] = resource.Inputs["version"]
		}
	}
	return versions
}

// A default provider is named after the SDK's version, so a new SDK makes another and deletes the old one.
func TestAStackOfAReleasedSDKMovesToTodaysVersionUntouched(t *testing.T) {
	t.Parallel()
	today := installPythonSDK(t, "")
	for _, commit := range tools.Releases {
		released := installPythonSDK(t, commit)
		require.NotEqual(t, released.version, today.version, "the version is still that of %s", commit)
		plugin, err := tools.Path(tools.Released(commit))
		require.NoError(t, err)
		for kind, provider := range map[string]string{"default": "None", "explicit": `helmchain.Provider("explicit")`} {
			only := func(sdk pythonSDK) map[string]any {
				if kind == "default" {
					return map[string]any{"default_" + strings.ReplaceAll(sdk.version, ".", "_"): sdk.version}
				}
				return map[string]any{kind: sdk.version}
			}
			t.Run(commit+"/"+kind, func(t *testing.T) {
				k, s := shared.New(t)
				user := s.SignIn(k)
				writeCharts(k, s)
				s.Write("__main__.py", fmt.Sprintf(pythonProgram, provider, "red"))
				require.NoError(t, s.InstallPlugin("resource", "helmchain", released.version, plugin))
				released.use(t, s)
				s.Up("--skip-preview")
				require.Equal(t, only(released), providers(s))
				data, written := claims(k), writes(k, user)
				require.Len(t, data, 1)

				// A new CI machine has no old plugin, and can't download one from the URL in the state.
				s.Must("plugin", "rm", "resource", "helmchain", released.version, "--yes")
				s.Env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "")
				today.use(t, s)
				assert.Contains(t, s.Fails("preview", "--refresh"), `unknown plugin source scheme: "unpublished"`)
				s.Preview("--refresh", "--run-program")
				for _, command := range [][]string{{"preview"}, {"up", "--skip-preview"}} {
					report := s.Report(command...)
					assert.Equal(t, []string{"same", "same"}, append(report.Steps("apis"), report.Steps("app")...), report.Output)
					assert.NotContains(t, report.Output, "replace")
					assert.NotContains(t, report.Output, "warning")
				}
				assert.Equal(t, only(today), providers(s))
				assert.Equal(t, written, writes(k, user), "the move writes nothing to the cluster")
				for _, name := range []string{"apis", "app"} {
					assert.Equal(t, []string{"1 deployed"}, stack.History(k, name), name)
				}
				s.Unchanged()
				destroying := s.Must("destroy", "--preview-only")
				assert.Contains(t, destroying, k.Namespace+"/app deletes PersistentVolumeClaim", "the preview of a destroy still finds the release's data")
				assert.NotContains(t, destroying, "since the release is uninstalled")

				s.Write("__main__.py", fmt.Sprintf(pythonProgram, provider, "green"))
				s.Up("--skip-preview")
				assert.Equal(t, "green", cluster.Field(k.Get("ConfigMap", "app-config"), ".data.colour"))
				assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "app"), "the release is still the stack's own")
				assert.Equal(t, data, claims(k))

				const record = "sh.helm.release.v1.app.v2"
				assert.Equal(t, kind == "default", k.Get("Secret", record).GetLabels()["helmchain/default-provider"] != "")
				k.Merge("Secret", record, "helm", `{"metadata": {"labels": {"helmchain/provider": "of-another-backend"}}}`)
				assert.NotContains(t, s.Must("destroy", "--preview-only"), k.Namespace+"/app deletes")
				k.Merge("Secret", record, "helm", `{"metadata": {"labels": {"helmchain/default-provider": "of-the-version-before"}}}`)
				warned := e2e.HasLine(s.Must("destroy", "--preview-only"), "unless it belongs to a stack of this name", k.Namespace+"/app deletes PersistentVolumeClaim")
				assert.Equal(t, kind == "default", warned, "only a default provider's ID changes with the version")

				s.Destroy("--skip-preview")
				assert.Empty(t, k.List("Secret", "owner=helm"))
				assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+e2e.Group(k)))
			})
		}
	}
}

// twoSDKsProgram takes the download URL of each Chart.
const twoSDKsProgram = `import pulumi
import pulumi_helmchain as helmchain

apis = helmchain.Chart("apis", chart="./apis", opts=pulumi.ResourceOptions(plugin_download_url=%q))
helmchain.Chart("app", chart="./app", values={"password": "x"}, opts=pulumi.ResourceOptions(plugin_download_url=%q, depends_on=[apis]))
`

// An SDK that `pulumi package add --server` generates has that URL, and so a default provider beside that of a built SDK.
func TestTwoDownloadURLsServeOneChainAndCanBeSwapped(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	writeCharts(k, s)
	installPythonSDK(t, "").use(t, s)
	const built, added = "https://helmchain.invalid", "https://mirror.invalid"
	s.Write("__main__.py", fmt.Sprintf(twoSDKsProgram, built, added))
	e2e.AssertLine(t, s.Up(), "the fields of Widget", "could not be read")
	require.NotNil(t, k.Get("ConfigMap", "app-config"))
	written := writes(k, user)

	s.Write("__main__.py", fmt.Sprintf(twoSDKsProgram, added, built))
	assert.NotRegexp(t, "replace|warning|cluster", s.Up("--expect-no-changes"))
	assert.Equal(t, written, writes(k, user))
	s.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", "owner=helm"))
}
