package data

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestARollbackDeletesOnlyWhatTheFailedUpgradeMade(t *testing.T) {
	k, s := start(t)
	widgets := e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec)
	s.Chart("app", map[string]string{"crds/widgets.yaml": widgets})
	s.Resources(stack.Chart("app", "chart: ./app, atomic: true, takeOwnership: true"))
	s.Must(up...)
	k.Apply(e2e.Documents(e2e.Claim("adopted"), e2e.ConfigMap("adopted", "{}")))
	survive := pin(t, k, claim+"/adopted", "ConfigMap/adopted", crd+"/widgets."+e2e.Group(k))

	s.Templates("app", widgets, e2e.Claim("adopted"), e2e.ConfigMap("adopted", "{}"), e2e.Claim("made"), hookJob("check", "post-upgrade", "fail"))
	// The second attempt finds them marked as the release's own.
	for range 2 {
		assert.Contains(t, s.Fails(up...), "rolled back")
		survive()
		assert.Nil(t, k.Get(claim, "made"))
	}
}

func TestAnAtomicUpgradeThatFailsKeepsTheDataThatItWasToDrop(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim("data"))
	s.Resources(stack.Chart("app", "chart: ./app, atomic: true"))
	s.Must(up...)
	survive := pin(t, k, claim+"/data")
	s.Templates("app", hookJob("check", "post-upgrade", "fail"))
	s.AllowDataLoss(permission(k, claim, "data"))
	assert.Contains(t, s.Fails(up...), "rolled back")
	survive()

	k.Release(k.Namespace, "check")
	s.Must(up...)
	assert.Nil(t, k.Get(claim, "data"))
}

func TestASecondInstallKeepsWhatTheHooksOfTheFirstMade(t *testing.T) {
	k, s := start(t)
	s.Templates("app", hooked(e2e.Claim(own+"data"), "pre-install"), hooked(secret(own+"login", "{password: '{{ randAlphaNum 12 }}'}"), "pre-install"),
		e2e.Mounting(e2e.Deployment(own+"web", "{{ .Values.script }}"), own+"data"), hookJob(own+"seed", "post-install", ""))
	_, err := s.StartHelm(3, "install", "helms", "./app", "--set", "script=held", "--wait", "--timeout", "2s").Wait()
	require.Error(t, err)
	s.Resources(stack.Chart("ours", "chart: ./app, timeout: 2, values: {script: held}"))
	s.Fails(up...)
	survive := pin(t, k, claim+"/ours-data", "Secret/ours-login", claim+"/helms-data", "Secret/helms-login")
	passwords := func() []string {
		return []string{cluster.Field(k.Get("Secret", "ours-login"), ".data.password"), cluster.Field(k.Get("Secret", "helms-login"), ".data.password")}
	}
	before := passwords()

	s.Resources(stack.Chart("ours", "chart: ./app, timeout: 60, values: {script: 0s}"),
		stack.Chart("helms", "chart: ./app, timeout: 60, values: {script: 0s}, takeOwnership: true"))
	assert.Empty(t, losses(s.Up()))
	survive()
	assert.Equal(t, before, passwords())
	assert.Equal(t, []int{1, 1}, []int{created(k, "ours-seed"), created(k, "helms-seed")})
}

func TestHooksSpareWhatWasThereBeforeThem(t *testing.T) {
	k, s := start(t)
	lived := k.In(k.Namespace + "-lived")
	k.Apply(namespace(lived.Namespace))
	lived.Apply(e2e.ConfigMap("theirs", "{}"))
	s.Templates("keeps", hooked(secret("key", "{key: '{{ randAlphaNum 12 }}'}"), "pre-install", "helm.sh/hook-delete-policy: hook-failed", "helm.sh/resource-policy: keep"))
	s.Templates("space", hooked(namespace(lived.Namespace), "pre-install", `helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`))
	s.Templates("pulls", hooked(secret("pull", "{token: shared}"), "pre-install"))
	keeps, first := stack.Chart("keeps", "chart: ./keeps"), stack.Chart("first", "chart: ./pulls")
	s.Resources(keeps, first)
	s.Must(up...)
	survive, survivesToo := pin(t, k, "Secret/key", "Secret/pull", "Namespace/"+lived.Namespace), pin(t, lived, "ConfigMap/theirs")
	version := k.Get("Secret", "key").GetResourceVersion()

	s.Resources(keeps, first, stack.Chart("second", "chart: ./pulls"), stack.Chart("space", "chart: ./space, takeOwnership: true"))
	s.Must(up...)
	s.Resources(first)
	s.Must(up...)
	s.Resources(keeps, first)
	s.Must(up...)
	survive()
	survivesToo()
	assert.Equal(t, version, k.Get("Secret", "key").GetResourceVersion())
}

func TestAnObjectThatBecomesAHookExistsAfterwards(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("script", "{as: object}"), e2e.Claim("data"), e2e.ConfigMap("dropped", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	survive := pin(t, k, claim+"/data")

	s.Templates("app", hooked(e2e.ConfigMap("script", "{as: hook}"), "pre-upgrade"), hooked(e2e.Claim("data"), "pre-upgrade"))
	assert.Empty(t, losses(s.Up()))
	assert.Equal(t, "hook", cluster.Field(k.Get("ConfigMap", "script"), ".data.as"))
	assert.Nil(t, k.Get("ConfigMap", "dropped"))
	survive()
}

func TestAnAtomicRetryKeepsWhatTheFirstTryMade(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim("data"), hooked(secret("login", "{password: '{{ randAlphaNum 12 }}'}"), "pre-install"),
		e2e.ConfigMap("settings", "{}"), hookJob("check", "post-install", "fail"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Fails(up...)
	survive := pin(t, k, claim+"/data", "Secret/login")

	s.Resources(stack.Chart("app", "chart: ./app, atomic: true"))
	assert.Contains(t, s.Fails(up...), "so it was uninstalled")
	survive()
	assert.Nil(t, k.Get("ConfigMap", "settings"))
}
