package managed

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WrittenByPulumi reports whether pulumi-kubernetes has written to any part of a live object. Its metadata is enough.
func WrittenByPulumi(live metav1.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return writerOf(entry.Manager, entry.Subresource) == Pulumi
	})
}
