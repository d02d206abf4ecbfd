package drift

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// handTools are the field managers, by prefix, that stand for a person. Any other is taken for a controller.
var handTools = []string{"kubectl", "k9s", "kubecolor", "headlamp", "dashboard", "node-fetch", "mozilla", "curl", "oc-"}

// owner is one manager's part of managedFields, from some path down.
type owner struct {
	person bool
	fields map[string]any
}

type owners []owner

func ownersOf(live *unstructured.Unstructured) owners {
	var all owners
	for _, entry := range object.Items(live.Object, "metadata", "managedFields") {
		manager := strings.ToLower(object.Field[string](entry, "manager")) + "-"
		person := slices.ContainsFunc(handTools, func(tool string) bool { return strings.HasPrefix(manager, tool) })
		all = append(all, owner{person: person, fields: object.Field[map[string]any](entry, "fieldsV1")})
	}
	return all
}

func (all owners) field(name string) owners {
	var inner owners
	for _, o := range all {
		if fields, ok := o.fields["f:"+name].(map[string]any); ok {
			inner = append(inner, owner{o.person, fields})
		}
	}
	return inner
}

func (all owners) item(live map[string]any) owners {
	var inner owners
	for _, o := range all {
		for step, fields := range o.fields {
			if key := itemKey(step); key != nil && covers(key, live) {
				below, _ := fields.(map[string]any)
				inner = append(inner, owner{o.person, below})
			}
		}
	}
	return inner
}

func itemKey(step string) (key map[string]any) {
	if text, ok := strings.CutPrefix(step, "k:"); ok {
		_ = json.Unmarshal([]byte(text), &key) // The API server wrote it.
	}
	return key
}

// listKeys returns the fields that identify a list's items, or nil if it has none.
func (all owners) listKeys() []string {
	for _, o := range all {
		for step := range o.fields {
			if key := itemKey(step); key != nil {
				return slices.Collect(maps.Keys(key))
			}
		}
	}
	return nil
}

func (all owners) set() bool {
	return slices.ContainsFunc(all, func(o owner) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(o.fields)), func(step string) bool { return strings.HasPrefix(step, "v:") })
	})
}

// atomic reports a value that is owned as a whole.
func (all owners) atomic() bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(o owner) bool { return len(o.fields) > 0 })
}

// excused reports that a controller wrote the value, or that we did and the server merely keeps it in another form.
func (all owners) excused() bool {
	return slices.ContainsFunc(all, func(o owner) bool { return !o.person })
}
