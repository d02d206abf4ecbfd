package provider

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// decoder checks properties against their table, and fills in defaults. What is unknown counts as absent.
type decoder struct {
	// fromText accepts a value of any type as JSON text, which is how config arrives.
	fromText bool
	failures []p.CheckFailure
}

func (d *decoder) fail(path, format string, args ...any) {
	d.failures = append(d.failures, p.CheckFailure{Property: path, Reason: fmt.Sprintf(format, args...)})
}

// decode puts properties in the places that their fields point to, and returns the places of those that are partly unknown.
func (d *decoder) decode(fields []spec.Field, properties property.Map) (unknowns map[any]bool) {
	unknowns = map[any]bool{}
	var assign func(fields []spec.Field, plain map[string]any, path ...string)
	assign = func(fields []spec.Field, plain map[string]any, path ...string) {
		for _, f := range fields {
			path := append(slices.Clip(path), f.Name)
			value := at(properties, path...)
			switch into := f.Into.(type) {
			case nil:
				inner, _ := plain[f.Name].(map[string]any)
				assign(f.Type.Fields, inner, path...)
				continue
			case *property.Value:
				*into = value
			case *time.Duration:
				count, _ := plain[f.Name].(float64)
				*into = seconds(count)
			default:
				recode(plain[f.Name], into)
			}
			unknowns[f.Into] = value.HasComputed()
		}
	}
	assign(fields, d.fields("", fields, properties))
	return unknowns
}

func (d *decoder) fields(path string, fields []spec.Field, properties property.Map) map[string]any {
	for name := range properties.AllStable {
		if !strings.HasPrefix(name, "__") && !slices.ContainsFunc(fields, func(f spec.Field) bool { return f.Name == name }) {
			d.fail(tree.Field(path, name), "%s is not a known setting", tree.Field(path, name))
		}
	}
	plain := map[string]any{}
	for _, f := range fields {
		value, inner := properties.Get(f.Name), tree.Field(path, f.Name)
		if value.IsNull() && f.Required {
			d.fail(inner, "%s is required", inner)
		}
		if plain[f.Name] = d.value(inner, f.Type, value); plain[f.Name] == nil {
			plain[f.Name] = f.Default
		}
	}
	return plain
}

func (d *decoder) value(path string, t spec.Type, v property.Value) any {
	if v.IsNull() || v.IsComputed() || t.Kind == spec.Any {
		return nil
	}
	if d.fromText {
		v = coerce(t.Kind, v)
	}
	switch {
	case t.Kind == spec.Asset && v.IsAsset():
		return nil
	case t.Kind == spec.String && v.IsString():
		return v.AsString()
	case t.Kind == spec.Boolean && v.IsBool():
		return v.AsBool()
	case t.Kind == spec.Number && v.IsNumber() && v.AsNumber() >= 0,
		t.Kind == spec.Integer && v.IsNumber() && v.AsNumber() >= 0 && v.AsNumber() <= math.MaxInt32 && v.AsNumber() == math.Trunc(v.AsNumber()):
		return v.AsNumber()
	case t.Kind == spec.Enum && v.IsString() && slices.ContainsFunc(t.Choices, func(c spec.Choice) bool { return c.Value == v.AsString() }):
		return v.AsString()
	case t.Kind == spec.Object && v.IsMap():
		return d.fields(path, t.Fields, v.AsMap())
	case t.Kind == spec.List && v.IsArray():
		items := []any{}
		for i, item := range v.AsArray().All {
			if plain := d.value(path+tree.Index(i), *t.Element, item); plain != nil {
				items = append(items, plain)
			}
		}
		return items
	case t.Kind == spec.Map && v.IsMap():
		entries := map[string]any{}
		for key, item := range v.AsMap().AllStable {
			if plain := d.value(tree.Field(path, key), *t.Element, item); plain != nil {
				entries[key] = plain
			}
		}
		return entries
	}
	// The value is not quoted, since it may be secret.
	d.fail(path, "%s must be %s", path, expectation(t))
	return nil
}

func coerce(kind spec.Kind, v property.Value) property.Value {
	switch {
	case kind == spec.String && v.IsNumber():
		return property.New(strconv.FormatFloat(v.AsNumber(), 'f', -1, 64))
	case kind != spec.String && kind != spec.Enum && v.IsString():
		var parsed any
		if json.Unmarshal([]byte(v.AsString()), &parsed) == nil {
			return toProperty(parsed)
		}
	}
	return v
}

func expectation(t spec.Type) string {
	switch t.Kind {
	case spec.Enum:
		var choices []string
		for _, choice := range t.Choices {
			choices = append(choices, choice.Value)
		}
		return "one of " + strings.Join(choices, ", ")
	case spec.Asset:
		return "an asset, such as a FileAsset or a StringAsset"
	case spec.Integer:
		return "a whole number, and not negative"
	case spec.Number:
		return "a number, and not negative"
	case spec.Object:
		return "an object"
	}
	return "a " + string(t.Kind)
}

// markSecrets makes secret the fields that their table calls so.
func markSecrets(fields []spec.Field, properties property.Map) property.Map {
	for _, f := range fields {
		switch value := properties.Get(f.Name); {
		case value.IsNull():
		case f.Secret:
			properties = properties.Set(f.Name, value.WithSecret(true))
		case f.Type.Kind == spec.Object && value.IsMap():
			properties = properties.Set(f.Name, property.WithGoValue(value, markSecrets(f.Type.Fields, value.AsMap())))
		}
	}
	return properties
}

// toProperty converts anything that encodes as JSON.
func toProperty(value any) property.Value {
	switch v := value.(type) {
	case nil:
		return property.New(property.Null)
	case property.Value:
		return v
	case int64:
		return property.New(float64(v))
	case bool:
		return property.New(v)
	case float64:
		return property.New(v)
	case string:
		return property.New(v)
	case []any:
		items := make([]property.Value, len(v))
		for i, item := range v {
			items[i] = toProperty(item)
		}
		return property.New(items)
	case map[string]any:
		entries := make(map[string]property.Value, len(v))
		for key, item := range v {
			entries[key] = toProperty(item)
		}
		return property.New(entries)
	}
	var plain any
	recode(value, &plain)
	return toProperty(plain)
}

// known returns a property as plain data, without the parts that are unknown or are not JSON.
func known(v property.Value) any {
	switch {
	case v.IsBool():
		return v.AsBool()
	case v.IsNumber():
		return v.AsNumber()
	case v.IsString():
		return v.AsString()
	case v.IsArray():
		items := []any{}
		for _, item := range v.AsArray().All {
			items = append(items, known(item))
		}
		return items
	case v.IsMap():
		entries := map[string]any{}
		for key, item := range v.AsMap().All {
			if plain := known(item); plain != nil {
				entries[key] = plain
			}
		}
		return entries
	}
	return nil
}

// recode copies what fits from one JSON-like value into another.
func recode(from, into any) {
	if data, err := json.Marshal(from); err == nil {
		_ = json.Unmarshal(data, into)
	}
}

// at follows keys into nested maps. What is inside a secret is secret, and what is inside an unknown is unknown.
func at(properties property.Map, keys ...string) property.Value {
	v := property.New(properties)
	for _, key := range keys {
		if v.IsComputed() {
			break
		}
		if !v.IsMap() {
			return property.New(property.Null)
		}
		inner := v.AsMap().Get(key)
		v = inner.WithSecret(inner.Secret() || v.Secret())
	}
	return v
}

func textAt(properties property.Map, keys ...string) string {
	text, _ := known(at(properties, keys...)).(string)
	return text
}
