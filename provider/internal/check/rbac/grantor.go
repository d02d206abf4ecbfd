package rbac

import (
	"cmp"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// grantor names what may give the credentials a right before it is needed, or is empty.
func (c *checker) grantor(right ask.Right) string {
	if unknown := c.view.UnknownObjects(); len(unknown) > 0 {
		return log.Some(unknown, 2)
	}
	isRBAC := func(key object.Key) bool { return key.Group == object.Role.Group }
	written := plan.Objects(plan.With(c.Change.Steps(), plan.Create, plan.Recreate))
	brought := c.view.Brought(isRBAC)
	for _, o := range slices.Concat(brought, written) {
		if access.IsBinding(o.Key()) && (o.GetNamespace() == "" || o.GetNamespace() == right.Namespace) && c.isForCaller(o) {
			return o.Key().String()
		}
	}
	for _, role := range brought {
		// It may be bound already, or be gathered into a role that is.
		reaches := role.Kind() == object.ClusterRole || role.Kind() == object.Role && role.GetNamespace() == right.Namespace
		if reaches && (allows(role, right) || right.Verb == "escalate" || right.Verb == "bind") {
			return role.Key().String()
		}
	}
	// Some platforms make the creator of a namespace its administrator.
	namespace := object.Key{GroupKind: object.Namespace, Name: right.Namespace}
	if slices.Contains(object.Keys(written), namespace) || c.view.Brings(namespace) {
		if live, err := c.Model.Cluster.Head(c.ctx, namespace, "v1"); live == nil && err == nil {
			return "the creation of namespace " + namespace.Name
		}
	}
	return ""
}

func allows(role object.Object, right ask.Right) bool {
	covered, _ := validation.Covers(rulesOf(role), []rbacv1.PolicyRule{
		{Verbs: []string{right.Verb}, APIGroups: []string{right.Group}, Resources: []string{right.Resource}},
	})
	return covered
}

func (c *checker) isForCaller(binding object.Object) bool {
	user, err := c.who()
	return err != nil || binds(binding, user)
}

func binds(binding object.Object, user authenticationv1.UserInfo) bool {
	return slices.ContainsFunc(object.Items(binding.Object, "subjects"), func(subject map[string]any) bool {
		name := object.Field[string](subject, "name")
		switch subject["kind"] {
		case rbacv1.GroupKind:
			return slices.Contains(user.Groups, name)
		case rbacv1.ServiceAccountKind:
			return user.Username == serviceaccount.MakeUsername(cmp.Or(object.Field[string](subject, "namespace"), binding.GetNamespace()), name)
		}
		return user.Username == name
	})
}
