// Package managed reads managedFields, to say who wrote each field of a live object. It is pure.
package managed

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Writer is a set of sorts of field manager.
type Writer int

// The sorts of field manager.
const (
	// Helm is the Helm CLI or this provider, which write under one name.
	Helm Writer = 1 << iota
	// Pulumi is pulumi-kubernetes.
	Pulumi
	// Person is a tool that people work by hand, or a script.
	Person
	// Autoscaler is a controller that wrote through the scale subresource.
	Autoscaler
	// Controller is any other: a program that has a name of its own.
	Controller
)

// handTools are the field managers, by prefix, that stand for a person.
var handTools = []string{"kubectl", "k9s", "kubecolor", "headlamp", "dashboard", "node-fetch", "mozilla", "curl", "oc-"}

// libraries are the field managers of programs that have left their name to a client library, as scripts do. The API server
// takes a missing field manager from the User-Agent, and Go's client sends the name of the program's file.
var libraries = []string{
	"openapi-generator", "swagger-codegen", "kubernetes java client", "kubernetesclient", "fabric8-kubernetes-client", "kr8s", "pykube-ng",
	"python", "python-requests", "python-urllib", "python-urllib3", "python-httpx", "go-http-client", "main", "node", "undici", "axios",
	"deno", "bun", "java", "java-http-client", "okhttp", "apache-httpclient", "ruby", "rest-client", "http.rb", "guzzlehttp",
	"wget", "httpie", "postmanruntime", "unknown",
}

// IsLibrary reports a field manager that names a client library, and not the program that used it.
func IsLibrary(manager string) bool { return slices.Contains(libraries, strings.ToLower(manager)) }

func writerOf(manager, subresource string) Writer {
	startsWith := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(manager)+"-", prefix) }
	switch {
	case slices.ContainsFunc(handTools, startsWith), subresource != "status" && IsLibrary(manager):
		return Person
	case subresource == "scale":
		return Autoscaler
	case subresource != "":
		return Controller
	case manager == object.FieldManager:
		return Helm
	case startsWith("pulumi-kubernetes"), startsWith("pulumi-resource-kubernetes"):
		return Pulumi
	}
	return Controller
}

// WrittenByHelm reports whether Helm, or this provider under Helm's name, has written to any part of a live object.
// Unlike Of, it needs no more than the object's metadata.
func WrittenByHelm(live metav1.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == object.FieldManager })
}

// WrittenByPulumi reports whether pulumi-kubernetes has written to any part of a live object. Its metadata is enough.
func WrittenByPulumi(live metav1.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return writerOf(entry.Manager, entry.Subresource) == Pulumi
	})
}

// OnlyByControllers reports a live object that neither a person, a script, Helm nor Pulumi has written to. Its metadata is enough.
func OnlyByControllers(live metav1.Object) bool {
	return !slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return writerOf(entry.Manager, entry.Subresource) != Controller
	})
}

type owner struct {
	manager string
	writer  Writer
	fields  map[string]any
}

// Owners is each manager's part of managedFields, from some path down.
type Owners []owner

// Of returns the owners of a whole object.
func Of(live *unstructured.Unstructured) Owners {
	var all Owners
	for _, entry := range object.Items(live.Object, "metadata", "managedFields") {
		manager := object.Field[string](entry, "manager")
		writer := writerOf(manager, object.Field[string](entry, "subresource"))
		all = append(all, owner{manager, writer, object.Field[map[string]any](entry, "fieldsV1")})
	}
	// An operator may go by its library's name too, but unlike a script it keeps the object's status.
	keepStatus := all.Field("status").Managers()
	for i, o := range all {
		if IsLibrary(o.manager) && slices.Contains(keepStatus, o.manager) {
			all[i].writer = Controller
		}
	}
	return all
}

// OfHead is Of for an object of which the metadata is enough. It leaves out those who wrote its status.
func OfHead(live metav1.Object) Owners {
	var all Owners
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource != "status" && entry.FieldsV1 != nil {
			o := owner{manager: entry.Manager, writer: writerOf(entry.Manager, entry.Subresource)}
			_ = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &o.fields) // The API server wrote it.
			all = append(all, o)
		}
	}
	return all
}

// Managers returns the names of the owners, sorted.
func (all Owners) Managers() []string {
	var names []string
	for _, o := range all {
		names = append(names, o.manager)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Field returns the owners of a map's field. Whoever owns a value as a whole owns its parts.
func (all Owners) Field(name string) Owners {
	return all.below(func(step string) bool { return step == "f:"+name })
}

// FieldIn is Field, given the live map. Whoever made a map still owns it once anyone has emptied it, which looks like
// owning it whole, and is no sign that a controller left the field out.
func (all Owners) FieldIn(live any, name string) Owners {
	if fields, isMap := live.(map[string]any); isMap && len(fields) == 0 {
		all = slices.DeleteFunc(slices.Clone(all), func(o owner) bool { return o.writer == Controller })
	}
	return all.Field(name)
}

// Item returns the owners of an item of the live list.
func (all Owners) Item(live any) Owners {
	fields, _ := live.(map[string]any)
	return all.below(func(step string) bool {
		if text, ok := strings.CutPrefix(step, "v:"); ok {
			var value any
			return json.Unmarshal([]byte(text), &value) == nil && reflect.DeepEqual(value, live)
		}
		key := itemKey(step)
		for name, value := range key {
			if fields[name] != nil && fields[name] != value {
				return false
			}
		}
		return key != nil
	})
}

func (all Owners) below(matches func(step string) bool) Owners {
	if all.IsAtomic() {
		return all
	}
	var inner Owners
	for _, o := range all {
		for step, fields := range o.fields {
			if matches(step) {
				below, _ := fields.(map[string]any)
				inner = append(inner, owner{o.manager, o.writer, below})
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

// ListKeys returns the fields that identify a list's items, or nil if it has none.
func (all Owners) ListKeys() []string {
	for _, o := range all {
		for step := range o.fields {
			if key := itemKey(step); key != nil {
				return slices.Collect(maps.Keys(key))
			}
		}
	}
	return nil
}

// IsSet reports a list of scalars that are owned one by one.
func (all Owners) IsSet() bool {
	return slices.ContainsFunc(all, func(o owner) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(o.fields)), func(step string) bool { return strings.HasPrefix(step, "v:") })
	})
}

// IsAtomic reports a value that is owned as a whole.
func (all Owners) IsAtomic() bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(o owner) bool { return len(o.fields) > 0 })
}

// Include reports whether one of the writers owns the value, or a part of it.
func (all Owners) Include(writers Writer) bool {
	return slices.ContainsFunc(all, func(o owner) bool { return o.writer&writers != 0 })
}

// AreOnly reports that some of the writers own the value, and nobody else owns any of it.
func (all Owners) AreOnly(writers Writer) bool { return len(all) > 0 && !all.Include(^writers) }

// AsApplied returns the JSON patch by which the fields that Helm has written count as applied on the server side, or nil
// if they do already. The API server takes one manager's updates and its applies for those of two rivals.
func AsApplied(live runtime.Object) ([]byte, error) {
	return csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(object.FieldManager), object.FieldManager)
}
