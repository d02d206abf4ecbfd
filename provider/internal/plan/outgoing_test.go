package plan

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestWhatOldPodsUseWaitsForTheRollout(t *testing.T) {
	type list = []object.Object
	web := func(pod string) object.Object {
		return with(stub("Deployment.apps ns/web"), "spec: {template: {spec: {"+pod+"}}}")
	}
	const mounts = "volumes: [{name: a, configMap: {name: config, optional: true}}]"
	role := stub("Role.rbac.authorization.k8s.io ns/role")
	binding := func(account string) object.Object {
		return with(stub("RoleBinding.rbac.authorization.k8s.io ns/binding"),
			"roleRef: {kind: Role, name: role}, subjects: [{kind: ServiceAccount, name: "+account+"}]")
	}
	runsAs := web("serviceAccountName: account")
	for name, c := range map[string]struct {
		was, is     object.Object
		dropped     list
		first, then string
	}{
		"configuration":                {web(mounts), web(""), list{config, secret}, "delete secret", "delete config"},
		"that the new pods name too":   {web(mounts), web(mounts), list{config}, "delete config", ""},
		"a pull Secret":                {web("imagePullSecrets: [{name: secret}]"), web(""), list{secret}, "", "delete secret"},
		"an account and its rights":    {runsAs, web(""), list{account, binding("account"), role}, "", "delete account, delete binding, delete role"},
		"an account's pull Secret":     {runsAs, web(""), list{with(account, "imagePullSecrets: [{name: secret}]"), secret}, "", "delete account, delete secret"},
		"the rights of one that stays": {runsAs, runsAs, list{binding("account"), role}, "", "delete binding, delete role"},
		"the default account's rights": {web(""), web(""), list{binding("default")}, "", "delete binding"},
		"another account's rights":     {runsAs, web(""), list{binding("other"), role}, "delete binding, delete role", ""},
		"a claim":                      {web("volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]"), web(""), list{claim}, "delete data!", ""},
		"a workload that goes":         {web(mounts), secret, list{config}, "delete web, delete config", ""},
		"what a custom resource drops": {with(monitor, "spec: {login: secret}"), with(monitor, "spec: {login: other}"), list{secret}, "", "delete secret"},
		"what it still names":          {with(monitor, "spec: {login: secret}"), with(monitor, "spec: {login: secret}"), list{secret}, "delete secret", ""},
	} {
		before := slices.Concat(list{c.was}, c.dropped)
		revision := deployed(before...)
		revision.GeneratedSecrets = map[object.Key]bool{}
		change := plan(Request{Operation: Upgrade, InEffect: []Revision{revision}, Target: attempt(2, c.is), Live: cluster(stamped(before)...)})
		assert.Equal(t, c.first, outline(change.Deletes), name)
		assert.Equal(t, c.then, outline(change.Outgoing.Deletes), name)
	}
}

func TestWhatOldPodsUseOutlastsAFailedRevision(t *testing.T) {
	web := func(name string) []object.Object {
		pod := "spec: {template: {spec: {volumes: [{name: a, configMap: {name: " + name + "}}]}}}"
		return []object.Object{stub("ConfigMap ns/" + name), with(stub("Deployment.apps ns/web"), pod)}
	}
	inEffect := []Revision{deployed(web("good")...), attempt(2, web("bad")...)}
	live := cluster(stamped(slices.Concat(web("good"), web("bad")))...)
	for target, want := range map[string]string{"bad": "delete good", "good": "delete bad", "third": "delete bad, delete good"} {
		change := plan(Request{Operation: Upgrade, InEffect: inEffect, Target: attempt(3, web(target)...), Live: live})
		assert.Empty(t, outline(change.Deletes), target)
		assert.Equal(t, want, outline(change.Outgoing.Deletes), target)
	}
}

func TestAWorkloadThatGoesLastKeepsItsConfiguration(t *testing.T) {
	set := statefulSet("template: {spec: {volumes: [{name: a, configMap: {name: config}}]}}")
	before := []object.Object{set, config, account}
	change := plan(Request{
		Operation: Upgrade, Policy: Policy{Atomic: true}, InEffect: []Revision{deployed(before...)}, Target: attempt(2),
		Live: owning(cluster(stamped(before)...), set, claim),
	})
	assert.Equal(t, "delete account", outline(change.Deletes))
	assert.Equal(t, "delete db!, delete config", outline(change.LastDeletes))
}

func stamped(objects []object.Object) (marked []object.Object) {
	for _, o := range objects {
		marked = append(marked, app.Stamp(o))
	}
	return marked
}
