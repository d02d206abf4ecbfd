package object

import (
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// WithoutStaleStatus returns a live object without the parts of its status that describe an earlier generation.
// It shares the rest with u.
func WithoutStaleStatus(u *unstructured.Unstructured) *unstructured.Unstructured {
	status := Field[map[string]any](u.Object, "status")
	if status == nil {
		return u
	}
	generation := u.GetGeneration()
	if statusCountsAsChange(u) {
		generation--
	}
	content := maps.Clone(u.Object)
	content["status"] = currentPart(status, generation, false)
	// Until its controller has seen it, a workload has counts of 0 and no observedGeneration.
	if _, observed := observedGeneration(status); !observed && u.GroupVersionKind().Group == Deployment.Group {
		delete(content, "status")
	}
	return &unstructured.Unstructured{Object: content}
}

// statusCountsAsChange reports a custom resource that has no status subresource, so that a write of its status makes
// the generation one more than the controller saw.
func statusCountsAsChange(u *unstructured.Unstructured) bool {
	return slices.ContainsFunc(Items(u.Object, "metadata", "managedFields"), func(entry map[string]any) bool {
		return entry["subresource"] == nil && Field[any](entry, "fieldsV1", "f:status") != nil
	})
}

// currentPart returns a status, or an item of one of its lists, without what is behind. Items keep their places.
// Other parts may tell of other objects, and their generations.
func currentPart(part map[string]any, generation int64, isItem bool) map[string]any {
	observed, says := observedGeneration(part)
	if isItem || !says {
		observed, says = newestCondition(part)
	}
	if says && observed < generation {
		return map[string]any{}
	}
	current := maps.Clone(part)
	for name, value := range part {
		items, _ := value.([]any)
		if len(items) == 0 {
			continue
		}
		items = slices.Clone(items)
		for i, item := range items {
			if fields, isMap := item.(map[string]any); isMap {
				items[i] = currentPart(fields, generation, name != "conditions")
			}
		}
		current[name] = items
	}
	return current
}

func observedGeneration(part map[string]any) (generation int64, says bool) {
	if text, isText := part["observedGeneration"].(string); isText {
		// Some controllers put a hash here, which says nothing about the generation.
		generation, err := strconv.ParseInt(text, 10, 64)
		return generation, err == nil
	}
	generation, says = part["observedGeneration"].(int64)
	return generation, says
}

// newestCondition returns the latest generation that any of a part's conditions describes.
func newestCondition(part map[string]any) (generation int64, says bool) {
	for _, condition := range Items(part, "conditions") {
		if observed, ok := observedGeneration(condition); ok {
			generation = max(generation, observed)
			says = true
		}
	}
	return generation, says
}

// Established gives a CRD the status that the API server will give it.
func Established(crd *unstructured.Unstructured) *unstructured.Unstructured {
	var stored []any
	for _, version := range Items(crd.Object, "spec", "versions") {
		if Field[bool](version, "storage") {
			stored = append(stored, version["name"])
		}
	}
	crd.Object["status"] = map[string]any{
		"acceptedNames":  Field[any](crd.Object, "spec", "names"),
		"storedVersions": stored,
		"conditions": []any{
			map[string]any{"type": "NamesAccepted", "status": "True", "reason": "NoConflicts"},
			map[string]any{"type": "Established", "status": "True", "reason": "InitialNamesAccepted"},
		},
	}
	return crd
}
