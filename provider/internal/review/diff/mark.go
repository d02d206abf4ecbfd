package diff

import (
	"encoding/json"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

// Mark says how a scalar is shown. Each but Default is also the text that stands in its place.
type Mark string

// The marks.
const (
	Secret    Mark = redact.Mask
	Generated Mark = "(generated)"
	Unknown   Mark = "(unknown)"
	// Withheld is for an old value of which nothing says whether it is secret.
	Withheld Mark = "(hidden)"
	// NotKnown is for an old value of which only a digest is kept.
	NotKnown Mark = "(not known)"
	// Default is for a value that the API server fills in.
	Default Mark = "(default)"
)

// Marked is a scalar with a mark. It is compared by its value, and printing or encoding it never gives away a hidden one.
type Marked struct {
	Value any
	As    Mark
}

// Shown returns what may be shown of a scalar, and any other value as it is.
func Shown(value any) any {
	if m, marked := value.(Marked); marked && m.As != Default {
		return string(m.As)
	}
	return Plain(value)
}

// HasMark reports a scalar with a mark.
func HasMark(value any, mark Mark) bool {
	m, marked := value.(Marked)
	return marked && m.As == mark
}

func (m Marked) String() string { return fmt.Sprint(Shown(m)) }

// MarshalJSON implements json.Marshaler.
func (m Marked) MarshalJSON() ([]byte, error) { return json.Marshal(Shown(m)) }

// Plain returns a scalar without its mark, and any other value as it is.
func Plain(value any) any {
	if m, marked := value.(Marked); marked {
		return m.Value
	}
	return value
}

// MapScalars returns a copy of an object's content in which each scalar is converted. Paths are as in Fields.
func MapScalars(content map[string]any, convert func(path string, scalar any) any) map[string]any {
	var walk func(path string, value any) any
	walk = func(path string, value any) any {
		if scalar(value) {
			return convert(path, value)
		}
		return mapParts(path, value, walk)
	}
	converted, _ := walk("", content).(map[string]any)
	return converted
}

// Scalars returns those of an object's content by their paths.
func Scalars(content map[string]any) map[string]any {
	all := map[string]any{}
	MapScalars(content, func(path string, value any) any {
		all[path] = value
		return value
	})
	return all
}
