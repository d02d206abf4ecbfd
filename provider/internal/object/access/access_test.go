package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
)

func TestAHookMayChangeWhatItsAccountIsNotKnownToBeBarredFrom(t *testing.T) {
	t.Parallel()
	const (
		account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: hook, namespace: ns}}"
		rbac    = "\n---\n{apiVersion: rbac.authorization.k8s.io/v1, "
		subject = "subjects: [{kind: ServiceAccount, name: hook, namespace: ns}], "
		binding = rbac + "kind: RoleBinding, metadata: {name: a, namespace: ns}, " + subject + "roleRef: {kind: Role, name: a}}"
	)
	role := func(rule string) string {
		return rbac + "kind: Role, metadata: {name: a, namespace: ns}, rules: [" + rule + "]}"
	}
	for name, c := range map[string]struct {
		chart, target string
		may           bool
	}{
		"an account from outside": {"", "Deployment.apps ns/web", true},
		"an account with no role": {account, "Deployment.apps ns/web", false},
		"a role from outside":     {account + binding, "Deployment.apps ns/web", true},
		"in another namespace":    {account + binding, "Deployment.apps other/web", false},
		"the right to delete":     {account + binding + role("{apiGroups: [apps], resources: [deployments], verbs: [delete]}"), "Deployment.apps ns/web", true},
		"every right":             {account + binding + role("{apiGroups: ['*'], resources: ['*'], verbs: ['*']}"), "Deployment.apps ns/web", true},
		"the right to read":       {account + binding + role("{apiGroups: [apps], resources: [deployments], verbs: [get]}"), "Deployment.apps ns/web", false},
		"rights to another kind":  {account + binding + role("{apiGroups: [''], resources: [secrets], verbs: [delete]}"), "Deployment.apps ns/web", false},
		"everywhere": {
			account + rbac + "kind: ClusterRoleBinding, metadata: {name: a}, " + subject + "roleRef: {kind: ClusterRole, name: admin}}", "Deployment.apps other/web", true,
		},
	} {
		const pod = "{apiVersion: v1, kind: Pod, metadata: {name: hook, namespace: ns}, spec: {serviceAccountName: hook}}\n---\n"
		objects, err := object.Parse(object.Split("test", pod+c.chart))
		require.NoError(t, err)
		assert.Equal(t, c.may, access.Of(objects).MayChange(objects[0], object.ParseID(c.target), "deployments"), name)
	}
}
