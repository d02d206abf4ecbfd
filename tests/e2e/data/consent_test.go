package data

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestNoCauseDeletesAClaimUntilThePrintedCommandHasRun(t *testing.T) {
	t.Parallel()
	// A server that says 404 is an error by itself, but some say it only in words.
	missing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("404: Not Found")) }))
	t.Cleanup(missing.Close)
	const values = "chart: ./app, values: {fullnameOverride: db}"
	other := stack.Chart("other", "chart: ./other")
	for name, c := range map[string]struct {
		program []string
		flags   []string
		// leaves says that the engine lets no preview fail.
		leaves bool
	}{
		"a misspelt value":      {program: []string{other, stack.Chart("app", "chart: ./app, values: {fullNameOverride: db}")}},
		"values that are gone":  {program: []string{other, stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::remoteAsset: '"+missing.URL+"'}]")}},
		"another name":          {program: []string{other, stack.Chart("app", values+", name: renamed")}},
		"a reinstall":           {program: []string{other, stack.Chart("app", values, "deleteBeforeReplace: true")}, flags: []string{"--replace", "**Release::app"}},
		"a Chart leaves":        {program: []string{other}, leaves: true},
		"the last Chart leaves": {leaves: true},
	} {
		t.Run(name, func(t *testing.T) {
			k, s := shared.New(t)
			user := s.SignIn(k)
			s.WantReport()
			s.Templates("app", e2e.Claim("{{ .Values.fullnameOverride | default .Release.Name }}-data"), hookJob("backup", "pre-delete,pre-upgrade", ""))
			s.Templates("other")
			s.Resources(other, stack.Chart("app", values))
			s.Must(up...)
			survive, lost, written := pin(t, k, claim+"/db-data"), k.Get(claim, "db-data").GetUID(), writes(k, user, "other")

			if s.Program(""); len(c.program) > 0 {
				s.Resources(c.program...)
			}
			preview, err := s.Run(append([]string{"preview"}, c.flags...)...)
			assert.Equal(t, c.leaves, err == nil, preview)
			e2e.AssertLine(t, preview, "error:", "would delete data")
			assert.Regexp(t, `(?s)### Errors.*`+named(k, claim, "db-data")+`.*pulumi config set`, s.Summary())

			refusal := s.Fails(slices.Concat(up, c.flags)...)
			assert.Equal(t, fmt.Sprintf(`pulumi config set helmchain:allowDataLoss '["%s"]'`, permission(k, claim, "db-data")), stack.Remedy(refusal))
			assert.Equal(t, stack.Remedy(preview), stack.Remedy(refusal))
			assert.Equal(t, written, writes(k, user, "other"))
			survive()

			s.Follow(refusal)
			allowed := s.Up(c.flags...)
			assert.Equal(t, []string{named(k, claim, "db-data")}, losses(allowed))
			assert.NotContains(t, s.Summary(), "### Errors")
			assert.NotEqual(t, string(lost), cluster.Field(k.Get(claim, "db-data"), ".metadata.uid"))
		})
	}
}

func TestAPermissionThatIsLeftBehindCoversNothingElse(t *testing.T) {
	k, s := start(t)
	s.Templates("app", "{{ range .Values.claims }}\n---\n"+e2e.Claim("{{ . }}")+"{{ end }}")
	program := func(claims string) { s.Resources(stack.Chart("app", "chart: ./app, values: {claims: ["+claims+"]}")) }
	program("old, old-2, cache-1, cache-2")
	s.Must(up...)
	s.AllowDataLoss(permission(k, claim, "old"), "*/*/cache-*", "elsewhere/*/*", "*/*")
	program("old-2")
	s.Must(up...)
	survive := pin(t, k, claim+"/old-2")
	assert.Len(t, k.List(claim, ""), 1)

	program("")
	assert.Equal(t, fmt.Sprintf(`pulumi config set --stack dev helmchain:allowDataLoss '["*/*","*/*/cache-*","elsewhere/*/*","%s","%[1]s-2"]'`, permission(k, claim, "old")),
		stack.Remedy(s.Fails("up", "--stack", "dev")))
	s.AllowDataLoss("old-2")
	assert.Contains(t, s.Fails(up...), "NAMESPACE/Kind/NAME")

	// The last update has stored the permission, and it is withdrawn as the last Chart leaves.
	program("old-2")
	s.AllowDataLoss("*/*/*")
	s.Must(up...)
	s.Must("config", "rm", "helmchain:allowDataLoss")
	s.Program("")
	s.Fails(up...)
	survive()
}

