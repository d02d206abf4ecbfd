// Package admission predicts what an API server's admission chain makes of a write: Pod Security, admission policies,
// LimitRanges and quotas. It reads nothing but the Cluster that it is given, which may be one that doesn't exist yet.
package admission

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Cluster is the objects that a write meets. An error means that they can't be read. The objects are never changed.
type Cluster interface {
	// Get returns nil for an object that is absent.
	Get(object.Key) (*unstructured.Unstructured, error)
	List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, error)
}

// Kinds holds those whose objects decide about the writes of others.
var Kinds = []schema.GroupKind{
	object.Namespace, object.LimitRange, object.Quota, object.MutatingWebhook, object.ValidatingWebhook,
	validatingPolicy, validatingBinding, mutatingPolicy, mutatingBinding,
}

// Chain judges the writes of one chart.
type Chain struct {
	Server validate.Server
	APIs   *kube.Catalog

	// decoded holds the typed form of each object of the Cluster.
	decoded sync.Map
}

// Write is a request to create or update an object.
type Write struct {
	// Object is the whole object as it is to be stored.
	object.Object
	// Old is nil for a new object.
	Old *unstructured.Unstructured
	// Schema is that of a custom resource, if it is known.
	Schema *validate.Schema
	// Validate is the server's validation, which comes between mutation and the rest of admission.
	Validate func(object.Object) []validate.Fault
	// From is set for an object that a controller makes, which is known only by its template. It is the verdict on its workload.
	From *Verdict
}

// Verdict is what becomes of a write.
type Verdict struct {
	Faults []validate.Fault
	// Webhooks holds the configurations of those that will be asked.
	Webhooks []object.Key
	// Params holds the objects that policies are given along with the write.
	Params []object.Key
	// NotChecked names the policies whose verdict can't be known.
	NotChecked []string
	Charges    []Charge
	// ByUser says that something which will see the write is known to go by who sends it.
	ByUser bool
	// NoDryRun says that a webhook with side effects will be asked, so that the server refuses any dry run.
	NoDryRun bool
	// Admitted is the object with its defaults and mutations, if anything has changed it.
	Admitted object.Object

	// mutators have changed the object or its workload, and unknownMutators may.
	mutators, unknownMutators []object.Key
}

// request is a write on its way through the chain.
type request struct {
	*Chain
	Write
	Verdict
	ctx     context.Context
	cluster Cluster
	deletes bool
	// namespace is a placeholder, with its name alone, unless namespaceKnown.
	namespace      *corev1.Namespace
	namespaceKnown bool
	// hasUnreadWebhooks says that the mutating ones could not be listed.
	hasUnreadWebhooks bool

	// current is the object with its defaults and mutations. It is made on demand, since most writes meet no policy.
	current object.Object
}

// validatingPlugins add to a request's verdict, once its object is mutated.
var validatingPlugins = []func(*request){checkLimits, checkSecurityLabels, checkPodSecurity, checkResize, checkPolicies, checkQuotas, findWebhooks}

// Judge takes a write through mutation, validation and validating admission.
func (c *Chain) Judge(ctx context.Context, cluster Cluster, w Write) Verdict {
	r := &request{Chain: c, Write: w, ctx: ctx, cluster: cluster}
	faults := w.Validate(w.Object)
	if slices.ContainsFunc(faults, func(f validate.Fault) bool { return f.Undecodable }) {
		return Verdict{Faults: faults}
	}
	if w.From != nil {
		r.mutators = slices.Clone(w.From.mutators)
		r.unknownMutators = slices.Clone(w.From.unknownMutators)
	}
	r.ByUser = r.meetsConstraints()
	r.findNamespace()
	setLimits(r)
	mutate(r)
	r.Faults = append(r.revalidate(faults), r.Faults...)
	for _, plugin := range validatingPlugins {
		plugin(r)
	}
	if len(r.mutators) > 0 {
		r.Admitted = r.admitted()
	}
	for i, f := range r.Faults {
		r.Faults[i] = r.allowForMutators(f)
	}
	return r.Verdict
}

// JudgeDeletion asks the validating policies about the deletion of an object. stored is called only if there are any, and
// gives an empty object for one that is gone or can't be read.
func (c *Chain) JudgeDeletion(ctx context.Context, cluster Cluster, stored func() object.Object) Verdict {
	if bindings, _ := cluster.List(validatingBinding, ""); len(bindings) == 0 {
		return Verdict{}
	}
	o := stored()
	if o.Unstructured == nil {
		return Verdict{}
	}
	r := &request{Chain: c, Write: Write{Object: o, Old: o.Unstructured}, ctx: ctx, cluster: cluster, deletes: true}
	r.findNamespace()
	checkPolicies(r)
	return r.Verdict
}

// revalidate returns the faults of the mutated object, given those that it had before.
func (r *request) revalidate(before []validate.Fault) []validate.Fault {
	if len(r.mutators) == 0 {
		return before
	}
	faults := slices.DeleteFunc(slices.Clone(before), validate.Fault.Refuses)
	for _, f := range r.Validate(r.admitted()) {
		if !f.Refuses() {
			continue
		}
		if !slices.ContainsFunc(before, f.Same) {
			f.Detail += ", after the changes by " + log.Some(r.mutators, 2)
			f.By = append(f.By, r.mutators...)
		}
		faults = append(faults, f)
	}
	return faults
}

func (r *request) findNamespace() {
	name := r.GetNamespace()
	if name == "" {
		r.namespaceKnown = true
		return
	}
	r.namespace = &corev1.Namespace{}
	r.namespace.Name = name
	r.namespace.Labels = map[string]string{corev1.LabelMetadataName: name}
	if u, _ := r.cluster.Get(r.namespaceKey()); u != nil {
		if found := decode[corev1.Namespace](r.Chain, u); found != nil {
			r.namespace = found
			r.namespaceKnown = true
		}
	}
}

func (r *request) namespaceKey() object.Key {
	return object.Key{GroupKind: object.Namespace, Name: r.GetNamespace()}
}

// fault describes a refusal by other objects.
func (r *request) fault(check validate.Check, by []object.Key, format string, args ...any) validate.Fault {
	return validate.Fault{Check: check, Source: r.Source, Object: r.Key(), By: by, Detail: fmt.Sprintf(format, args...)}
}

// decode returns an object of the Cluster in its Go type and with its defaults, or nil if no server would store it.
func decode[T any](c *Chain, u *unstructured.Unstructured) *T {
	if known, ok := c.decoded.Load(u); ok {
		return known.(*T)
	}
	typed := new(T)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(validate.Defaulted(object.Object{Unstructured: u}).Object, typed) != nil {
		typed = nil
	}
	c.decoded.Store(u, typed)
	return typed
}

// list returns the objects of a kind that can be read and decoded. The Cluster's owner reports those that can't be read.
func list[T any](r *request, kind schema.GroupKind, namespace string) (all []*T) {
	found, _ := r.cluster.List(kind, namespace)
	for _, u := range found {
		if typed := decode[T](r.Chain, u); typed != nil {
			all = append(all, typed)
		}
	}
	return all
}
