package typed

import "github.com/pulumi/pulumi/sdk/v3/go/property"

// Spelling says which properties of a value are not named as the chart's keys are. The zero value changes nothing.
// SDKs carry its JSON, so that is a stored format.
type Spelling struct {
	// Keys holds the chart's key for each renamed property of an object.
	Keys map[string]string `json:"keys,omitempty"`
	// Inside holds the spelling of an object's values, by the name of the property.
	Inside map[string]Spelling `json:"inside,omitempty"`
	// Each is the spelling of a list's items, or of the values of a map whose keys the user chooses.
	Each *Spelling `json:"each,omitempty"`
}

// IsZero reports whether every property is named as its key.
func (s Spelling) IsZero() bool {
	return len(s.Keys)+len(s.Inside) == 0 && s.Each == nil
}

// Restore gives values the chart's spelling. It keeps secrets, unknowns, dependencies and keys that it doesn't know.
func (s Spelling) Restore(values property.Value) property.Value {
	switch {
	case s.IsZero():
		return values
	case values.IsMap():
		return property.WithGoValue(values, s.restoreMap(values.AsMap()))
	case values.IsArray() && s.Each != nil:
		items := values.AsArray().AsSlice()
		for i, item := range items {
			items[i] = s.Each.Restore(item)
		}
		return property.WithGoValue(values, items)
	}
	return values
}

func (s Spelling) restoreMap(given property.Map) map[string]property.Value {
	restored := make(map[string]property.Value, given.Len())
	for name, value := range given.All {
		if s.Each != nil {
			restored[name] = s.Each.Restore(value)
		} else {
			restored[name] = s.Inside[name].Restore(value)
		}
	}
	// No key is also the name of another's property, so the order doesn't matter. An untyped program may give both spellings.
	for name, key := range s.Keys {
		if value, found := restored[name]; found {
			restored[key] = merge(restored[key], value)
			delete(restored, name)
		}
	}
	return restored
}
