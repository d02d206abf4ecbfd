// Package props reads, converts and compares Pulumi's property values.
package props

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"google.golang.org/protobuf/types/known/structpb"
)

// Unknown is a value that a preview doesn't have yet.
var Unknown = property.New(property.Computed)

var wire = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true}

// Unmarshal reads properties as the engine sends them.
func Unmarshal(properties *structpb.Struct) (property.Map, error) {
	decoded, err := plugin.UnmarshalProperties(properties, wire)
	return resource.FromResourcePropertyMap(decoded), err
}

// Marshal is the reverse of Unmarshal.
func Marshal(properties property.Map) (*structpb.Struct, error) {
	return plugin.MarshalProperties(resource.ToResourcePropertyMap(properties), wire)
}

// From converts anything that encodes as JSON.
func From(value any) property.Value {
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
			items[i] = From(item)
		}
		return property.New(items)
	case map[string]any:
		entries := make(map[string]property.Value, len(v))
		for key, item := range v {
			entries[key] = From(item)
		}
		return property.New(entries)
	}
	var plain any
	Recode(value, &plain)
	return From(plain)
}

// Plain returns a property as plain data, without the parts that are unknown or are not JSON.
func Plain(v property.Value) any {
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
			items = append(items, Plain(item))
		}
		return items
	case v.IsMap():
		entries := map[string]any{}
		for key, item := range v.AsMap().All {
			if plain := Plain(item); plain != nil {
				entries[key] = plain
			}
		}
		return entries
	}
	return nil
}

// Recode copies what fits from one JSON-like value into another.
func Recode(from, into any) {
	if data, err := json.Marshal(from); err == nil {
		_ = json.Unmarshal(data, into)
	}
}

// At follows keys into nested maps. What is inside a secret is secret, and what is inside an unknown is unknown.
func At(properties property.Map, keys ...string) property.Value {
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

// Text is At for a string, and empty for any other value.
func Text(properties property.Map, keys ...string) string {
	text, _ := Plain(At(properties, keys...)).(string)
	return text
}

// Items returns the items of a list, which are secret if it is, and nothing for any other value.
func Items(list property.Value) []property.Value {
	if !list.IsArray() {
		return nil
	}
	items := list.AsArray().AsSlice()
	for i, item := range items {
		items[i] = item.WithSecret(item.Secret() || list.Secret())
	}
	return items
}

// ScalarText is empty for all but a string or a number.
func ScalarText(v property.Value) string {
	switch {
	case v.IsString():
		return v.AsString()
	case v.IsNumber():
		return strconv.FormatFloat(v.AsNumber(), 'f', -1, 64)
	}
	return ""
}

// Convert converts a value and then its parts, in order, unless convert says that it is done. An index is a float64.
func Convert(path []any, v property.Value, convert func(path []any, v property.Value) (_ property.Value, done bool)) property.Value {
	v, done := convert(path, v)
	switch {
	case done:
	case v.IsMap():
		entries := v.AsMap().AsMap()
		for key, item := range v.AsMap().AllStable {
			entries[key] = Convert(append(path, key), item, convert)
		}
		return property.WithGoValue(v, property.NewMap(entries))
	case v.IsArray():
		items := v.AsArray().AsSlice()
		for i, item := range items {
			items[i] = Convert(append(path, float64(i)), item, convert)
		}
		return property.WithGoValue(v, property.NewArray(items))
	}
	return v
}

// Seconds converts a timeout as Pulumi gives it.
func Seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
