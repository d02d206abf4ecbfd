package engine

import (
	"maps"
	"reflect"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// Convert makes a deep copy of a value in a type of the same shape: one of Helm's from ours, or the other way.
// Fields are matched by name, and one that either type lacks is left out. Only the bytes of files are shared.
func Convert[To any](from any) (to To) {
	convert(reflect.ValueOf(&to).Elem(), reflect.ValueOf(from))
	return to
}

func convert(to, from reflect.Value) {
	switch {
	case from.IsZero():
	case from.Type() == to.Type():
		to.Set(reflect.ValueOf(tree.Copy(from.Interface(), cloneTexts)))
	case from.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		convert(to.Elem(), from.Elem())
	case from.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			convert(to.Index(i), from.Index(i))
		}
	case from.Kind() == reflect.Struct:
		for i := range from.NumField() {
			if field := to.FieldByName(from.Type().Field(i).Name); field.CanSet() {
				convert(field, from.Field(i))
			}
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}

func cloneTexts(value any) any {
	switch v := value.(type) {
	case map[string]string:
		return maps.Clone(v)
	case []string:
		return slices.Clone(v)
	}
	return value
}

// Native is a pointer to a version's own type of chart, which keeps its sub-charts to itself.
type Native[C any] interface {
	Dependencies() []C
	AddDependency(...C)
}

// ToNative is Convert for a chart with its sub-charts.
func ToNative[C Native[C]](chart *Chart) C {
	native := Convert[C](chart)
	for _, subchart := range chart.Subcharts {
		native.AddDependency(ToNative[C](subchart))
	}
	return native
}

// FromNative undoes ToNative.
func FromNative[C Native[C]](native C) *Chart {
	chart := Convert[*Chart](native)
	for _, subchart := range native.Dependencies() {
		chart.Subcharts = append(chart.Subcharts, FromNative(subchart))
	}
	return chart
}
