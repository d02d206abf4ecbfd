// Package access works out from a chart's RBAC objects what its pods may do. It is pure.
package access

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Rights are those that a chart grants.
type Rights struct {
	objects  map[object.Key]object.Object
	bindings []object.Object
}

// Of reads the accounts, roles and bindings among objects.
func Of(objects []object.Object) Rights {
	return Rights{objects: object.Index(objects), bindings: slices.Concat(
		object.OfKind(objects, object.RoleBinding), object.OfKind(objects, object.ClusterRoleBinding))}
}

// IsBinding reports a RoleBinding or a ClusterRoleBinding.
func IsBinding(key object.Key) bool {
	return key.GroupKind == object.RoleBinding || key.GroupKind == object.ClusterRoleBinding
}

// Rules returns those of a role, or none if they are malformed.
func Rules(role map[string]any) (_ []rbacv1.PolicyRule, ok bool) {
	var typed rbacv1.Role
	if runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"rules": role["rules"]}, &typed) != nil {
		return nil, false
	}
	return typed.Rules, true
}

// RoleOf returns the role that a binding grants.
func RoleOf(binding object.Object) object.Key {
	reference := object.Field[map[string]any](binding.Object, "roleRef")
	key := object.Key{GroupKind: object.ClusterRole, Name: object.Field[string](reference, "name")}
	if reference["kind"] == object.Role.Kind {
		key.GroupKind = object.Role
		key.Namespace = binding.GetNamespace()
	}
	return key
}

// AccountOf returns the ServiceAccount that the pods of an object name, if they name one.
func AccountOf(runner object.Object) (object.Key, bool) {
	for _, key := range object.PodNeeds(runner) {
		if key.GroupKind == object.ServiceAccount {
			return key, true
		}
	}
	return object.Key{}, false
}

// MayChange reports whether the pod of a Job or a Pod may write or delete an object, whose API is called resource.
// It errs towards yes: an account or a role from outside the chart may have any right.
func (r Rights) MayChange(runner object.Object, target object.Key, resource string) bool {
	return r.may(runner, target, resource, "update", "patch", "delete", "deletecollection")
}

// MayCreate is MayChange for making the object. It takes a pod that names no account to have no rights.
func (r Rights) MayCreate(runner object.Object, target object.Key, resource string) bool {
	account, named := AccountOf(runner)
	return named && account.Name != "default" && r.may(runner, target, resource, "create")
}

func (r Rights) may(runner object.Object, target object.Key, resource string, verbs ...string) bool {
	account, named := AccountOf(runner)
	if !named || r.objects[account].Unstructured == nil {
		return true
	}
	return slices.ContainsFunc(r.bindings, func(binding object.Object) bool {
		reaches := binding.GetNamespace() == "" || binding.GetNamespace() == target.Namespace
		return reaches && Binds(binding, account) && r.allows(binding, target.Group, resource, verbs)
	})
}

// Binds reports whether a binding gives its role to an account. It errs towards yes for a user or a group.
func Binds(binding object.Object, account object.Key) bool {
	return slices.ContainsFunc(object.Items(binding.Object, "subjects"), func(subject map[string]any) bool {
		namespace := cmp.Or(object.Field[string](subject, "namespace"), binding.GetNamespace())
		return subject["kind"] != object.ServiceAccount.Kind || subject["name"] == account.Name && namespace == account.Namespace
	})
}

func (r Rights) allows(binding object.Object, apiGroup, resource string, verbs []string) bool {
	role, known := r.objects[RoleOf(binding)]
	if !known || role.Object["aggregationRule"] != nil {
		return true
	}
	return slices.ContainsFunc(object.Items(role.Object, "rules"), func(rule map[string]any) bool {
		has := func(field string, wanted ...string) bool {
			return slices.ContainsFunc(object.Field[[]any](rule, field), func(item any) bool {
				text, _ := item.(string)
				// A subresource counts, since a CRD's stored versions are in its status.
				whole, _, _ := strings.Cut(text, "/")
				return whole == "*" || slices.Contains(wanted, whole)
			})
		}
		return has("apiGroups", apiGroup) && has("resources", resource) && has("verbs", verbs...)
	})
}
