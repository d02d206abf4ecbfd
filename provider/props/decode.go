package props

import (
	"encoding/json"
	"errors"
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

// Failure says what is wrong with one property.
type Failure = p.CheckFailure

// Failures are those of a resource's inputs, or of the provider's settings.
type Failures []Failure

// Add notes a failure of the property at a path.
func (f *Failures) Add(path, format string, args ...any) {
	*f = append(*f, Failure{Property: path, Reason: fmt.Sprintf(format, args...)})
}

// Err is nil if there are none.
func (f Failures) Err() error {
	var errs []error
	for _, failure := range f {
		errs = append(errs, errors.New(failure.Reason))
	}
	return errors.Join(errs...)
}

// Decoder checks properties against their table, and fills in defaults. What is unknown counts as absent.
type Decoder struct {
	// FromText accepts a value of any type as JSON text, which is how config arrives.
	FromText bool
	Failures Failures
}

// Decode puts properties in the places that their fields point to.
func (d *Decoder) Decode(fields []spec.Field, properties property.Map) {
	assign(fields, properties, d.fields("", fields, properties))
}

func assign(fields []spec.Field, properties property.Map, plain map[string]any, path ...string) {
	for _, f := range fields {
		path := append(slices.Clip(path), f.Name)
		switch into := f.Into.(type) {
		case nil:
			inner, _ := plain[f.Name].(map[string]any)
			assign(f.Type.Fields, properties, inner, path...)
		case *property.Value:
			*into = At(properties, path...)
		case *time.Duration:
			count, _ := plain[f.Name].(float64)
			*into = Seconds(count)
		default:
			Recode(plain[f.Name], into)
		}
	}
}

func (d *Decoder) fields(path string, fields []spec.Field, properties property.Map) map[string]any {
	for name := range properties.AllStable {
		if !strings.HasPrefix(name, "__") && !slices.ContainsFunc(fields, func(f spec.Field) bool { return f.Name == name }) {
			d.Failures.Add(tree.Field(path, name), "%s is not a known setting", tree.Field(path, name))
		}
	}
	plain := map[string]any{}
	for _, f := range fields {
		value, inner := properties.Get(f.Name), tree.Field(path, f.Name)
		if value.IsNull() && f.Required {
			d.Failures.Add(inner, "%s is required", inner)
		}
		plain[f.Name] = d.value(inner, f.Type, value)
		if plain[f.Name] == nil {
			plain[f.Name] = f.Default
		}
	}
	return plain
}

func (d *Decoder) value(path string, t spec.Type, v property.Value) any {
	if v.IsNull() || v.IsComputed() || t.Kind == spec.Any {
		return nil
	}
	if d.FromText {
		v = coerce(t.Kind, v)
	}
	switch {
	case t.Kind == spec.Asset && v.IsAsset():
		return nil
	case t.Kind == spec.String && v.IsString():
		return v.AsString()
	case t.Kind == spec.Switch && !v.IsMap() && !v.IsArray():
		return fmt.Sprint(Plain(v))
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
	d.Failures.Add(path, "%s must be %s", path, expectation(t))
	return nil
}

func coerce(kind spec.Kind, v property.Value) property.Value {
	switch {
	case kind == spec.String && v.IsNumber():
		return property.New(strconv.FormatFloat(v.AsNumber(), 'f', -1, 64))
	case kind != spec.String && kind != spec.Enum && v.IsString():
		var parsed any
		if json.Unmarshal([]byte(v.AsString()), &parsed) == nil {
			return From(parsed)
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

// MarkSecrets makes secret the fields that their table calls so.
func MarkSecrets(fields []spec.Field, properties property.Map) property.Map {
	for _, f := range fields {
		switch value := properties.Get(f.Name); {
		case value.IsNull():
		case f.Secret:
			properties = properties.Set(f.Name, value.WithSecret(true))
		case f.Type.Kind == spec.Object && value.IsMap():
			properties = properties.Set(f.Name, property.WithGoValue(value, MarkSecrets(f.Type.Fields, value.AsMap())))
		}
	}
	return properties
}
