// Package validate finds, without a cluster, the reasons why an API server would refuse a chart's objects.
//
// An error is something that a plain create or patch rejects. Whatever the server only warns about, and whatever depends
// on the server's version, is a warning: a false error would block a chart that installs. Nothing here does I/O or
// changes its arguments.
package validate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Fault is one thing wrong with one object.
type Fault struct {
	// Source is the template that the object came from.
	Source string
	Object object.Key
	// Path is the field at fault, or empty for the object as a whole.
	Path string
	// Detail never quotes a value from a Secret.
	Detail string
	// Warning means that the object can still be written.
	Warning bool
	// Missing means that a required value is absent, so a mutating webhook may yet supply it.
	Missing bool
	// Immutable means that a new object could have the field as it is wanted.
	Immutable bool
}

// Fails reports whether any of the faults is an error.
func Fails(faults []Fault) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool { return !f.Warning })
}

// String is "template: Kind namespace/name: field.path: detail", without the parts that are empty.
func (f Fault) String() string {
	parts := []string{f.Source, strings.TrimSpace(f.Object.String()), f.Path, f.Detail}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// report collects the faults of one object.
type report struct {
	of     object.Object
	faults []Fault
}

func (r *report) add(f Fault) {
	f.Source, f.Object = r.of.Source, r.of.Key()
	r.faults = append(r.faults, f)
}

func (r *report) fail(path, format string, args ...any) {
	r.add(Fault{Path: path, Detail: fmt.Sprintf(format, args...)})
}

func (r *report) warn(path, format string, args ...any) {
	r.add(Fault{Path: path, Detail: fmt.Sprintf(format, args...), Warning: true})
}

// reject records errors from Kubernetes' own validation.
func (r *report) reject(errs ...*field.Error) {
	for _, err := range errs {
		r.add(r.translate(err))
	}
}

func (r *report) translate(err *field.Error) Fault {
	f := Fault{Path: err.Field, Missing: err.Type == field.ErrorTypeRequired}
	if f.Path == "<nil>" {
		f.Path = ""
	}
	f.Detail = strings.ToLower(err.Type.String())
	switch err.Type {
	case field.ErrorTypeInvalid, field.ErrorTypeNotSupported, field.ErrorTypeDuplicate, field.ErrorTypeNotFound:
		f.Detail += r.quote(err.BadValue)
	}
	// OpenAPI messages repeat the path.
	if detail := strings.TrimPrefix(err.Detail, err.Field+" in body "); detail != "" {
		f.Detail += ": " + detail
	}
	return f
}

const longestQuote = 80

// quote returns a space and the value, or nothing if the value should not be shown. A string appears verbatim or not at
// all, because the caller could not mask a secret that had been cut short or escaped.
func (r *report) quote(value any) string {
	if r.of.Kind() == object.Secret {
		return ""
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		if quoted := strconv.Quote(v.String()); v.Len() <= longestQuote && len(quoted) == v.Len()+2 {
			return " " + quoted
		}
	case v.Kind() == reflect.Bool, v.CanInt(), v.CanFloat():
		return fmt.Sprint(" ", value)
	}
	return ""
}

func (r *report) failed() bool { return Fails(r.faults) }

// sorted returns the faults in a stable order, since most are found by ranging over maps.
func (r *report) sorted() []Fault {
	slices.SortFunc(r.faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.Compact(r.faults)
}
