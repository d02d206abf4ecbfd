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
