package validate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// CRDChange checks the replacement of the live CRD by next. What the server refuses is an error. What it accepts but
// may break existing instances is one warning. Their status doesn't count, since the controller that writes it comes along.
func CRDChange(next object.Object, live *unstructured.Unstructured) []Fault {
	if live == nil {
		return nil
	}
	r := &report{of: next}
	// The group and the plural are immutable too, but are part of the name.
	for _, path := range [][]string{{"spec", "scope"}, {"spec", "names", "kind"}} {
		was := object.Field[string](live.Object, path...)
		now := object.Field[string](next.Object, path...)
		if was != now && was != "" && now != "" {
			r.fail(strings.Join(path, "."), "cannot change from %s to %s; the CRD would have to be deleted, and all its instances with it", was, now)
		}
	}
	versions := versionsOf(next.Object)
	stored := object.Field[[]any](live.Object, "status", "storedVersions")
	for _, name := range stored {
		if versions[fmt.Sprint(name)] == nil {
			r.fail("spec.versions", "removes %s, in which instances may be stored; migrate them and take it out of status.storedVersions first", name)
		}
	}
	// The versions that each change is to.
	narrowed := map[string][]string{}
	for name, was := range versionsOf(live.Object) {
		now := versions[name]
		switch {
		case was["served"] != true, now == nil && slices.Contains(stored, any(name)):
		case now["served"] != true:
			narrowed["will no longer be served"] = append(narrowed["will no longer be served"], name)
		default:
			found := narrowings{}
			found.compare("", object.Field[map[string]any](was, "schema", "openAPIV3Schema"), object.Field[map[string]any](now, "schema", "openAPIV3Schema"))
			for change, paths := range found {
				slices.Sort(paths)
				change += ": " + log.Some(paths, 3)
				narrowed[change] = append(narrowed[change], name)
			}
		}
	}
	var changes []string
	for change, names := range narrowed {
		slices.Sort(names)
		changes = append(changes, strings.Join(names, ", ")+" "+change)
	}
	if slices.Sort(changes); len(changes) > 0 {
		r.add(Fault{Path: "spec.versions", Detail: strings.Join(changes, "; "), Warning: true, Narrows: true})
	}
	return Of(Immutable, r.sorted())
}

func versionsOf(crd map[string]any) map[string]map[string]any {
	versions := map[string]map[string]any{}
	for _, version := range object.Items(crd, "spec", "versions") {
		versions[object.Field[string](version, "name")] = version
	}
	return versions
}

// narrowings lists, for each sort of change, the fields that it affects.
type narrowings map[string][]string

// compare walks two schemas in their unstructured form, which spares converting megabytes that rarely change.
func (n narrowings) compare(path string, was, now map[string]any) {
	if was == nil || now == nil {
		return
	}
	if old, next := object.Field[string](was, "type"), object.Field[string](now, "type"); next != "" && old != next && (old != "integer" || next != "number") {
		n.add("changes the type of", path)
		return
	}
	for _, name := range added(object.Field[[]any](was, "required"), object.Field[[]any](now, "required")) {
		if object.Field[any](now, "properties", fmt.Sprint(name), "default") == nil {
			n.add("newly requires", tree.Field(path, fmt.Sprint(name)))
		}
	}
	if old, next := object.Field[[]any](was, "enum"), object.Field[[]any](now, "enum"); len(next) > 0 && (len(old) == 0 || len(added(next, old)) > 0) {
		n.add("allows fewer values for", path)
	}
	if tighter(was, now) {
		n.add("tightens the limits of", path)
	}
	if len(added(rulesOf(was), rulesOf(now))) > 0 {
		n.add("has new validation rules for", path)
	}
	const preserve = "x-kubernetes-preserve-unknown-fields"
	keepsUnknown := now[preserve] == true || now["additionalProperties"] != nil
	if !keepsUnknown && (was[preserve] == true || was["additionalProperties"] != nil) {
		n.add("drops undeclared fields of", path)
	}
	properties := object.Field[map[string]any](now, "properties")
	for name, property := range object.Field[map[string]any](was, "properties") {
		old, _ := property.(map[string]any)
		if next, kept := properties[name].(map[string]any); kept {
			n.compare(tree.Field(path, name), old, next)
		} else if !keepsUnknown {
			n.add("removes", tree.Field(path, name))
		}
	}
	for _, key := range []string{"items", "additionalProperties"} {
		n.compare(path+"[*]", object.Field[map[string]any](was, key), object.Field[map[string]any](now, key))
	}
}

func (n narrowings) add(change, path string) {
	switch tree.Top(path) {
	case "status", "apiVersion", "kind", "metadata":
		return
	case "":
		path = "the whole object"
	}
	n[change] = append(n[change], path)
}

func tighter(was, now map[string]any) bool {
	beyond := func(sign float64, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool {
			old, had := number(was[key])
			next, has := number(now[key])
			return has && (!had || sign*next > sign*old)
		})
	}
	changed := func(key string) bool {
		return now[key] != nil && now[key] != false && !reflect.DeepEqual(was[key], now[key])
	}
	return beyond(1, "minimum", "minLength", "minItems", "minProperties") ||
		beyond(-1, "maximum", "maxLength", "maxItems", "maxProperties") ||
		changed("pattern") || changed("multipleOf") || changed("exclusiveMinimum") || changed("exclusiveMaximum") ||
		was["nullable"] == true && now["nullable"] != true
}

func rulesOf(schema map[string]any) (rules []any) {
	for _, rule := range object.Items(schema, "x-kubernetes-validations") {
		rules = append(rules, rule["rule"])
	}
	return rules
}

// added returns the items of now that was lacks.
func added(was, now []any) []any {
	return slices.DeleteFunc(slices.Clone(now), func(item any) bool {
		return slices.ContainsFunc(was, func(old any) bool { return reflect.DeepEqual(old, item) })
	})
}

func number(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	f, ok := value.(float64)
	return f, ok
}
