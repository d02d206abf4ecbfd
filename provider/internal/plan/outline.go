package plan

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// fromFields holds the outline of an object of crds/: its maps, with a digest for each other value. No record has crds/,
// so this is all that tells the next upgrade which fields the chart has changed.
const fromFields = "helmchain/fields"

// longestOutline leaves room for an object's own annotations.
const longestOutline = 16 << 10

// outlined returns a step's object with the outline of its declared form.
func outlined(step Step) object.Object {
	text, _ := json.Marshal(outlineOf(chartsPart(step.Declared))) // It has only maps, texts and empty values.
	if len(text) > longestOutline {
		return step.Object
	}
	return step.Annotated(map[string]string{fromFields: string(text)})
}

// chartsPart returns the fields of an object that neither name it nor belong to the server.
func chartsPart(o object.Object) map[string]any {
	content := maps.Clone(object.AsStored(o).Object)
	delete(content, "apiVersion")
	delete(content, "kind")
	delete(content, "status")
	metadata := maps.Clone(object.Field[map[string]any](content, "metadata"))
	maps.DeleteFunc(metadata, func(name string, _ any) bool { return name != "labels" && name != "annotations" })
	content["metadata"] = metadata
	return content
}

// outlineOf keeps a null, a false and a placeholder as they are, since those may stand for nothing.
func outlineOf(fields map[string]any) map[string]any {
	outline := make(map[string]any, len(fields))
	for name, value := range fields {
		switch inner, isMap := value.(map[string]any); {
		case isMap:
			outline[name] = outlineOf(inner)
		case isBlank(name, value):
			outline[name] = value
		default:
			outline[name] = object.Digest(value)
		}
	}
	return outline
}

func isBlank(name string, value any) bool {
	return value == nil || value == false || drift.IsPlaceholder(name, value)
}

func outlineOn(live metav1.Object) (outline map[string]any) {
	if json.Unmarshal([]byte(live.GetAnnotations()[fromFields]), &outline) != nil {
		return nil
	}
	return outline
}

// lastWritten returns the copy that a live object was written from, with a digest for each value that the chart has changed.
func lastWritten(declared object.Object, live metav1.Object) (before object.Object, known bool) {
	outline := outlineOn(live)
	if outline == nil {
		return before, false
	}
	wanted := chartsPart(declared)
	fillIn(outline, outlineOf(wanted), wanted)
	before.Unstructured = &unstructured.Unstructured{Object: outline}
	before.SetGroupVersionKind(declared.GroupVersionKind())
	return before, true
}

// fillIn puts the wanted value in an old outline wherever the wanted object's own outline is the same.
func fillIn(old, now, wanted map[string]any) {
	for name, value := range old {
		if inner, isMap := value.(map[string]any); isMap {
			fillIn(inner, object.Field[map[string]any](now, name), object.Field[map[string]any](wanted, name))
		} else if digest, isText := value.(string); isText && digest == now[name] {
			old[name] = wanted[name]
		}
	}
}

// MayBeChanged reports, from its metadata, an object of crds/ that some writers have written to, or that has lost a field.
// One that a person has put there may differ from the start.
func MayBeChanged(live metav1.Object, writers managed.Writer) bool {
	if live == nil || live.GetAnnotations()[fromDigest] == "" {
		return isFromAPerson(live)
	}
	by := managed.OfHead(live)
	return by.Include(writers) || hasUnowned(outlineOn(live), by)
}

// isFromAPerson reports an object that a person has written and no chart has marked, as after `kubectl replace`.
func isFromAPerson(live metav1.Object) bool {
	if live == nil {
		return false
	}
	_, owned := object.OwnerOf(live)
	return !owned && live.GetAnnotations()[fromDigest] == "" && managed.OfHead(live).Include(managed.Person)
}

// hasUnowned goes by the rule that a field which is removed loses its owners.
func hasUnowned(outline map[string]any, by managed.Owners) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(outline)), func(name string) bool {
		if inner, isMap := outline[name].(map[string]any); isMap {
			return hasUnowned(inner, by.Field(name))
		}
		// The last field of a map leaves its owner that of the empty map.
		return !isBlank(name, outline[name]) && (len(by.Field(name)) == 0 || by.IsAtomic())
	})
}
