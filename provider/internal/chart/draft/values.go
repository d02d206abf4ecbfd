package draft

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// Unknown stands in Values for what is not known yet.
type Unknown struct{}

// Secret wraps a string or a number in Values.
type Secret struct{ Value any }

// Values are a chart's values files and inline values, in the order that they merge.
type Values struct {
	Layers []map[string]any
	// Public holds the layers without what is inside secret maps and files, if there are any of those.
	Public []map[string]any
	// Files holds the values files as they were written, with their anchors.
	Files []values.File
	// Patches have bodies that may hold what is secret or unknown, as a layer may.
	Patches []kustomize.Patch
	// UnknownLayer says that a whole layer or patch is unknown, so that nothing can be told from a render.
	UnknownLayer bool
}

// absent, as a placeholder, leaves an unknown value out, so that the chart's default applies.
type absent struct{}

// variant says what a render gets in place of unknown and secret values.
type variant struct {
	placeholder any
	altered     bool
	// floats leaves all numbers as `helm -f` gives them.
	floats bool
}

// The first placeholder that renders is used. Whatever differs between them depends on an unknown value.
var placeholders = []any{"unknown", "7", absent{}, "", "unknown:7", "https://unknown.invalid:7/path"}

// Merged returns the values without those that are unknown.
func (v Values) Merged() (map[string]any, error) { return v.merged(variant{placeholder: absent{}}) }

// MergedWith returns the values with a placeholder for each that is unknown, and with numbers as a chart's defaults have them.
func (v Values) MergedWith(placeholder any) (map[string]any, error) {
	return v.merged(variant{placeholder: placeholder, floats: true})
}

func (v Values) merged(as variant) (map[string]any, error) {
	layers := make([]map[string]any, len(v.Layers))
	for i, layer := range v.Layers {
		layers[i], _ = as.resolve(layer).(map[string]any)
	}
	merged, err := values.Merge(layers...)
	if !as.floats {
		merged = values.ForTemplates(merged)
	}
	return merged, err
}

// KnownPatches returns the patches without what is unknown in them.
func (v Values) KnownPatches() []kustomize.Patch { return v.patches(variant{placeholder: absent{}}) }

func (v Values) patches(as variant) []kustomize.Patch {
	patches := slices.Clone(v.Patches)
	for i := range patches {
		patches[i].Body = as.resolve(patches[i].Body)
	}
	return patches
}

func (as variant) resolve(value any) any {
	switch v := value.(type) {
	case map[string]any:
		resolved := make(map[string]any, len(v))
		for key, item := range v {
			if item = as.resolve(item); item != (absent{}) {
				resolved[key] = item
			}
		}
		return resolved
	case []any:
		resolved := make([]any, 0, len(v))
		for _, item := range v {
			if item = as.resolve(item); item != (absent{}) {
				resolved = append(resolved, item)
			}
		}
		return resolved
	case Unknown:
		return as.placeholder
	case Secret:
		if as.altered {
			return alter(v.Value)
		}
		return v.Value
	}
	return value
}

// alter changes every letter and digit of a secret, and keeps its shape so that templates still accept it.
func alter(secret any) any {
	switch v := secret.(type) {
	case float64:
		return v + 1
	case int64:
		return v ^ 1
	case uint64:
		return v ^ 1
	case string:
		return alterText(v)
	}
	return secret
}

func alterText(text string) string {
	altered := strings.Map(func(r rune) rune {
		// Hexadecimal stays hexadecimal, and a number gains no leading zero.
		for _, span := range []string{"af", "gz", "AF", "GZ", "19"} {
			if r == rune(span[1]) {
				return rune(span[0])
			}
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r + 1
		}
		return r
	}, text)
	if altered == text && text != "" {
		return text + "x"
	}
	return altered
}

// HasUnknowns reports whether any value is unknown.
func (v Values) HasUnknowns() bool {
	found := v.UnknownLayer
	v.leaves(func(leaf any) { found = found || leaf == Unknown{} })
	return found
}

// Secrets returns the secret values as text. Small numbers are left out: masking them would hide revisions and counts.
func (v Values) Secrets() (texts []string, found bool) {
	v.leaves(func(leaf any) {
		secret, ok := leaf.(Secret)
		found = found || ok
		switch value := secret.Value.(type) {
		case string:
			texts = append(texts, value)
		case int64:
			texts = append(texts, strconv.FormatInt(value, 10))
		case uint64:
			texts = append(texts, strconv.FormatUint(value, 10))
		case float64:
			if math.Abs(value) >= 1000 {
				texts = append(texts, strconv.FormatFloat(value, 'f', -1, 64), strconv.FormatFloat(value, 'g', -1, 64))
			}
		}
	})
	return texts, found
}

// secretKeys returns the keys that only secret maps and files have.
func (v Values) secretKeys() (keys []string) {
	if v.Public == nil {
		return nil
	}
	public := map[string]bool{}
	for _, layer := range v.Public {
		walk(layer, func(key string) { public[key] = true }, func(any) {})
	}
	for _, layer := range v.Layers {
		walk(layer, func(key string) { keys = append(keys, key) }, func(any) {})
	}
	return slices.DeleteFunc(keys, func(key string) bool { return public[key] })
}

// secretParts returns the texts inside secrets that are JSON or YAML documents, which a template may take apart.
func (v Values) secretParts() (parts []string) {
	secrets, _ := v.Secrets()
	for _, secret := range secrets {
		var document any
		if new(yamltext.Budget).Spend(secret) != nil || yaml.Unmarshal([]byte(secret), &document) != nil {
			continue
		}
		walk(document, func(string) {}, func(leaf any) {
			if text, ok := leaf.(string); ok && text != secret && isQuotable(text) {
				parts = append(parts, text)
			}
		})
	}
	return parts
}

func (v Values) leaves(visit func(any)) { v.walk(func(string) {}, visit) }

func (v Values) walk(key func(string), leaf func(any)) {
	for _, layer := range v.Layers {
		walk(layer, key, leaf)
	}
	for _, patch := range v.Patches {
		walk(patch.Body, key, leaf)
	}
}

// walk visits each key and each scalar of a JSON-like value.
func walk(value any, key func(string), leaf func(any)) {
	switch node := value.(type) {
	case map[string]any:
		for name, item := range node {
			key(name)
			walk(item, key, leaf)
		}
	case []any:
		for _, item := range node {
			walk(item, key, leaf)
		}
	default:
		leaf(value)
	}
}

// hasIntegers reports whether the templates are given any number in another type than by `helm -f`.
func (v Values) hasIntegers(as variant) bool {
	integers, _ := v.merged(as)
	as.floats = true
	floats, _ := v.merged(as)
	return !reflect.DeepEqual(integers, floats)
}
