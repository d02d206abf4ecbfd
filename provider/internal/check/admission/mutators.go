package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// MutatingKinds holds those of Kinds whose objects may change a write in ways that can't be worked out here.
var MutatingKinds = []schema.GroupKind{object.MutatingWebhook, mutatingPolicy, mutatingBinding}

// openShiftSecurity is the API of SecurityContextConstraints. A server that has it fills in each pod's securityContext by
// an admission plugin, which no object describes, and goes by who creates the pod.
const openShiftSecurity = "security.openshift.io/v1"

const constraints = "OpenShift's SecurityContextConstraints"

func (r *request) isNewPod() bool { return r.Kind() == object.Pod && r.Old == nil }

func (r *request) meetsConstraints() bool { return r.isNewPod() && r.APIs.Serves(openShiftSecurity) }

// MayBeMutated reports a write that something may change in ways that can't be worked out here.
func (v Verdict) MayBeMutated() bool { return len(v.unknownMutators) > 0 }

// allowForMutators makes a warning of a fault that an unknown mutation may cure.
//
// A mutator may fill in or raise what a pod leaves open, but hardly takes away what the pod asks for. So the cure of an
// Explicit fault is unlikely.
func (r *request) allowForMutators(f validate.Fault) validate.Fault {
	// Whatever renamed an object would part it from its release. And of the changes that are refused, validation has
	// already made warnings of those that the chart didn't make.
	if f.Path == "metadata.name" || f.Check == validate.Immutable {
		return f
	}
	var mutators []string
	for _, key := range slices.Compact(r.unknownMutators) {
		mutators = append(mutators, key.String())
	}
	if f.Check == validate.AdmissionPolicy && r.meetsConstraints() {
		mutators = append(mutators, "one of "+constraints)
	}
	switch {
	case len(mutators) > 0 && f.Explicit:
		return f.UnlessUnlikely(log.Some(mutators, 2) + " changes that")
	case len(mutators) > 0:
		return f.Unless(log.Some(mutators, 2) + " changes that")
	case r.hasUnreadWebhooks && r.isNewPod() && len(f.By) > 0:
		return f.UnlessUnlikely("a mutating webhook, which these credentials can't read, changes that")
	}
	return f
}

// asked returns a new pod as the chart has it, with nothing that admission adds. It is nil for any other write.
func (r *request) asked() *corev1.Pod {
	if !r.isNewPod() {
		return nil
	}
	typed, _ := validate.Typed(r.Object)
	pod, _ := typed.(*corev1.Pod)
	return pod
}
