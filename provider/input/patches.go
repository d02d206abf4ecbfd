package input

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// readPatches reads the input of that name, and reports whether there are more, which are not known yet.
func readPatches(in *Inputs) (patches []kustomize.Patch, unknown bool, err error) {
	unknown = in.Patches.IsComputed()
	var aliases yamltext.Budget
	for i, item := range props.Items(in.Patches) {
		entry := property.NewMap(map[string]property.Value{"": item})
		target, body := props.At(entry, "", "target"), props.At(entry, "", "patch")
		if target.HasComputed() || body.IsComputed() {
			unknown = true
			continue
		}
		patch := kustomize.Patch{Name: fmt.Sprintf("patches[%d]", i)}
		props.Recode(props.Plain(target), &patch.Target)
		bodies, err := in.files.readBodies(patch.Name, body, &aliases)
		if err != nil {
			return nil, false, err
		}
		for _, patch.Body = range bodies {
			revealStructure(patch.Body)
			alone := draft.Values{Patches: []kustomize.Patch{patch}}
			if err := alone.KnownPatches()[0].Validate(); err != nil && !alone.HasUnknowns() {
				return nil, false, fmt.Errorf("%s: %w", patch.Name, err)
			}
			patches = append(patches, patch)
		}
	}
	return patches, unknown, nil
}

// readBodies returns the documents of a patch that is given as text, as a file, or as a map or a list.
func (f Files) readBodies(name string, body property.Value, aliases *yamltext.Budget) (bodies []any, err error) {
	var text []byte
	switch {
	case body.IsString():
		text = []byte(body.AsString())
	case body.IsAsset():
		if text, err = f.read(body.AsAsset()); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	default:
		value, err := f.value(name+".patch", body, false)
		return []any{value}, err
	}
	if err = aliases.Spend(string(text)); err == nil {
		bodies, err = object.ReadStream(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(bodies) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	if body.Secret() {
		hide(bodies)
	}
	return bodies, nil
}

// revealStructure takes the secrecy off what a patch does and where, so that it still applies with its secrets altered.
func revealStructure(body any) {
	switch v := body.(type) {
	case []any:
		for _, item := range v {
			operation, _ := item.(map[string]any)
			reveal(operation, "op", "path", "from")
		}
	case map[string]any:
		reveal(v, "apiVersion", "kind")
		revealDirectives(v)
	}
}

func revealDirectives(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			revealDirectives(item)
		}
	case map[string]any:
		reveal(v, "$patch")
		for _, item := range v {
			revealDirectives(item)
		}
	}
}
