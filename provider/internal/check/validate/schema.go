package validate

import (
	"errors"
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Schema checks the instances of one CRD. It is safe for concurrent use.
type Schema struct {
	name       string
	namespaced bool
	// convertsByWebhook means that we can't read a live object of another version.
	convertsByWebhook bool
	versions          map[string]*version
}

type version struct {
	definition map[string]any
	compile    func() (*compiled, error)
}

// compiled is what the API server builds to serve one version.
type compiled struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	rules     *cel.Validator // nil without rules
	prunes    bool
	hasStatus bool
	// replicasPath is set if there is a scale subresource.
	replicasPath string
}

// NewSchema prepares to check instances of crd, which must not change afterwards. It is cheap: a version is compiled when
// its first instance is checked.
func NewSchema(crd *unstructured.Unstructured) (*Schema, error) {
	if crd == nil || crd.GroupVersionKind().GroupKind() != object.CRD {
		return nil, errors.New("not a CustomResourceDefinition")
	}
	s := &Schema{
		name:              crd.GetName(),
		namespaced:        object.Field[string](crd.Object, "spec", "scope") != string(apiextensionsv1.ClusterScoped),
		convertsByWebhook: object.Field[string](crd.Object, "spec", "conversion", "strategy") == string(apiextensionsv1.WebhookConverter),
		versions:          map[string]*version{},
	}
	for name, definition := range versionsOf(crd.Object) {
		s.versions[name] = &version{
			definition: definition,
			compile:    sync.OnceValues(func() (*compiled, error) { return compile(crd, definition) }),
		}
	}
	if len(s.versions) == 0 {
		return nil, fmt.Errorf("CustomResourceDefinition %s has no spec.versions", s.name)
	}
	return s, nil
}

func compile(crd *unstructured.Unstructured, definition map[string]any) (*compiled, error) {
	source := object.Field[any](definition, "schema", "openAPIV3Schema")
	if source == nil {
		return nil, errors.New("it has no schema")
	}
	r := &report{of: object.Object{Unstructured: crd}}
	var external apiextensionsv1.JSONSchemaProps
	if r.decode(field.NewPath("openAPIV3Schema"), source, &external); r.failed() {
		return nil, errors.New("its schema is malformed")
	}
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil); err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	// The server's algorithms assume a structural schema, and may panic on any other.
	if len(structural.ValidateStructural(nil, structure)) > 0 {
		return nil, errors.New("its schema is not structural")
	}
	if err := defaulting.PruneDefaults(structure); err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil, err
	}
	return &compiled{
		structure:    structure,
		openAPI:      openAPI,
		rules:        cel.NewValidator(structure, true, celconfig.PerCallLimit),
		prunes:       object.Field[any](crd.Object, "spec", "preserveUnknownFields") != true,
		hasStatus:    object.Field[any](definition, "subresources", "status") != nil,
		replicasPath: object.Field[string](definition, "subresources", "scale", "specReplicasPath"),
	}, nil
}

// CRD names the definition that the schema is from.
func (s *Schema) CRD() object.Key { return object.Key{GroupKind: object.CRD, Name: s.name} }
