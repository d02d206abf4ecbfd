package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// marker is the value that an upgrade adds.
const marker = "changed-by-conformance"

// A change puts the marker into a chart's values, as an annotation or an image tag, and so into some objects.
type change struct {
	path []string
	// reaches holds the kind and name of each object that must then carry the marker.
	reaches []string
}

func (c change) values() map[string]any {
	path := c.path
	if !isTag(path) {
		path = append(slices.Clone(path), "conformance")
	}
	values := map[string]any{path[len(path)-1]: marker}
	for _, key := range slices.Backward(path[:len(path)-1]) {
		values = map[string]any{key: values}
	}
	return values
}

// findChange tries the likeliest of a chart's values. A chart with none that works gets a value that it ignores.
func findChange(values map[string]any, template func(values map[string]any) ([]document, error)) change {
	// Istio keeps its defaults under a key that users leave out.
	if defaults, ok := values["_internal_defaults_do_not_set"].(map[string]any); ok {
		values = defaults
	}
	if values != nil {
		// Many charts have it only as a comment.
		values["podAnnotations"] = nil
	}
	paths := candidates(nil, values)
	slices.SortFunc(paths, func(a, b []string) int { return cmp.Or(rank(a)-rank(b), slices.Compare(a, b)) })
	for _, path := range paths[:min(len(paths), 6)] {
		candidate := change{path: path}
		documents, err := template(candidate.values())
		if err != nil || slices.ContainsFunc(documents, changesAJob) {
			continue
		}
		for _, d := range documents {
			if strings.Contains(d.text, marker) && !d.isHook() && d.object().GetKind() != "Secret" {
				candidate.reaches = append(candidate.reaches, d.object().GetKind()+" "+d.object().GetName())
			}
		}
		if len(candidate.reaches) > 0 {
			return candidate
		}
	}
	// Even a strict values.schema.json must allow globals, which a parent chart passes down.
	return change{path: []string{"global"}}
}

// changesAJob reports whether the marker is in a Job's pod template, which no upgrade can change.
func changesAJob(d document) bool {
	if !strings.Contains(d.text, marker) || d.object().GetKind() != "Job" || d.isHook() {
		return false
	}
	return strings.Contains(fmt.Sprint(d.object().Object["spec"]), marker)
}

// candidates returns the paths of values that hold annotations or an image tag.
func candidates(path []string, values map[string]any) [][]string {
	var paths [][]string
	for key, value := range values {
		here := append(slices.Clone(path), key)
		inner, isMap := value.(map[string]any)
		if isTag(here) || strings.HasSuffix(strings.ToLower(key), "annotations") && (isMap || value == nil) {
			paths = append(paths, here)
		} else {
			paths = append(paths, candidates(here, inner)...)
		}
	}
	return paths
}

func isTag(path []string) bool { return len(path) > 0 && path[len(path)-1] == "tag" }

// rank prefers short paths, and values that roll a workload.
func rank(path []string) int {
	switch {
	case path[len(path)-1] == "podAnnotations":
		return len(path)
	case isTag(path):
		return len(path) + 1
	}
	return len(path) + 2
}