func TestOneCommandAllowsAllThatSeveralChartsTakeWithThem(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"))
	stays := stack.Chart("stays", "chart: ./app")
	s.Resources(stays, stack.Provider("explicit", ""), stack.Chart("one", "chart: ./app"), stack.Chart("two", "chart: ./app", stack.Using("explicit")))
	s.Must(up...)

	s.Resources(stays)
	s.Follow(s.Preview())
	s.Must(up...)
	assert.Len(t, k.List(claim, ""), 1)
}

func TestADestroyNeedsNoPermissionUnlessDataIsProtected(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"))
	program := func() {
		s.Resources(stack.Provider("explicit", ""), stack.Chart("one", "chart: ./app"), stack.Chart("two", "chart: ./app", stack.Using("explicit")))
	}
	program()
	s.Must(up...)
	survive := pin(t, k, claim+"/one-data", claim+"/two-data")
	assert.NotContains(t, s.Destroy("--preview-only"), "error")

	s.Config("helmchain:protectData", "true")
	s.AllowDataLoss("*/*/*")
	e2e.AssertLine(t, s.Destroy("--preview-only"), "error:", "will be refused")
	refusal := s.Fails(destroy...)
	assert.Contains(t, refusal, "protectData is set")
	survive()

	s.Must("config", "rm", "helmchain:protectData")
	s.Must("config", "rm", "helmchain:allowDataLoss")
	s.Must("--non-interactive", "down", "--yes", "--skip-preview")
	assert.Empty(t, k.List(claim, ""))

	s.Config("helmchain:protectData", "true")
	s.Must(up...)
	s.Must("config", "rm", "helmchain:protectData")
	refusal = s.Fails(destroy...)
	assert.NotNil(t, k.Get(claim, "one-data"), "what is stored protects a stack whose config is not at hand")
	s.Follow(refusal)
	s.Must(destroy...)
	assert.Empty(t, k.List(claim, ""))
}

func TestARemovalThatNeedsNoPermissionIsNoErrorInThePreview(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", e2e.Claim(own+"data"))
	stays := stack.Chart("stays", "chart: ./app")
	s.Resources(stays, stack.Chart("throwaway", "chart: ./app"), stack.Chart("retained", "chart: ./app"), stack.Chart("named", "chart: ./app"))
	s.Must(up...)
	s.Resources(stays)
	assert.NotContains(t, s.Preview("--target", "**Chart**::stays"), "error")
	require.Contains(t, s.Preview(), "error")

	// None of these makes an update.
	s.Resources(stays, stack.Chart("throwaway", "chart: ./app, protectData: false"), stack.Chart("retained", "chart: ./app", "retainOnDelete: true"),
		stack.Provider("explicit", "allowDataLoss: ['"+permission(k, claim, "named-data")+"']"), stack.Chart("named", "chart: ./app", stack.Using("explicit")))
	s.Must(up...)
	s.Resources(stays)
	output := s.Up()
	assert.NotContains(t, output, "error")
	assert.ElementsMatch(t, []string{named(k, claim, "throwaway-data"), named(k, claim, "named-data")}, losses(output))
	assert.Len(t, k.List(claim, ""), 2)

	s.Program("")
	s.Config("helmchain:protectData", "false")
	s.Must(up...)
	assert.Nil(t, k.Get(claim, "stays-data"))
}

func TestAnUnchangedUpdateStoresTheSameResources(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.Claim("data"), hookJob("migrate", "pre-install", ""))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	// The engine compares what secrets hold, and encrypts each anew.
	inputs := func() map[string]any { return s.State("--show-secrets").Find(stack.ReleaseType, "app").Inputs }
	before := inputs()
	s.Must(up...)
	assert.Equal(t, before, inputs(), "the engine writes the state again for each that differs")
}
