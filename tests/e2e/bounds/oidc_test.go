package bounds

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/issuer"
)

// login returns a kubeconfig whose ID token has expired.
func login(t *testing.T, k *cluster.Kube, user string, lifetime time.Duration) (*issuer.Session, string) {
	t.Helper()
	probe := rest.AnonymousClientConfig(k.Config)
	probe.BearerToken = logins.IDToken("probe", time.Hour)
	k.Eventually("the cluster to trust the issuer", func() bool {
		_, err := kubernetes.NewForConfigOrDie(probe).CoreV1().Namespaces().Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	session, config := logins.Login(user, lifetime)
	encoded, err := json.Marshal(config)
	require.NoError(t, err)
	text := strings.Replace(k.KubeconfigWithToken("none"), "token: none", fmt.Sprintf("auth-provider: {name: oidc, config: %s}", encoded), 1)
	return session, stack.InNamespace(text, k.Namespace)
}

var tokens = regexp.MustCompile(`refresh-[A-Z0-9]{26}|eyJ[\w.-]+`)

func withoutTokens(t *testing.T, kubeconfig string) *clientcmdapi.Config {
	t.Helper()
	config, err := clientcmd.Load([]byte(tokens.ReplaceAllString(kubeconfig, "token")))
	require.NoError(t, err)
	return config
}

func TestOIDCTokensAreRefreshedIntoTheKubeconfigFile(t *testing.T) {
	k, s := shared.New(t)
	// Each token is stale on arrival, so two processes refresh again and again.
	session, kubeconfig := login(t, k, "in-file", 9*time.Second)
	path := s.Write("config", kubeconfig)
	s.Env("KUBECONFIG", path)
	s.Templates("app", settings)
	s.Resources(stack.Provider("second", "qps: 400, deleteUnreachable: true"),
		stack.Chart("one", "chart: ./app"), stack.Chart("two", "chart: ./app", stack.Using("second")))
	output := s.Up()
	assert.NotContains(t, output, "warning")
	assert.NotEmpty(t, k.Requests("in-file"))

	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	current, refreshes := session.State()
	require.NotEmpty(t, current, "no token was spent twice")
	assert.Greater(t, refreshes, 2)
	assert.Contains(t, string(saved), current)
	assert.Equal(t, withoutTokens(t, kubeconfig), withoutTokens(t, string(saved)))
	assert.Equal(t, "one\ntwo\n", s.Helm(3, "list", "--short", "--max", "2"), "Helm goes on with the session")

	session.End()
	failure := s.Fails("destroy", "--skip-preview", "--target", "**::two", "--target-dependents")
	assert.Contains(t, failure, "the issuer refused its refresh-token (invalid_grant): log in again")
	assert.NotNil(t, s.Saved().Find(stack.ReleaseType, "two"))
	assert.NotRegexp(t, tokens, output+failure)
}

func TestOIDCKubeconfigsGivenAsContentsOutliveTheirRefreshTokens(t *testing.T) {
	k, s := shared.New(t)
	s.Kubeconfig("")
	s.Templates("app", settings)
	var charts []string
	for user, lifetime := range map[string]time.Duration{"ann": time.Hour, "bob": 9 * time.Second} {
		_, kubeconfig := login(t, k, user, lifetime)
		s.Write(user, kubeconfig)
		charts = append(charts, stack.Chart(user, "chart: ./app, kubeconfig: {fn::secret: {fn::readFile: ./"+user+"}}"))
	}
	s.Resources(charts...)
	output := s.Up()
	assert.Contains(t, output, "the OIDC issuer replaced the kubeconfig's refresh token")
	assert.NotRegexp(t, tokens, output)
	assert.NotContains(t, s.Saved().Text, "refresh-")
	for _, user := range []string{"ann", "bob"} {
		assert.Equal(t, firstRevision, stack.History(k, user))
		for _, r := range k.Requests(user) {
			assert.False(t, r.IsWrite() && r.Object.Resource == "configmaps" && r.Object.Name != user, "each chart goes as its own user")
		}
		assert.NotEmpty(t, k.Requests(user))
	}
	s.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", "owner=helm"))
}
