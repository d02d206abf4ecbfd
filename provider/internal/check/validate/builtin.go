package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Typed returns an object of a built-in kind as the API server decodes it, with its defaults. It is nil for another kind,
// CustomResourceDefinition included, and where a value has the wrong type. The faults are those of decoding.
func Typed(o object.Object) (builtin.Object, []Fault) {
	typed := builtin.New(o.GroupVersionKind())
	if typed == nil {
		return nil, nil
	}
	r := &report{of: o}
	if r.decode(nil, o.Object, typed); r.failed() {
		for i := range r.faults {
			r.faults[i].Undecodable = !r.faults[i].Warning
		}
		return nil, r.sorted()
	}
	builtin.Default(typed)
	return typed, r.sorted()
}

// BuiltIn checks an object of one of Kubernetes' own kinds as the API server does on create, if live is nil, or else on
// update. o is the whole object as it is to be stored. It says nothing about a kind that Typed doesn't know.
func (s Server) BuiltIn(o object.Object, live *unstructured.Unstructured) []Fault {
	return s.unlessOlder(o.GroupVersionKind().Version, byOurRules(o, live))
}

func byOurRules(o object.Object, live *unstructured.Unstructured) []Fault {
	typed, faults := Typed(o)
	if typed == nil {
		return faults
	}
	if prefix := typed.GetGenerateName(); typed.GetName() == "" && prefix != "" {
		typed.SetName(generatedName(prefix))
	}
	r := &report{of: o, faults: faults}
	var verdict builtin.Verdict
	var err error
	if old := typedLive(o, live); old != nil {
		verdict, err = builtin.Update(typed, old)
	} else {
		verdict, err = builtin.Create(typed)
	}
	if err != nil {
		r.warn("", "not checked, since %v", err)
	}
	for _, err := range verdict.Errors {
		r.add(r.locate(err))
	}
	for _, warning := range verdict.Warnings {
		r.add(fromWarning(warning))
	}
	if live != nil && r.failed() {
		r.markImmutable(live)
	}
	return r.sorted()
}

// typedLive is nil unless live is at the version of o.
func typedLive(o object.Object, live *unstructured.Unstructured) builtin.Object {
	if live == nil || live.GroupVersionKind() != o.GroupVersionKind() {
		return nil
	}
	old, _ := Typed(object.Object{Unstructured: live})
	return old
}

// internalPaths undoes the ways in which the server's paths differ from a manifest's.
var internalPaths = strings.NewReplacer("template.labels", "template.metadata.labels", "template.annotations", "template.metadata.annotations")

// locate is translate, with the path at which the manifest has the field.
func (r *report) locate(err *field.Error) Fault {
	f := r.translate(err)
	f.Path = internalPaths.Replace(f.Path)
	if r.of.Kind() == object.Job && f.Path == "spec.template.metadata.labels" && f.Value == r.of.GetName() {
		// The server makes a label of a Job's name.
		f.Path = "metadata.name"
	}
	return f
}

// fromWarning reads a warning of the server's, which by convention starts with the field that it is about.
func fromWarning(text string) Fault {
	f := Fault{Detail: text, Warning: true, Echo: true}
	if path, detail, cut := strings.Cut(text, ": "); cut && !strings.Contains(path, " ") {
		f.Path, f.Detail = path, detail
	}
	return f
}
