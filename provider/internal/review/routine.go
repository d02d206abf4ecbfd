package review

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// isFirstSight reports an object that is judged by what it is, since there is nothing to compare it with. An upgrade
// is held to more: someone has approved the release without what it gains.
func (r riskFinder) isFirstSight(e *entry) bool {
	return e.before == nil && r.Change.Request.Operation == plan.Install
}

// modestRoles are those of Kubernetes' own that neither read Secrets nor write anything.
var modestRoles = []string{"view", "system:auth-delegator", "extension-apiserver-authentication-reader"}

// isRoutineGrant reports a role of limited rights, and a binding that gives one to the chart's own accounts.
func (r riskFinder) isRoutineGrant(e *entry, own map[object.Key]object.Object) bool {
	declared := e.step.Declared
	switch {
	case !r.isFirstSight(e):
		// Operators add such roles with each new kind. To bind one is a risk of its own.
		isNewRole := isRole(declared.Key()) && e.before == nil && !e.lacksOldSide()
		return isNewRole && isLesser(declared)
	case isRole(declared.Key()):
		return isLimited(declared) && !widensBuiltInRole(declared)
	}
	isForeign := func(subject map[string]any) bool {
		account := object.Key{
			GroupKind: object.ServiceAccount, Name: object.Field[string](subject, "name"),
			Namespace: cmp.Or(object.Field[string](subject, "namespace"), declared.GetNamespace()),
		}
		return subject["kind"] != object.ServiceAccount.Kind || own[account].Unstructured == nil
	}
	if slices.ContainsFunc(object.Items(declared.Object, "subjects"), isForeign) {
		return false
	}
	key := access.RoleOf(declared)
	if role, isOwn := own[key]; isOwn {
		return isLimited(role)
	}
	return slices.Contains(modestRoles, key.Name)
}

// isLimited reports a role that neither covers everything nor lets its holder take any right.
func isLimited(role object.Object) bool {
	rules, wellFormed := access.Rules(role.Object)
	return wellFormed && !slices.ContainsFunc(beyond(rules, nil), isBoundless)
}

// isLesser reports a role with no right by which its holder can come by others.
func isLesser(role object.Object) bool {
	rules, wellFormed := access.Rules(role.Object)
	return wellFormed && !slices.ContainsFunc(beyond(rules, nil), isPowerful)
}

// isBoundless takes a rule of one verb and one resource.
func isBoundless(rule rbacv1.PolicyRule) bool {
	if len(rule.Resources) == 0 || len(rule.ResourceNames) > 0 {
		return false
	}
	group := rule.APIGroups[0]
	resource := rule.Resources[0]
	mayDo := func(verbs ...string) bool { return rule.Verbs[0] == "*" || slices.Contains(verbs, rule.Verbs[0]) }
	switch group {
	case "*", "":
		return resource == "*" || slices.Contains([]string{"users", "groups"}, resource) && mayDo("impersonate")
	case rbacv1.GroupName:
		return slices.Contains([]string{"*", "clusterroles"}, resource) && mayDo("escalate", "bind")
	}
	return false
}

// widensBuiltInRole reports a role that gives all who hold view, edit or admin a powerful right over a built-in kind.
func widensBuiltInRole(role object.Object) bool {
	rules, _ := access.Rules(role.Object)
	return joinsBuiltInRole(role) && slices.ContainsFunc(beyond(rules, nil), func(rule rbacv1.PolicyRule) bool {
		return isPowerful(rule) && object.BuiltIn(strings.Join(rule.APIGroups, ""))
	})
}

func joinsBuiltInRole(role object.Object) bool {
	for name, value := range role.GetLabels() {
		if strings.HasPrefix(name, aggregateTo) && value == "true" {
			return true
		}
	}
	return false
}

// baselineCapabilities are those that the Pod Security Standards' baseline level lets a container add.
var baselineCapabilities = []string{
	"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
}

// isRoutinePrivilege reports a new pod that keeps to the baseline level, and so has no way to its node.
func (r riskFinder) isRoutinePrivilege(e *entry) bool {
	pod := object.PodSpec(e.step.Kind(), e.after)
	for power := range powers(pod) {
		isDefault := power.what == "runAsUser=0" || power.what == "allowPrivilegeEscalation=true"
		isBaseline := power.what == "capability" && slices.Contains(baselineCapabilities, power.which)
		if !isDefault && !isBaseline {
			return false
		}
	}
	return pod != nil && r.isFirstSight(e)
}

// isRoutineExposure reports a new object that opens no address of its own: a route for hosts that it names, or a
// NetworkPolicy, which lets in no more than having none does.
func (r riskFinder) isRoutineExposure(e *entry) bool {
	kind := e.step.Kind()
	for opening := range openings(kind, e.after) {
		isRoute := opening.what == "the URL" || opening.what == "the host"
		isNamedRoute := isRoute && !strings.HasPrefix(opening.which, "*")
		if !isNamedRoute && kind != networkPolicy {
			return false
		}
	}
	return r.isFirstSight(e)
}
