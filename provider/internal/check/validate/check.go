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
		r.warn("apiVersion", "%s", cmp.Or(text(v.definition, "deprecationWarning"), o.GetAPIVersion()+" is deprecated"))
	}
	var meta metav1.ObjectMeta
	if r.decode(metadataPath, o.Object["metadata"], &meta); !r.failed() || meta.Name != "" {
		if !s.namespaced {
			meta.Namespace = ""
		}
		r.metadata(&meta)
	}
	c, err := v.compile()
	if err != nil {
		r.warn("", "not checked against CustomResourceDefinition %s: %v", s.name, err)
		return r.sorted()
	}
	if live == nil || s.convertsByWebhook && live.GetAPIVersion() != o.GetAPIVersion() {
		r.faults = append(r.faults, c.check(o, clone(o.Object), nil)...)
	} else {
		r.faults = append(r.faults, c.checkUpdate(o, live)...)
	}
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
	content := clone(o.Object)
	c.admit(&report{of: o}, content)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

func (c *compiled) checkUpdate(o object.Object, live *unstructured.Unstructured) []Fault {
	// The server reads a stored object through the current schema.
	old := clone(live.Object)
	old["apiVersion"] = o.GetAPIVersion()
	c.admit(&report{of: o}, old)
	return c.check(o, clone(o.Object), old)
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
	if prefix := text(next, "metadata.generateName"); prefix != "" && text(next, "metadata.name") == "" {
		mapping(next, "metadata")["name"] = generatedName(prefix)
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
	if replicas, ok := at(content, path).(int64); ok && path != "" && (replicas < 0 || replicas > math.MaxInt32) {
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
