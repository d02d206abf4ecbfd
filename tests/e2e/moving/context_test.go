package moving

import (
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// twoContexts gives a test a stack whose kubeconfig has the contexts "first" and "second". use switches between them.
func twoContexts(t *testing.T) (first, second *cluster.Kube, s *stack.Stack, use func(context string)) {
	t.Helper()
	first, s = shared.New(t)
	second = twin(t, first)
	use = func(context string) { s.Contexts(context, map[string]*cluster.Kube{"first": first, "second": second}) }
	use("first")
	s.Templates("app", settings)
	return first, second, s, use
}

func TestASwitchedContextTakesNothingToTheOtherCluster(t *testing.T) {
	first, second, s, use := twoContexts(t)
	db, bare := stack.Chart("db", "chart: ./app"), stack.Declare(stack.ReleaseType, "bare", "chart: ./app")
	s.Resources(db, bare)
	s.Up("--skip-preview")

	use("second")
	refused := func(command ...string) {
		t.Helper()
		e2e.AssertLine(t, s.Fails(command...), first.URL, second.URL)
		assert.Empty(t, second.List("Secret", "owner=helm"))
	}
	s.Resources(db, bare, stack.Chart("app", "chart: ./app", stack.DependsOn("db")), stack.Chart("apart", "chart: ./app"))
	refused("preview")
	refused("up", "--skip-preview", "--continue-on-error")
	refused("up", "--skip-preview", "--target", "**Chart**::app", "--target", "**Chart**::apart")
	s.Resources(db)
	refused("preview", "--replace", "**Release::db")
	refused("up", "--skip-preview", "--replace", "**Release::db")
	refused("up", "--skip-preview", "--replace", "**:Chart::db")
	s.Resources(bare)
	assert.Contains(t, s.Fails("up", "--skip-preview", "--replace", "**Release::bare"), "the cluster at "+second.URL+" doesn't have")
	assert.Empty(t, second.List("Secret", "owner=helm"))

	// As the refusal says.
	s.Config("helmchain:context", "first")
	s.Resources(db, bare, stack.Provider("there", "context: second"), stack.Chart("app", "chart: ./app", stack.DependsOn("db"), stack.Using("there")))
	s.Up()
	s.Up("--skip-preview", "--replace", "**Release::bare")
	assert.Equal(t, firstRevision, stack.History(first, "db"))
	assert.Equal(t, firstRevision, stack.History(second, "app"), "a Chart that names its cluster goes there")
}

func TestASwitchedContextAddsNoChartBesideThoseOfAnEarlierPlugin(t *testing.T) {
	first, second, s, use := twoContexts(t)
	db := stack.Chart("db", "chart: ./app")
	s.Resources(db)
	require.NoError(t, s.UseProvider("0760071"))
	s.Up("--skip-preview")
	require.NoError(t, s.UseProvider(""))

	s.Resources(db, stack.Chart("app", "chart: ./app"))
	use("second")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview", "--target", "**Chart**::app"), first.URL, second.URL)
	use("first")
	s.Up("--skip-preview")
	assert.Empty(t, second.List("Secret", "owner=helm"))
}

func TestAnotherContextMovesAReleaseWithDataOnlyOnceThatIsAllowed(t *testing.T) {
	first, second, s, use := twoContexts(t)
	s.Templates("app", e2e.Claim("data"))
	s.Resources(stack.Chart("db", "chart: ./app"))
	s.Config("helmchain:context", "first")
	s.Up("--skip-preview")
	claim := uid(t, first, "PersistentVolumeClaim", "data")

	use("second")
	s.Must("config", "rm", "helmchain:context")
	e2e.AssertLine(t, s.Fails("up"), first.URL, second.URL)

	s.Config("helmchain:context", "second")
	assert.Contains(t, s.Fails("preview"), "PersistentVolumeClaim "+first.Namespace+"/data")
	// The first try replaces the provider, and so the second finds no change in that.
	s.Fails("up", "--skip-preview")
	refusal := s.Fails("up", "--skip-preview")
	assert.Equal(t, claim, uid(t, first, "PersistentVolumeClaim", "data"))
	assert.Empty(t, stack.History(second, "db"))

	s.Follow(refusal)
	s.Up()
	assert.Equal(t, firstRevision, stack.History(second, "db"))
	assert.Nil(t, first.Get("PersistentVolumeClaim", "data"))
}

func TestTheStacksKubernetesConfigChoosesTheCluster(t *testing.T) {
	first, second, s, _ := twoContexts(t)
	old := stack.Chart("old", "chart: ./app")
	s.Resources(old)
	s.Up("--skip-preview")

	s.Config("kubernetes:context", "second")
	e2e.AssertLine(t, s.Fails("up"), first.URL, second.URL, "from the stack's kubernetes: config")
	s.Config("helmchain:context", "first")
	s.Up("--skip-preview")
	s.Destroy("--skip-preview")

	s.Must("config", "rm", "helmchain:context")
	assert.Contains(t, s.Up(), "cluster: context second, from the stack's kubernetes: config")
	assert.Equal(t, firstRevision, stack.History(second, "old"))
	s.Destroy("--skip-preview")

	s.Must("config", "rm", "kubernetes:context")
	s.SecretConfig("kubernetes:kubeconfig", kubeconfig(second))
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(second, "old"))
	assert.Empty(t, stack.History(first, "old"))
	assert.NotContains(t, s.Saved().Text, second.URL)
}

