package validate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Check validates a custom resource as the API server does on create, if live is nil, or else on update.
// o is the whole object as it is to be stored.
func (s *Schema) Check(o object.Object, live *unstructured.Unstructured) []Fault {
	r := &report{of: o}
	name := o.GroupVersionKind().Version
	v := s.versions[name]
	if v == nil || v.definition["served"] != true {
		r.fail("apiVersion", "CustomResourceDefinition %s does not serve %s", s.name, name)
		return r.sorted()
	}
	if v.definition["deprecated"] == true {
		r.warn("apiVersion", "%s", cmp.Or(object.Field[string](v.definition, "deprecationWarning"), o.GetAPIVersion()+" is deprecated"))
	}
	var meta metav1.ObjectMeta
	if r.decode(metadataPath, o.Object["metadata"], &meta); !r.failed() || meta.Name != "" {
		if !s.namespaced {
			meta.Namespace = ""
		}
		r.metadata(meta)
	}
	c, err := v.compile()
	if err != nil {
		r.warn("", "not checked against CustomResourceDefinition %s: %v", s.name, err)
		return r.sorted()
	}
	var old map[string]any
	if live != nil && (!s.convertsByWebhook || live.GetAPIVersion() == o.GetAPIVersion()) {
		// The server reads a stored object through the current schema.
		old = received(live)
		old["apiVersion"] = o.GetAPIVersion()
		c.admit(&report{of: o}, old)
	}
	r.faults = append(r.faults, c.check(o, received(o.Unstructured), old)...)
	return r.sorted()
}

// Defaulted returns a custom resource as admission sees it.
func (s *Schema) Defaulted(o object.Object) object.Object {
	v := s.versions[o.GroupVersionKind().Version]
	if v == nil {
		return o
	}
	c, err := v.compile()
	if err != nil {
		return o
	}
	content := received(o.Unstructured)
	c.admit(&report{of: o}, content)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

// received copies an object as the server would receive it.
func received(u *unstructured.Unstructured) map[string]any {
	return object.WithIntegers(u.Object).(map[string]any)
}

// check follows the server's strategy for custom resources, which is not imported because it brings etcd with it.
func (c *compiled) check(o object.Object, next, old map[string]any) []Fault {
	r := &report{of: o}
	c.admit(r, next)
	if c.hasStatus {
		delete(next, "status")
		if status, ok := old["status"]; ok {
			next["status"] = status
		}
	}
	if prefix := object.Field[string](next, "metadata", "generateName"); prefix != "" && object.Field[string](next, "metadata", "name") == "" {
		object.Field[map[string]any](next, "metadata")["name"] = generatedName(prefix)
	}

	var errs field.ErrorList
	var previous any // A nil map would not be a nil interface.
	var options []cel.Option
	if old == nil {
		errs = validation.ValidateCustomResource(nil, next, c.openAPI)
	} else {
		correlated := common.NewCorrelatedObject(next, old, &model.Structural{Structural: c.structure})
		errs = validation.ValidateCustomResourceUpdate(nil, next, old, c.openAPI, validation.WithRatcheting(correlated))
		previous, options = old, []cel.Option{cel.WithRatcheting(correlated)}
	}
	errs = append(errs, objectmeta.Validate(context.Background(), nil, next, c.structure, false)...)
	if old == nil || len(listtype.ValidateListSetsAndMaps(nil, c.structure, old)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, c.structure, next)...)
	}
	r.reject(errs...)
	c.checkReplicas(r, next)
	if c.rules == nil || slices.ContainsFunc(errs, blocksRules) {
		return r.faults
	}
	errs, _ = c.rules.Validate(context.Background(), nil, c.structure, next, previous, celconfig.RuntimeCELCostBudget, options...)
	for _, err := range errs {
		if strings.HasPrefix(err.Detail, "rule compile") {
			// Either CRD reports the rule, or the server's CEL is newer than ours.
			r.warn(r.translate(err).Path, "a validation rule was not checked, because it could not be compiled")
			continue
		}
		if err.Type == field.ErrorTypeInvalid {
			err.BadValue = nil // It may be the name of the field's type rather than its value.
		}
		r.reject(err)
	}
	return r.faults
}

// admit does what the server does while it decodes: drops unknown fields and nulls, and fills in defaults.
func (c *compiled) admit(r *report, content map[string]any) {
	var unknown []string
	if c.prunes {
		unknown = pruning.PruneWithOptions(content, c.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
		defaulting.PruneNonNullableNullsWithoutDefaults(content, c.structure)
	}
	err, embedded := objectmeta.CoerceWithOptions(nil, content, c.structure, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		r.reject(err)
	}
	for _, path := range append(unknown, embedded...) {
		r.warn(path, unknownField)
	}
	defaulting.Default(content, c.structure)
}

func (c *compiled) checkReplicas(r *report, content map[string]any) {
	path := strings.TrimPrefix(c.replicasPath, ".")
	if replicas, ok := object.Field[any](content, strings.Split(path, ".")...).(int64); ok && path != "" && (replicas < 0 || replicas > math.MaxInt32) {
		r.fail(path, "must be between 0 and %d", math.MaxInt32)
	}
}

// blocksRules reports whether the server skips CEL after the error, because rules rely on types and bounds.
func blocksRules(err *field.Error) bool {
	switch err.Type {
	case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
		return true
	}
	return false
}

var metadataPath = field.NewPath("metadata")

// metadata checks what the server checks in a custom resource's metadata.
func (r *report) metadata(meta metav1.ObjectMeta) {
	// Only the fields that the server doesn't overwrite.
	sent := &metav1.ObjectMeta{
		Name:            meta.Name,
		Namespace:       meta.Namespace,
		Labels:          meta.Labels,
		Annotations:     meta.Annotations,
		OwnerReferences: meta.OwnerReferences,
		Finalizers:      meta.Finalizers,
	}
	if sent.Name == "" && meta.GenerateName != "" {
		sent.Name = generatedName(meta.GenerateName)
	}
	r.reject(apivalidation.ValidateObjectMeta(sent, sent.Namespace != "", apivalidation.NameIsDNSSubdomain, metadataPath)...)
}

// generatedName is a placeholder for the name that the server makes from metadata.generateName.
func generatedName(prefix string) string { return prefix[:min(len(prefix), 58)] + "xxxxx" }
