package platform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// twoClusters gives a test a stack whose ambient kubeconfig leads to one cluster, and a namespace in another.
func twoClusters(t *testing.T) (ambient, other *cluster.Kube, s *stack.Stack) {
	t.Helper()
	t.Parallel()
	ambient, other = shared.Kube(t), second.Kube(t)
	s = stack.New(t, nil, stack.Options{Peer: true, Kubeconfig: kubeconfig(ambient)})
	s.Templates("app", settings)
	return ambient, other, s
}

func peer(properties string) string {
	return stack.Declare("pulumi:providers:kubernetes", "k8s", properties)
}

func secretFile(s *stack.Stack, name, text string) string {
	return fmt.Sprintf("{fn::secret: {fn::readFile: %q}}", s.Write(name, text))
}

func TestANewChartGoesToTheClusterOfItsKubernetesProvider(t *testing.T) {
	ambient, other, s := twoClusters(t)
	program := func(colour string) {
		account, _ := other.Account("cluster-admin", true)
		// It has no current context, so that one must be named.
		account = strings.Replace(account, "current-context:", "# current-context:", 1)
		values := "chart: ./app, values: {colour: " + colour + "}"
		s.Resources(peer("context: test, namespace: "+other.Namespace+", kubeconfig: "+secretFile(s, "other", account)),
			stack.Chart("single", values, stack.Using("k8s")),
			stack.Chart("listed", values, `providers: ["${k8s}"]`),
			stack.Chart("own", values+", kubeconfig: "+secretFile(s, "ambient", kubeconfig(ambient)), stack.Using("k8s")),
			stack.Chart("plain", values))
	}
	program("red")
	report := s.Report("preview")
	assert.Contains(t, report.Said("single"), "cluster: context test, from the kubernetes provider k8s)")
	assert.Contains(t, report.Said("plain"), "cluster: context test)")
	assert.Contains(t, report.Said("own"), "leads to another address than helmchain's kubeconfig")
	s.Up("--skip-preview")
	assert.Len(t, ambient.List("Secret", "owner=helm"), 2)
	assert.Equal(t, []string{"red", "red"}, []string{data(other, "single", "colour"), data(other, "listed", "colour")})

	program("red")
	assert.Equal(t, []string{"same"}, s.Report("up", "--skip-preview").Steps("single"), "new credentials change nothing")
	assert.NotContains(t, s.Saved().Text, other.URL)

	s.Kubeconfig("")
	s.Destroy("--skip-preview", "--target", "**::single", "--target", "**::listed")
	assert.Empty(t, other.List("Secret", "owner=helm"))
}

func TestANewChartWarnsIfItsKubernetesProviderOverridesHelmchainsContext(t *testing.T) {
	ambient, other, s := twoClusters(t)
	preview := func(theirs *cluster.Kube) string {
		s.Resources(stack.Provider("helm", "context: test"), peer("kubeconfig: "+secretFile(s, "theirs", kubeconfig(theirs))),
			stack.Chart("app", "chart: ./app", `providers: ["${k8s}", "${helm}"]`))
		return s.Preview()
	}
	const warning = "another address than that of helmchain's context"
	assert.Contains(t, preview(other), warning)
	assert.NotContains(t, preview(ambient), warning)
}

func TestAChartHasTheKubernetesProviderOfItsAncestors(t *testing.T) {
	ambient, other, s := twoClusters(t)
	writeParts(s)
	s.Program("packages: {parts: ./parts}\nresources:\n" + peer("kubeconfig: "+secretFile(s, "other", kubeconfig(other))) +
		stack.Chart("outer", "chart: ./app", stack.Using("k8s")) + stack.Chart("child", "chart: ./app", `parent: "${outer}"`) +
		stack.Declare("parts:index:Part", "part", "release: packaged, chart: "+s.Templates("app", settings), `providers: ["${k8s}"]`))
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(other, "child"))
	assert.Equal(t, firstRevision, stack.History(other, "packaged"))
	assert.Empty(t, ambient.List("Secret", "owner=helm"))
}

