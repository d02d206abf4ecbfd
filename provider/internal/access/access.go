// Package access works out from a chart's RBAC objects what its pods may do. It is pure.
package access

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const group = "rbac.authorization.k8s.io"

// Rights are those that a chart grants.
type Rights struct {
	objects  map[object.Key]object.Object
	bindings []object.Object
}

// Of reads the accounts, roles and bindings among objects.
func Of(objects []object.Object) Rights {
	return Rights{objects: object.Index(objects), bindings: slices.Concat(
		object.OfKind(objects, schema.GroupKind{Group: group, Kind: "RoleBinding"}),
		object.OfKind(objects, schema.GroupKind{Group: group, Kind: "ClusterRoleBinding"}))}
}

// MayChange reports whether the pod of a Job or a Pod may write or delete an object, whose API is called resource.
// It errs towards yes: an account or a role from outside the chart may have any right.
func (r Rights) MayChange(runner object.Object, target object.Key, resource string) bool {
	needs := object.PodNeeds(runner)
	i := slices.IndexFunc(needs, func(key object.Key) bool { return key.GroupKind == object.ServiceAccount })
	if i < 0 || r.objects[needs[i]].Unstructured == nil {
		return true
	}
	return slices.ContainsFunc(r.bindings, func(binding object.Object) bool {
		reaches := binding.GetNamespace() == "" || binding.GetNamespace() == target.Namespace
		return reaches && binds(binding, needs[i]) && r.allows(binding, target.Group, resource)
	})
}

func binds(binding object.Object, account object.Key) bool {
	return slices.ContainsFunc(object.Items(binding.Object, "subjects"), func(subject map[string]any) bool {
		namespace := cmp.Or(object.Field[string](subject, "namespace"), binding.GetNamespace())
		return subject["kind"] != object.ServiceAccount.Kind || subject["name"] == account.Name && namespace == account.Namespace
	})
}

func (r Rights) allows(binding object.Object, apiGroup, resource string) bool {
	reference := object.Field[map[string]any](binding.Object, "roleRef")
	key := object.Key{GroupKind: schema.GroupKind{Group: group, Kind: object.Field[string](reference, "kind")}, Name: object.Field[string](reference, "name")}
	if key.Kind == "Role" {
		key.Namespace = binding.GetNamespace()
	}
	role, known := r.objects[key]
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
		return has("apiGroups", apiGroup) && has("resources", resource) && has("verbs", "update", "patch", "delete", "deletecollection")
	})
}
