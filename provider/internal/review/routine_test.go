package review_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func TestWhatIsRoutineOnAFirstInstallAndNeverOnAnUpgrade(t *testing.T) {
	t.Parallel()
	account := of("ServiceAccount", "secrets: []")
	role := func(rule string) string { return of("Role", "rules: [{"+rule+"}]") }
	readsSecrets := role(`apiGroups: [""], resources: [secrets], verbs: [get]`)
	binding := func(role, subject string) string {
		return of("RoleBinding", "roleRef: {"+role+"}, subjects: [{"+subject+"}]")
	}
	const ownRole, ownAccount = "kind: Role, name: x", "kind: ServiceAccount, name: x"
	aggregated := func(rule string) string {
		return of("ClusterRole", `metadata: {name: x, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}, rules: [{`+rule+"}]")
	}
	route := func(host string) string {
		return of("Ingress", "spec: {rules: [{"+host+" http: {paths: [{path: /}]}}]}")
	}
	for manifest, isRoutine := range map[string]bool{
		account + readsSecrets + binding(ownRole, ownAccount):                                             true,
		readsSecrets + binding(ownRole, ownAccount):                                                       false,
		account + readsSecrets + binding(ownRole, "kind: Group, name: x"):                                 false,
		account + role("apiGroups: ['*'], resources: ['*'], verbs: [get]") + binding(ownRole, ownAccount): false,
		account + binding("kind: ClusterRole, name: 'system:auth-delegator'", ownAccount):                 true,
		account + binding("kind: ClusterRole, name: cluster-admin", ownAccount):                           false,
		role("apiGroups: [example.com], resources: ['*'], verbs: ['*']"):                                  true,
		role("apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [escalate]"):      false,
		role(`apiGroups: [""], resources: [groups], verbs: [impersonate]`):                                false,
		aggregated("apiGroups: [example.com], resources: ['*'], verbs: [get]"):                            true,
		aggregated(`apiGroups: [""], resources: [secrets], verbs: [get]`):                                 false,
		pod("", "securityContext: {runAsUser: 0, capabilities: {add: [NET_BIND_SERVICE]}}"):               true,
		pod("", "securityContext: {capabilities: {add: [NET_ADMIN]}}"):                                    false,
		pod("", "securityContext: {privileged: true}"):                                                    false,
		pod("volumes: [{name: v, hostPath: {path: /}}]", ""):                                              false,
		route("host: shop.example,"):                                                                      true,
		route(""):                                                                                         false,
		of("NetworkPolicy", "spec: {ingress: [{}]}"):                                                      true,
		of("Service", "spec: {type: LoadBalancer, ports: [{port: 80}]}"):                                  false,
	} {
		isFolded := func(release *review.Release) bool {
			require.NotEmpty(t, release.Risks, manifest)
			return !slices.ContainsFunc(release.Risks, func(risk review.Risk) bool { return !risk.Routine })
		}
		assert.Equal(t, isRoutine, isFolded(install(t, manifest)), manifest)
		assert.False(t, isFolded(upgrade(t, review.Review{}, "", manifest, "")), manifest)
	}
}

func TestANewImageAndItsRestartAreRoutine(t *testing.T) {
	t.Parallel()
	routine := map[review.RiskKind]bool{}
	for _, risk := range upgrade(t, review.Review{}, database("db:1"), database("db:2"), "").Risks {
		routine[risk.Kind] = risk.Routine
	}
	assert.Equal(t, map[review.RiskKind]bool{review.MajorVersion: false, review.Image: true, review.Restart: true}, routine)
}

func TestOnAnUpgradeOnlyANewRoleOfLesserRightsIsRoutine(t *testing.T) {
	t.Parallel()
	role := func(rule string) string { return of("Role", "rules: [{"+rule+"}]") }
	editor := role("apiGroups: [example.com], resources: [widgets], verbs: [get, create]")
	bound := of("ServiceAccount", "secrets: []") + of("RoleBinding", "roleRef: {kind: Role, name: x}, subjects: [{kind: ServiceAccount, name: x}]")
	for name, c := range map[string]struct {
		before, after string
		isRoutine     bool
	}{
		"a new role":     {after: editor, isRoutine: true},
		"a powerful one": {after: role("apiGroups: [batch], resources: [jobs], verbs: [create]")},
		"a bound one":    {after: editor + bound},
		"one that grows": {before: role("apiGroups: [example.com], resources: [widgets], verbs: [get]"), after: editor},
	} {
		risks := upgrade(t, review.Review{}, c.before, c.after, "").Risks
		require.Len(t, risks, 1, name)
		assert.Equal(t, c.isRoutine, risks[0].Routine, name)
	}
}

func TestRolesThatGainTheSameAreOneRisk(t *testing.T) {
	t.Parallel()
	roles := func(labels string) string {
		return of("ClusterRole", "metadata: {name: a, labels: {"+labels+"}}") + of("ClusterRole", "metadata: {name: b, labels: {"+labels+"}}")
	}
	risks := upgrade(t, review.Review{}, roles(""), roles(`rbac.authorization.k8s.io/aggregate-to-view: "true"`), "").Risks
	require.Len(t, risks, 1)
	assert.Len(t, risks[0].Objects, 2)
	assert.False(t, risks[0].Routine)
}
