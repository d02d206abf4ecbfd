// Package builtin runs the API server's own code for Kubernetes' built-in kinds. It does no I/O.
//
// It is the only importer of k8s.io/kubernetes, which is no supported library. The differential tests of package validate
// hold it to a real server. go.mod pins each of its staging modules with a replace, so they move together, and
// `go install` of a remote path can't build the plugin.
//
// After a new version, run `go test ./provider/internal/check/validate -validate.fields 0` on each control plane of
// `make matrix`. What an older server accepts and we refuse belongs in validate's laterRules.
package builtin

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
)

type strategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
}

// Object is an object in the Go type of its API version.
type Object interface {
	runtime.Object
	metav1.Object
}

// New returns an empty object of a kind that the API server stores, and otherwise nil.
func New(kind schema.GroupVersionKind) Object {
	if strategies()[kind.GroupKind().String()] == nil || kind.Version == runtime.APIVersionInternal {
		return nil
	}
	empty, _ := legacyscheme.Scheme.New(kind)
	typed, _ := empty.(Object)
	return typed
}

// Default fills in what the API server does as it decodes an object.
func Default(o Object) {
	strategies()
	legacyscheme.Scheme.Default(o)
}

// Verdict is what the API server says of a write.
type Verdict struct {
	Errors   field.ErrorList
	Warnings []string
}

// Create judges a new object, which must have its defaults and a name. It may change the object.
func Create(o Object) (Verdict, error) {
	return judge(o, func(ctx context.Context, rules strategy, next Object) (Verdict, error) {
		rest.WipeObjectMetaSystemFields(next)
		rest.FillObjectMetaSystemFields(next)
		next.SetResourceVersion("")
		var v Verdict
		switch next := next.(type) {
		case *core.Service:
			v = allocate(next, nil)
		case *core.Pod:
			// An admission plugin does this, and a projected token is invalid without it.
			if next.Spec.ServiceAccountName == "" {
				next.Spec.ServiceAccountName = "default"
				next.Spec.DeprecatedServiceAccount = "default" //nolint:staticcheck // Validation wants the two alike.
			}
		}
		rules.PrepareForCreate(ctx, next)
		if v.Errors = append(v.Errors, rest.ValidateCreate(ctx, next, rules)...); len(v.Errors) == 0 {
			v.Warnings = append(v.Warnings, rules.WarningsOnCreate(ctx, next)...)
		}
		return v, nil
	})
}

// Update judges the replacement of a stored object. Both must have their defaults, and may be changed.
func Update(o, stored Object) (Verdict, error) {
	return judge(o, func(ctx context.Context, rules strategy, next Object) (Verdict, error) {
		old, err := internal(stored)
		if err != nil {
			return Verdict{}, err
		}
		old.SetResourceVersion("1")
		keepSystemFields(next, old)
		var v Verdict
		switch next := next.(type) {
		case *core.Service:
			v = allocate(next, old.(*core.Service))
		case *core.Pod:
			keepDefaultTolerations(&next.Spec, &old.(*core.Pod).Spec)
		}
		rules.PrepareForUpdate(ctx, next, old)
		if v.Errors = append(v.Errors, rest.ValidateUpdate(ctx, next, old, rules)...); len(v.Errors) == 0 {
			v.Warnings = append(v.Warnings, rules.WarningsOnUpdate(ctx, next, old)...)
		}
		return v, nil
	})
}

// keepDefaultTolerations does what an admission plugin does on each write of a pod.
func keepDefaultTolerations(next, old *core.PodSpec) {
	for _, was := range old.Tolerations {
		isDefault := was.Key == corev1.TaintNodeNotReady || was.Key == corev1.TaintNodeUnreachable
		if isDefault && !slices.ContainsFunc(next.Tolerations, func(is core.Toleration) bool { return is.Key == was.Key }) {
			next.Tolerations = append(next.Tolerations, was)
		}
	}
}

func keepSystemFields(next, old metav1.Object) {
	next.SetUID(old.GetUID())
	next.SetResourceVersion(old.GetResourceVersion())
	next.SetGeneration(old.GetGeneration())
	next.SetCreationTimestamp(old.GetCreationTimestamp())
	next.SetDeletionTimestamp(old.GetDeletionTimestamp())
	next.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
}

// judge gives decide an object as a request handler would. The server survives a panic in its rules, and so must we.
func judge(o Object, decide func(context.Context, strategy, Object) (Verdict, error)) (_ Verdict, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the API server's rules broke down on it")
		}
	}()
	kind := o.GetObjectKind().GroupVersionKind()
	rules := strategies()[kind.GroupKind().String()]
	next, err := internal(o)
	if err != nil {
		return Verdict{}, err
	}
	switch {
	case !rules.NamespaceScoped():
		next.SetNamespace("")
	case next.GetNamespace() == "":
		next.SetNamespace(metav1.NamespaceDefault)
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	ctx := request.WithRequestInfo(request.WithNamespace(context.Background(), next.GetNamespace()), &request.RequestInfo{
		IsResourceRequest: true, APIGroup: kind.Group, APIVersion: kind.Version, Resource: resource.Resource,
		Namespace: next.GetNamespace(), Name: next.GetName(),
	})
	return decide(request.WithUser(ctx, &user.DefaultInfo{Name: "helmchain"}), rules, next)
}

// internal converts an object to the server's own form, which may share parts with it.
func internal(o Object) (Object, error) {
	strategies()
	converted, err := legacyscheme.Scheme.UnsafeConvertToVersion(o, runtime.InternalGroupVersioner)
	if err != nil {
		return nil, err
	}
	typed := converted.(Object)
	typed.SetManagedFields(nil)
	return typed, nil
}
