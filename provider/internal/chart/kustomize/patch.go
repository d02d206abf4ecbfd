package kustomize

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Each `copy` operation can double an object, and the API server takes none of more than 3 MiB.
func init() { jsonpatch.AccumulatedCopySizeLimit = 3 << 20 }

// MaxPatching is the most bytes that all patches may lay on objects, each counted once for each object that it matches.
const MaxPatching = 16 << 20

// Patch is one edit of rendered objects.
type Patch struct {
	// Name is how messages refer to it.
	Name string
	// Target is nil for a strategic merge patch that names its object.
	Target *Target
	// Body is a list for a JSON patch, and a map for a strategic merge patch.
	Body any
}

// Validate reports a patch that could not be applied to any object.
func (p Patch) Validate() error {
	_, err := p.matcher()
	return err
}

func (p Patch) matcher() (*matcher, error) {
	fields, merges := p.Body.(map[string]any)
	if _, isJSONPatch := p.Body.([]any); !merges && !isJSONPatch {
		return nil, errors.New("a patch must be a map, which is merged, or a list of JSON patch operations")
	}
	if p.Target != nil {
		return p.Target.matcher()
	}
	named := object.Object{Unstructured: &unstructured.Unstructured{Object: fields}}
	switch {
	case !merges:
		return nil, errors.New("a JSON patch needs a target")
	case named.GetAPIVersion() == "" || named.GetKind() == "" || named.GetName() == "":
		return nil, errors.New("a patch without a target needs an apiVersion, a kind and a metadata.name")
	}
	return targetNamedBy(named).matcher()
}

// Result is what came of some patches.
type Result struct {
	// Edited holds the new form of each patched object, by its index. A deleted one has no content.
	Edited map[int]object.Object
	// Unmatched names the patches that found no object.
	Unmatched []string
}

// Apply applies patches in turn, each to the objects as the earlier ones left them. It changes none of its arguments.
// namespaceOf says where an object goes.
func Apply(ctx context.Context, objects []object.Object, patches []Patch, namespaceOf func(object.Object) string) (Result, error) {
	result := Result{Edited: map[int]object.Object{}}
	objects = slices.Clone(objects)
	known := indexOf(objects)
	room := MaxPatching
	for _, p := range patches {
		matched, err := p.matching(objects, known, namespaceOf)
		if err != nil {
			return result, fmt.Errorf("%s: %w", p.Name, err)
		}
		if len(matched) == 0 {
			result.Unmatched = append(result.Unmatched, p.Name)
		}
		size := sizeOf(p.Body)
		room -= size * len(matched)
		for _, i := range matched {
			if room < 0 {
				return result, fmt.Errorf("%s matches %d objects, and with it the patches write more than the limit of %d MiB: narrow its target",
					p.Name, len(matched), MaxPatching>>20)
			}
			if err := context.Cause(ctx); err != nil {
				return result, err
			}
			o := objects[i]
			if objects[i], err = p.applyTo(o); err != nil {
				return result, fmt.Errorf("%s can't be applied to %s (%s): %w", p.Name, o.Key(), o.Source, p.withoutData(o, err))
			}
			result.Edited[i] = objects[i]
			known.note(i, objects[i])
			if _, operations := p.Body.([]any); operations {
				// A `copy` adds more than its own text.
				room -= max(0, sizeOf(objects[i].Unstructured)-sizeOf(o.Unstructured)-size)
			}
		}
	}
	return result, nil
}

// matching returns the indexes of the objects that the patch is for.
func (p Patch) matching(objects []object.Object, known *index, namespaceOf func(object.Object) string) (indexes []int, err error) {
	target, err := p.matcher()
	if err != nil {
		return nil, err
	}
	for _, i := range known.candidates(target) {
		if o := objects[i]; o.Unstructured != nil && target.matches(o, namespaceOf(o)) {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

func sizeOf(value any) int {
	data, _ := json.Marshal(value) // One that doesn't encode fails when it is applied.
	return len(data)
}

func (p Patch) applyTo(o object.Object) (patched object.Object, err error) {
	// Kustomize panics on some shapes that it doesn't expect.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	var data []byte
	if fields, merges := p.Body.(map[string]any); merges {
		data, err = merge(o, fields)
	} else {
		data, err = operate(o, p.Body)
	}
	if err != nil || data == nil {
		return patched, err
	}
	patched = object.Object{Unstructured: &unstructured.Unstructured{}, Source: o.Source}
	return patched, json.Unmarshal(data, &patched.Object)
}

// merge returns the JSON of o after a strategic merge patch, or nil if the patch deletes it.
func merge(o object.Object, fields map[string]any) ([]byte, error) {
	// As in Kustomize, what a merge says of an object's identity changes nothing.
	body := object.Object{Unstructured: &unstructured.Unstructured{Object: maps.Clone(fields)}}.Without("name", "namespace")
	body.SetGroupVersionKind(o.GroupVersionKind())
	patch, err := toNode(body.Object)
	if err != nil {
		return nil, err
	}
	shield := newShield()
	node, err := toNode(shield.cover(o.Object, []any{body.Object}).(map[string]any))
	if err != nil {
		return nil, err
	}
	nodes, err := patchstrategicmerge.Filter{Patch: patch}.Filter([]*yaml.RNode{node})
	if err != nil || len(nodes) == 0 || nodes[0].IsNilOrEmpty() {
		return nil, err
	}
	// A new value inherits the quotes of the old one, so printing the result would turn a number into text. Its tag is right.
	var content map[string]any
	if err := nodes[0].YNode().Decode(&content); err != nil {
		return nil, err
	}
	return json.Marshal(tree.Copy(content, shield.uncover))
}

// operate returns the JSON of o after a JSON patch. It calls Kustomize's library for those directly, because Kustomize's
// filter rounds every integer of the object to 53 bits.
func operate(o object.Object, operations any) ([]byte, error) {
	text, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(o.Object)
	if err != nil {
		return nil, err
	}
	return patch.Apply(data)
}

func toNode(content map[string]any) (*yaml.RNode, error) {
	text, err := object.Encode(content)
	if err != nil {
		return nil, err
	}
	return yaml.Parse(text + "\n")
}