func TestReplaceOnChangesDoesNotSeeTheBorrowedSettings(t *testing.T) {
	ambient, _, s := twoClusters(t)
	s.Resources(peer("kubeconfig: "+secretFile(s, "same", kubeconfig(ambient))),
		stack.Chart("app", "chart: ./app", stack.Using("k8s"), `replaceOnChanges: ["*"]`, "deleteBeforeReplace: true"))
	assert.NoError(t, s.UseProvider("0a56635"))
	s.Up("--skip-preview")
	assert.NoError(t, s.UseProvider(""))
	assert.Equal(t, []string{"same"}, s.Report("up", "--skip-preview").Steps("app"))
}

func TestAReleaseWhoseKubernetesProviderIsTakenAwayIsRefusedNamingBothClusters(t *testing.T) {
	ambient, other, s := twoClusters(t)
	app := "chart: ./app, namespace: " + other.Namespace + ", createNamespace: true"
	s.Resources(peer("kubeconfig: "+secretFile(s, "other", kubeconfig(other))), stack.Chart("app", app, stack.Using("k8s")))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", app))
	for _, command := range [][]string{{"up", "--skip-preview"}, {"preview", "--replace", releaseURN("app")}, {"preview", "--replace", chartURN("app")}} {
		e2e.AssertLine(t, s.Fails(command...), other.URL, ambient.URL)
	}
	assert.Nil(t, ambient.Get("Namespace", other.Namespace))
}

func TestAKubernetesProviderWithoutAClusterIsNotTakenForTheAmbientOne(t *testing.T) {
	ambient, other, s := twoClusters(t)
	s.Resources(peer(`kubeconfig: ""`), stack.Chart("app", "chart: ./app", stack.Using("k8s")))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "the kubeconfig of the kubernetes provider k8s is empty")
	s.Resources(peer("renderYamlToDirectory: out"), stack.Chart("app", "chart: ./app", stack.Using("k8s")))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "the kubernetes provider k8s renders YAML and has no cluster")
	assert.Empty(t, stack.History(ambient, "app"))

	s.Resources(peer("renderYamlToDirectory: out"), stack.Chart("app", "chart: ./app, kubeconfig: "+secretFile(s, "other", kubeconfig(other)), stack.Using("k8s")))
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(other, "app"))
}

func TestAnUnknownKubernetesProviderIsNotTakenForTheAmbientCluster(t *testing.T) {
	ambient, other, s := twoClusters(t)
	s.Chart("cloud", map[string]string{"templates/NOTES.txt": kubeconfig(other) + "\n# {{ now }}"})
	s.Resources(stack.Chart("cloud", "chart: ./cloud"), peer(`kubeconfig: "${cloud.notes}"`),
		stack.Chart("app", "chart: ./app, values: {colour: red}", stack.Using("k8s")), "outputs: {namespace: '${app.namespace}'}\n")
	report := s.Report("preview")
	assert.Contains(t, report.Said("app"), "cluster: a context that is not known yet, from the kubernetes provider k8s")
	assert.Equal(t, stack.Unknown, report.Outputs()["namespace"])
	s.Up("--skip-preview")
	assert.Equal(t, "red", data(other, "app", "colour"))
	assert.Empty(t, stack.History(ambient, "app"))
	s.Unchanged()
}

func TestAReleaseFollowsItsKubernetesProviderOnlyIfThatHasChanged(t *testing.T) {
	ambient, other, s := twoClusters(t)
	program := func(cluster *cluster.Kube, colour string) {
		s.Resources(peer("kubeconfig: "+secretFile(s, "config", kubeconfig(cluster))),
			stack.Chart("app", "chart: ./app, createNamespace: true, values: {colour: "+colour+"}", stack.Using("k8s")))
	}
	// That plugin knew nothing of such providers.
	assert.NoError(t, s.UseProvider("0a56635"))
	program(other, "red")
	s.Up("--skip-preview")
	assert.NoError(t, s.UseProvider(""))

	program(other, "blue")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), ambient.URL, other.URL, "from the kubernetes provider k8s")
	assert.Equal(t, "red", data(ambient, "app", "colour"))
	program(ambient, "blue")
	s.Up("--skip-preview")
	assert.Equal(t, "blue", data(ambient, "app", "colour"))

	program(other, "pink")
	assert.Contains(t, s.Up(), "this replacement takes release "+ambient.Namespace+"/app off the cluster at "+ambient.URL)
	assert.Equal(t, "pink", data(other.In(ambient.Namespace), "app", "colour"))
	assert.Empty(t, stack.History(ambient, "app"))
}
