// Package drift finds where a live object has left its manifest, and tells people's edits from controllers' by
// managedFields. It is pure.
package drift

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Rule exempts objects, or some of their fields.
type Rule struct {
	object.Selector
	Paths []string `json:"paths"`
}

// Rules are a chart's exemptions.
type Rules []Rule

// Exempt reports whether a change at path doesn't count. The empty path stands for the object's deletion.
func (rules Rules) Exempt(key object.Key, path string) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool {
		return rule.Matches(key) && (len(rule.Paths) == 0 || path != "" && slices.ContainsFunc(rule.Paths, func(pattern string) bool {
			expression := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(pattern, ".")), `\*`, ".*")
			return regexp.MustCompile("^" + expression + `($|[.\[])`).MatchString(path)
		}))
	})
}

// For returns Exempt for the fields of one object, or nil if no rule is about it.
func (rules Rules) For(key object.Key) func(path string) bool {
	if !slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Matches(key) }) {
		return nil
	}
	return func(path string) bool { return rules.Exempt(key, path) }
}

// Find returns the paths at which live has drifted from the fields that wanted sets, and live with those put right.
func Find(wanted object.Object, live *unstructured.Unstructured, exempt func(path string) bool) (paths []string, repaired map[string]any) {
	content := maps.Clone(object.AsStored(wanted).Object)
	delete(content, "status")
	delete(content, "apiVersion")
	content["metadata"] = map[string]any{
		"labels":      object.Field[any](wanted.Object, "metadata", "labels"),
		"annotations": object.Field[any](wanted.Object, "metadata", "annotations"),
	}
	w := walker{exempt: exempt}
	repaired = w.fields("", content, live.Object, managed.Of(live))
	slices.Sort(w.paths)
	return w.paths, repaired
}

type walker struct {
	exempt func(string) bool
	paths  []string
}

// value returns live, or what should replace it. It changes neither argument.
func (w *walker) value(path string, wanted, live any, by managed.Owners) any {
	if wanted == nil || live == nil && empty(wanted) {
		return live
	}
	switch want := wanted.(type) {
	case map[string]any:
		if have, ok := live.(map[string]any); !by.IsAtomic() && (ok || live == nil) {
			return w.fields(path, want, have, by)
		}
		if len(want) == 0 || reflect.DeepEqual(wanted, live) {
			return live
		}
	case []any:
		have, _ := live.([]any)
		if keys := by.ListKeys(); keys != nil {
			return w.items(path, want, have, keys, by)
		}
		if by.IsSet() {
			missing := slices.DeleteFunc(slices.Clone(want), func(item any) bool {
				return slices.ContainsFunc(have, func(other any) bool { return Covers(item, other) })
			})
			if len(missing) > 0 && w.found(path) {
				return slices.Concat(have, missing)
			}
			return live
		}
	}
	// A controller wrote the value, or we did and the server merely keeps it in another form.
	excused := live != nil && by.Include(^managed.Person)
	if _, isMap := wanted.(map[string]any); !isMap && Covers(wanted, live) || excused || !w.found(path) {
		return live
	}
	return wanted
}

func (w *walker) found(path string) bool {
	if w.exempt != nil && w.exempt(path) {
		return false
	}
	w.paths = append(w.paths, path)
	return true
}

func (w *walker) fields(path string, wanted, live map[string]any, by managed.Owners) map[string]any {
	repaired := live
	for name, want := range wanted {
		if IsPlaceholder(name, want) && live[name] != nil {
			continue
		}
		before := len(w.paths)
		if value := w.value(tree.Field(path, name), want, live[name], by.Field(name)); len(w.paths) > before {
			repaired = maps.Collect(maps.All(repaired))
			repaired[name] = value
		}
	}
	return repaired
}

func (w *walker) items(path string, wanted, live []any, keys []string, by managed.Owners) []any {
	repaired := slices.Clone(live)
	for i, item := range wanted {
		want, _ := item.(map[string]any)
		same := func(other any) bool {
			have, _ := other.(map[string]any)
			// The server may default a key, such as a port's protocol.
			return !slices.ContainsFunc(keys, func(key string) bool { return !Covers(want[key], have[key]) })
		}
		// With repeated keys, as in a container's env, there is no telling which live item is which.
		if slices.ContainsFunc(wanted[:i], same) || slices.ContainsFunc(wanted[i+1:], same) {
			continue
		}
		at := path + tree.Label(item, i)
		if j := slices.IndexFunc(repaired, same); j >= 0 {
			have, _ := repaired[j].(map[string]any)
			repaired[j] = w.fields(at, want, have, by.Item(have))
		} else if w.found(at) {
			repaired = slices.Insert(repaired, min(i, len(repaired)), item)
		}
	}
	return repaired
}