func TestAKubeconfigMayBeAnObject(t *testing.T) {
	k, s := shared.New(t)
	s.Kubeconfig("")
	s.Templates("app", settings)
	object, err := yaml.YAMLToJSON([]byte(kubeconfig(k)))
	require.NoError(t, err)
	// Like a managed cluster's output, that of another stack has no type that the program is held to.
	s.Must("stack", "init", "cloud")
	s.Program("outputs: {kubeconfig: " + string(object) + "}")
	s.Up("--skip-preview")
	s.Must("stack", "select", "dev")
	const property = `kubeconfig: '${cloud.outputs["kubeconfig"]}'`
	s.Resources(stack.Declare("pulumi:pulumi:StackReference", "cloud", "name: organization/test/cloud"),
		stack.Provider("cluster", property), stack.Chart("provided", "chart: ./app", stack.Using("cluster")), stack.Chart("own", "chart: ./app, "+property))
	s.Up()
	assert.Len(t, k.List("Secret", "owner=helm,status=deployed"), 2)
	saved := s.Saved()
	provider := saved.Find(stack.ProviderType, "cluster")
	assert.NotContains(t, fmt.Sprint(provider.Inputs, provider.Outputs, saved.Find(stack.ReleaseType, "own").Inputs), "certificate-authority-data")
	s.Unchanged()
	s.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestInAPodTheDefaultNamespaceIsThePods(t *testing.T) {
	k, s := shared.New(t)
	unshare := []string{tools.Optional(t, "unshare"), "--map-root-user", "--mount"}
	if output, err := exec.Command(unshare[0], append(unshare[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("this machine gives a test no mounts of its own: %s", output)
	}
	account, _ := k.Account("admin", false)
	config, err := clientcmd.Load([]byte(account))
	require.NoError(t, err)
	s.Write("pod/token", config.AuthInfos["test"].Token)
	s.Write("pod/ca.crt", string(k.Config.CAData))
	files := filepath.Dir(s.Write("pod/namespace", k.Namespace))
	server, err := url.Parse(k.URL)
	require.NoError(t, err)
	s.Kubeconfig("")
	s.Env("KUBERNETES_SERVICE_HOST", server.Hostname())
	s.Env("KUBERNETES_SERVICE_PORT", server.Port())
	s.Templates("app", settings)
	s.Resources(stack.Chart("app", "chart: ./app"))

	const mounted = "/var/run/secrets/kubernetes.io/serviceaccount"
	script := []string{"mount -t tmpfs none /var/run", "mkdir -p " + mounted, fmt.Sprintf("cp %s/* %s", files, mounted), "pulumi up --yes"}
	output := s.StartProgram(unshare[0], append(unshare[1:], "sh", "-c", strings.Join(script, " && "))...).Succeeds()
	assert.Contains(t, output, "cluster: the one that this pod runs in")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
}
