package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// SizePath is where a claim, or a template for claims, asks for its size.
var SizePath = []string{"spec", "resources", "requests", "storage"}

// fixedFields are those of a claim's spec that a chart is likely to change, and that no claim can.
var fixedFields = []string{"storageClassName", "accessModes", "volumeMode"}

// ClaimTemplate is one of a StatefulSet's, with how it differs from its earlier forms.
type ClaimTemplate struct {
	Name           string
	Grows, Shrinks bool
	// Fixed names the changed fields that a claim keeps as it was made.
	Fixed []string

	content map[string]any
}

// ClaimTemplates compares a StatefulSet's templates with those of the same names in its earlier forms.
func ClaimTemplates(set object.Object, earlier []object.Object) (templates []ClaimTemplate) {
	if set.Kind() != object.StatefulSet {
		return nil
	}
	for _, content := range object.Items(set.Object, "spec", "volumeClaimTemplates") {
		template := ClaimTemplate{Name: object.Field[string](content, "metadata", "name"), content: content}
		for _, before := range earlier {
			for _, old := range object.Items(before.Object, "spec", "volumeClaimTemplates") {
				if object.Field[string](old, "metadata", "name") == template.Name {
					template.compare(old)
				}
			}
		}
		templates = append(templates, template)
	}
	return templates
}

func (t *ClaimTemplate) compare(old map[string]any) {
	order := compareSizes(t.content, old)
	t.Grows = t.Grows || order > 0
	t.Shrinks = t.Shrinks || order < 0
	for _, field := range fixedFields {
		if t.differsAt(field, old) && !slices.Contains(t.Fixed, field) {
			t.Fixed = append(t.Fixed, field)
		}
	}
}

// differsAt compares a field of the spec with a claim's, or another template's. One that is left out allows any value.
func (t ClaimTemplate) differsAt(field string, other map[string]any) bool {
	wanted := object.Field[any](t.content, "spec", field)
	return wanted != nil && !tree.Equal(wanted, object.Field[any](other, "spec", field))
}

// Claims returns those that the template gives a StatefulSet's present pods.
func (t ClaimTemplate) Claims(set object.Object) []object.Key {
	return slices.DeleteFunc(Claims(set), func(claim object.Key) bool { return ClaimStem(claim) != t.Stem(set) })
}

// Stem is what all the claims that the template has ever made have in common: their key, without its ordinal.
func (t ClaimTemplate) Stem(set object.Object) object.Key {
	return object.Key{GroupKind: object.VolumeClaim, Namespace: set.GetNamespace(), Name: t.Name + "-" + set.GetName() + "-"}
}

// ClaimStem cuts the ordinal off a claim's key. It returns an empty key if there is none.
func ClaimStem(claim object.Key) object.Key {
	stem := strings.TrimRight(claim.Name, "0123456789")
	ordinal := claim.Name[len(stem):]
	isPadded := len(ordinal) > 1 && ordinal[0] == '0'
	if ordinal == "" || isPadded {
		return object.Key{}
	}
	claim.Name = stem
	return claim
}

// compareSizes orders two claims or templates. It gives 0 if a size is not valid, which the checks report.
func compareSizes(a, b map[string]any) int {
	sizeA := quantityAt(a, SizePath...)
	sizeB := quantityAt(b, SizePath...)
	if sizeA == nil || sizeB == nil {
		return 0
	}
	return sizeA.Cmp(*sizeB)
}

// quantityAt returns nil for a field that is missing or not valid.
func quantityAt(content map[string]any, path ...string) *resource.Quantity {
	quantity, err := resource.ParseQuantity(fmt.Sprint(object.Field[any](content, path...)))
	if err != nil {
		return nil
	}
	return &quantity
}
