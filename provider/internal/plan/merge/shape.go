package merge

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// shape is what Kubernetes' Go types say about a value. The zero shape is for one that they don't describe.
type shape struct {
	goType reflect.Type
	// merges says that a list's items are merged one by one: by the fields keys, or by value if there are none.
	merges bool
	keys   []string
	// exclusive says that a map, or each item of a list, holds a choice, so that only the manifest's fields stay.
	exclusive bool
	// entry says that the value is in a free-form map.
	entry bool
	// text is for labels, annotations and data, and their entries. There a null is how a template shows an empty value.
	text bool
	// data is for what a ConfigMap or a Secret holds.
	data bool
}

// shapeOf describes an object. Of a custom one, which CRDs and APIServices count as, only the metadata is known.
func shapeOf(o object.Object) (s shape, custom bool) {
	example, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		return shape{goType: reflect.TypeFor[metav1.PartialObjectMetadata]()}, true
	}
	return shape{goType: reflect.TypeOf(example).Elem()}, false
}

func (s shape) isMap() bool { return s.goType != nil && s.goType.Kind() == reflect.Map }

func (s shape) field(name string) shape {
	if s.isMap() {
		return shape{goType: s.goType.Elem(), entry: true, text: s.text}
	}
	if s.goType == nil {
		return shape{}
	}
	found, meta, err := strategicpatch.PatchMetaFromStruct{T: s.goType}.LookupPatchMetadataForStruct(name)
	typed, ok := found.(strategicpatch.PatchMetaFromStruct)
	if err != nil || !ok {
		return shape{}
	}
	inner := shape{
		goType:    typed.T,
		merges:    slices.Contains(meta.GetPatchStrategies(), "merge"),
		exclusive: slices.Contains(meta.GetPatchStrategies(), "retainKeys"),
	}
	if key := meta.GetPatchMergeKey(); key != "" {
		inner.keys = []string{key}
	}
	inner.data = inner.isMap() && (name == "data" || name == "binaryData")
	inner.text = inner.data || inner.isMap() && (name == "labels" || name == "annotations" || name == "matchLabels")
	return inner
}

func (s shape) item() shape {
	if s.goType == nil || s.goType.Kind() != reflect.Slice {
		return shape{}
	}
	return shape{goType: s.goType.Elem(), exclusive: s.exclusive}
}
