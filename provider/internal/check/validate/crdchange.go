package validate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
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
	for _, path := range []string{"spec.scope", "spec.names.kind"} {
		if was, now := text(live.Object, path), text(next.Object, path); was != now && was != "" && now != "" {
			r.fail(path, "cannot change from %s to %s; the CRD would have to be deleted, and all its instances with it", was, now)
		}
	}
	versions, stored := versionsOf(next.Object), list(live.Object, "status.storedVersions")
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
			found.compare("", mapping(was, "schema.openAPIV3Schema"), mapping(now, "schema.openAPIV3Schema"))
			for change, paths := range found {
				change += ": " + summarise(paths)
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
	for _, item := range list(crd, "spec.versions") {
		if version, ok := item.(map[string]any); ok {
			versions[text(version, "name")] = version
		}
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
	if old, next := text(was, "type"), text(now, "type"); next != "" && old != next && (old != "integer" || next != "number") {
		n.add("changes the type of", path)
		return
	}
	for _, name := range added(list(was, "required"), list(now, "required")) {
		if !hasDefault(now, fmt.Sprint(name)) {
			n.add("newly requires", tree.Field(path, fmt.Sprint(name)))
		}
	}
	if old, next := list(was, "enum"), list(now, "enum"); len(next) > 0 && (len(old) == 0 || len(added(next, old)) > 0) {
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
	properties := mapping(now, "properties")
	for name, property := range mapping(was, "properties") {
		old, _ := property.(map[string]any)
		if next, kept := properties[name].(map[string]any); kept {
			n.compare(tree.Field(path, name), old, next)
		} else if !keepsUnknown {
			n.add("removes", tree.Field(path, name))
		}
	}
	for _, key := range []string{"items", "additionalProperties"} {
		n.compare(path+"[*]", mapping(was, key), mapping(now, key))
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

func hasDefault(schema map[string]any, name string) bool {
	property, _ := mapping(schema, "properties")[name].(map[string]any)
	return property["default"] != nil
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

func rulesOf(schema map[string]any) []any {
	var rules []any
	for _, item := range list(schema, "x-kubernetes-validations") {
		rule, _ := item.(map[string]any)
		rules = append(rules, rule["rule"])
	}
	return rules
}

// added returns the items of now that was lacks.
func added(was, now []any) []any {
	var items []any
	for _, item := range now {
		if !slices.ContainsFunc(was, func(old any) bool { return reflect.DeepEqual(old, item) }) {
			items = append(items, item)
		}
	}
	return items
}

func summarise(paths []string) string {
	const shown = 3
	slices.Sort(paths)
	if len(paths) <= shown {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
}
