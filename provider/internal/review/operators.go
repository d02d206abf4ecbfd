package review

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// RemovesWorkload reports an uninstall that may take a controller away.
func RemovesWorkload(uninstall plan.Change) bool {
	return HasWorkload(object.Keys(plan.Objects(plan.With(uninstall.Removals(), plan.Delete))))
}

// HasWorkload reports whether some objects have pods that keep running.
func HasWorkload(keys []object.Key) bool { return slices.ContainsFunc(keys, isWorkload) }

// StatusWriterOf names the CRDs whose instances' status some roles may write. That is how an operator is known whose CRDs
// come in another chart.
func StatusWriterOf(objects []object.Object) (crds []string) {
	for _, role := range objects {
		if !isRole(role.Key()) || joinsBuiltInRole(role) {
			continue
		}
		rules, _ := access.Rules(role.Object)
		for _, rule := range beyond(rules, nil) {
			group := strings.Join(rule.APIGroups, "")
			resource, isStatus := strings.CutSuffix(strings.Join(rule.Resources, ""), "/status")
			isCustom := !object.BuiltIn(group) && group != "*" && resource != "*"
			if isStatus && isCustom && slices.Contains([]string{"update", "patch", "*"}, rule.Verbs[0]) {
				crds = append(crds, resource+"."+group)
			}
		}
	}
	slices.Sort(crds)
	return slices.Compact(crds)
}

func (r Removal) orphanedInstances(going map[object.Key]bool) (risks []Risk, notChecked []string) {
	var live []plan.Content
	var keys []object.Key
	var unknown []string
	var why error
	for _, kind := range r.Operated {
		live = append(live, kind.Instances...)
		if kind.Unknown == nil {
			continue
		}
		unknown = append(unknown, kind.CRD)
		why = kind.Unknown
		for key := range r.Others.Staying {
			if key.GroupKind == kind.Kind {
				keys = append(keys, key)
			}
		}
	}
	if why != nil {
		notChecked = append(notChecked, fmt.Sprintf("whether instances of %s remain outside the stack's Charts: %v", log.Some(unknown, 3), why))
	}
	keys = append(keys, r.remaining(live, going)...)
	if len(keys) == 0 {
		return nil, notChecked
	}
	slices.SortFunc(keys, object.Compare)
	message := fmt.Sprintf("uninstalling release %s takes away the operator of %s. Nothing looks after what remains, and a finalizer will block its deletion: "+
		"delete those objects first, or keep the Chart", r.Change.Request.Release, log.Some(keys, 5))
	// The engine doesn't tell a provider which resources of another have left the program.
	mayLeave := func(instance plan.Content) bool {
		return managed.WrittenByPulumi(instance.Object) && slices.Contains(keys, instance.Key)
	}
	if slices.ContainsFunc(live, mayLeave) {
		message += ". Those of pulumi-kubernetes remain unless this update deletes them, which can't be seen from here"
	}
	return []Risk{r.Masks.risk(OrphanedInstances, message, keys)}, notChecked
}

// remaining leaves out the instances that the run deletes, and those for which their owner stands.
func (r Removal) remaining(instances []plan.Content, going map[object.Key]bool) (keys []object.Key) {
	isInstance := map[types.UID]bool{}
	for _, instance := range instances {
		isInstance[instance.Object.GetUID()] = true
	}
	goes := func(key object.Key) bool { return going[key] || r.Others.Going[key] }
	for _, instance := range instances {
		followsOwner := slices.ContainsFunc(instance.Object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			key := object.Key{GroupKind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), Name: owner.Name}
			beside := key
			beside.Namespace = instance.Namespace
			return isInstance[owner.UID] || goes(key) || goes(beside)
		})
		// Nothing on an object of pulumi-kubernetes names its stack, and this one is the likeliest.
		isDestroyed := r.Others.Destroys && managed.WrittenByPulumi(instance.Object)
		isLeaving := goes(instance.Key) || isDestroyed || instance.Object.GetDeletionTimestamp() != nil
		if !isLeaving && !followsOwner {
			keys = append(keys, instance.Key)
		}
	}
	return keys
}
