package validate

import (
	"context"
	"regexp"
	"runtime"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// checking holds a place for each CRD that is being checked, of whichever chart. More than there are cores would only hold more memory.
var checking = make(chan struct{}, runtime.GOMAXPROCS(0))

// CRD checks a CustomResourceDefinition as the API server does on create. It says nothing about API versions other than
// v1, which no supported server has.
func CRD(o object.Object) []Fault {
	if o.GroupVersionKind() != object.CRD.WithVersion("v1") {
		return nil
	}
	checking <- struct{}{}
	defer func() { <-checking }()

	r := &report{of: o}
	var external apiextensionsv1.CustomResourceDefinition
	if r.decode(nil, o.Object, &external); r.failed() {
		return r.sorted()
	}
	// The server discards these before it validates.
	external.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	external.Namespace, external.Generation, external.ManagedFields = "", 1, nil
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&external)

	var crd apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&external, &crd, nil); err != nil {
		r.fail("", "%v", err)
		return r.sorted()
	}
	for _, err := range crdvalidation.ValidateCustomResourceDefinition(context.Background(), &crd) {
		// The status is derived from spec.versions, and only repeats its faults.
		if strings.HasPrefix(err.Field, "status.") || err.Field == "spec.version" {
			continue
		}
		f := r.translate(err)
		f.Path = externalPaths.Replace(f.Path)
		if dependsOnServerVersion(err) {
			f.Warning = true
			f.Detail += " (the API server will refuse this unless its version of CEL differs from ours)"
		}
		r.add(f)
	}
	return r.sorted()
}

// externalPaths undoes the internal type's hoisting of what all versions share, so that a path exists in the template.
var externalPaths = strings.NewReplacer(
	"spec.validation", "spec.versions[0].schema",
	"spec.subresources", "spec.versions[0].subresources",
	"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
	"spec.selectableFields", "spec.versions[0].selectableFields",
	"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
	".JSONPath", ".jsonPath",
)

var undeclaredReference = regexp.MustCompile(`undeclared reference to '([\w.]+)'`)

// dependsOnServerVersion recognises the two ways in which CEL changes between releases: new functions, and new estimates
// of cost.
func dependsOnServerVersion(err *field.Error) bool {
	if err.Type == field.ErrorTypeForbidden && strings.Contains(err.Detail, "estimated") {
		return true
	}
	rule, _ := err.BadValue.(apiextensions.ValidationRule)
	for _, match := range undeclaredReference.FindAllStringSubmatch(err.Detail, -1) {
		if strings.Contains(rule.Rule+rule.MessageExpression, match[1]+"(") {
			return true
		}
	}
	return false
}
