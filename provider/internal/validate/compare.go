package validate

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// comparison finds what writing an object would change. The live object also holds defaults and other writers' fields,
// so only a value that the chart sets, or has stopped setting, counts.
type comparison struct {
	// rewritten means that a value which the chart has not changed is never a change, whatever is live.
	rewritten bool
	changed   []string
}

func (c *comparison) compare(path *field.Path, name string, next, applied, live any) {
	if reflect.DeepEqual(next, applied) && (c.rewritten || live == nil) { // An older server drops fields that it doesn't know.
		return
	}
	switch {
	case is[map[string]any](next) || is[map[string]any](applied):
		c.compareMaps(path, name, as[map[string]any](next), as[map[string]any](applied), as[map[string]any](live))
	case is[[]any](next):
		c.compareLists(path, name, as[[]any](next), as[[]any](applied), as[[]any](live))
	case next == nil:
		if applied != nil && live != nil && !isDefault(name, live) {
			c.changed = append(c.changed, path.String())
		}
	case !sameScalar(name, next, live):
		c.changed = append(c.changed, path.String())
	}
}

func (c *comparison) compareMaps(path *field.Path, name string, next, applied, live map[string]any) {
	if next == nil && isDefault(name, live) {
		return
	}
	visit := func(key string) {
		switch name {
		case "data", "binaryData", "parameters", "labels", "matchLabels", "annotations", "nodeSelector":
			c.compare(path.Key(key), "", next[key], applied[key], live[key])
		case "requests", "limits":
			c.compare(path.Key(key), "quantity", next[key], applied[key], live[key])
		default:
			c.compare(path.Child(key), key, next[key], applied[key], live[key])
		}
	}
	for key := range next {
		visit(key)
	}
	for key := range applied {
		if _, visited := next[key]; !visited {
			visit(key)
		}
	}
}

func (c *comparison) compareLists(path *field.Path, name string, next, applied, live []any) {
	if len(next) != len(live) {
		// A longer live list may hold others' items, such as a sidecar, which can't be lined up with ours.
		if len(next) > len(live) || applied != nil && len(next) != len(applied) {
			c.changed = append(c.changed, path.String())
		}
		return
	}
	for i := range next {
		var was any
		if len(applied) == len(live) {
			was = applied[i]
		}
		c.compare(path.Index(i), name, next[i], was, live[i])
	}
}

func sameScalar(name string, next, live any) bool {
	if name == "quantity" || name == "sizeLimit" || name == "divisor" {
		a, errA := resource.ParseQuantity(as[string](next))
		b, errB := resource.ParseQuantity(as[string](live))
		return errA == nil && errB == nil && a.Cmp(b) == 0
	}
	// Outside a free-form map, an empty string is how a field without omitempty shows that it is unset.
	return next == live || next == "" && name != "" && (live == nil || isDefault(name, live))
}

// isDefault reports whether the server may put this value back when the field is removed.
func isDefault(name string, live any) bool {
	switch name {
	case "imagePullPolicy", "pullPolicy", "serviceAccount", "serviceAccountName", "dataSource", "dataSourceRef", "hostPort":
		return true // These are derived from other fields.
	}
	for _, value := range defaults[name] {
		if reflect.DeepEqual(value, live) {
			return true
		}
	}
	return false
}

// defaults holds the server's defaults within fixed fields, by field name. They live in k8s.io/kubernetes, which can't be
// imported.
var defaults = map[string][]any{
	"apiVersion":                    {"v1"},
	"attachRequired":                {true},
	"completionMode":                {"NonIndexed"},
	"completions":                   {int64(1)},
	"defaultMode":                   {int64(0o644)},
	"dnsPolicy":                     {"ClusterFirst"},
	"expirationSeconds":             {int64(3600)},
	"failureThreshold":              {int64(3)},
	"path":                          {"/"},
	"periodSeconds":                 {int64(10)},
	"podManagementPolicy":           {"OrderedReady"},
	"preemptionPolicy":              {"PreemptLowerPriority"},
	"protocol":                      {"TCP"},
	"reclaimPolicy":                 {"Delete"},
	"schedulerName":                 {"default-scheduler"},
	"scheme":                        {"HTTP"},
	"service":                       {""},
	"status":                        {"True"},
	"successThreshold":              {int64(1)},
	"terminationGracePeriodSeconds": {int64(30)},
	"terminationMessagePath":        {"/dev/termination-log"},
	"terminationMessagePolicy":      {"File"},
	"timeoutSeconds":                {int64(1)},
	"type":                          {"Opaque", ""},
	"volumeBindingMode":             {"Immediate"},
	"volumeLifecycleModes":          {[]any{"Persistent"}},
	"volumeMode":                    {"Filesystem"},
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
