package validate

import (
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var metadataPath = field.NewPath("metadata")

// metadata checks what the server checks in a custom resource's metadata.
func (r *report) metadata(meta metav1.Object) {
	// Only the fields that the server doesn't overwrite.
	sent := &metav1.ObjectMeta{
		Name:            meta.GetName(),
		Namespace:       meta.GetNamespace(),
		Labels:          meta.GetLabels(),
		Annotations:     meta.GetAnnotations(),
		OwnerReferences: meta.GetOwnerReferences(),
		Finalizers:      meta.GetFinalizers(),
	}
	if prefix := meta.GetGenerateName(); sent.Name == "" && prefix != "" {
		sent.Name = generatedName(prefix)
	}
	r.reject(validation.ValidateObjectMeta(sent, sent.Namespace != "", validation.NameIsDNSSubdomain, metadataPath)...)
}

// generatedName stands in for the name that the server makes from metadata.generateName.
func generatedName(prefix string) string { return prefix[:min(len(prefix), 58)] + "xxxxx" }
