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
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Fault is one thing wrong with one object.
type Fault struct {
	Check Check
	// Source is the template that the object came from.
	Source string
	Object object.Key
	// Path is the field at fault, or empty for the object as a whole.
	Path string
	// Detail never quotes a value from a Secret.
	Detail string
	// Warning means that the object can still be written.
	Warning bool
	// Missing means that a required value is absent.
	Missing bool
	// Echo means that it is a warning which the API server gives again on the write.
	Echo bool
	// Value is the text at fault, of which Detail may quote parts.
	Value string
	// Causes lists the fields that lead to it, where Path is wider.
	Causes []string
	// By holds the other objects, such as a policy, that it follows from.
	By []object.Key
	// Conditional means that it is a warning only because something unknown may prevent it.
	Conditional bool
	// Explicit means that it comes from what a pod asks for, and not from what it leaves out.
	Explicit bool
	// Privileged means that the pod asks for more than Pod Security's baseline, such as a host path, and would hardly work without.
	Privileged bool
	// Undecodable means that the server refuses the object before any webhook or policy sees it.
	Undecodable bool
	// Narrows means that it is a warning about a CRD, which matters only if that has instances.
	Narrows bool
	// Promoted means that it is an error only by strictChecks.
	Promoted bool

	// unlikely is the end of Detail, if that is a condition which hardly ever holds.
	unlikely string
}

// Faultf describes an error of a whole object.
func Faultf(o object.Object, format string, args ...any) Fault {
	return Fault{Source: o.Source, Object: o.Key(), Detail: fmt.Sprintf(format, args...)}
}

// Refuses reports whether the server refuses the object, or may.
func (f Fault) Refuses() bool { return !f.Warning || f.Conditional }

// Same reports whether two faults of an object say the same.
func (f Fault) Same(other Fault) bool { return f.Path == other.Path && f.Detail == other.Detail }

// Harmless makes a warning of a refusal that doesn't stop this update, and says why.
func (f Fault) Harmless(why string) Fault {
	if f.Refuses() {
		f.Warning = true
		f.Conditional = false
		f.Detail += " (" + why + ")"
	}
	return f
}

// Unless makes a warning of an error, which holds unless a condition does.
func (f Fault) Unless(condition string) Fault {
	if f = f.Presumed(); !f.Warning {
		f.Warning = true
		f.Conditional = true
		f.Detail += " (unless " + condition + ")"
	}
	return f
}

// UnlessUnlikely is Unless for a condition that hardly ever holds.
func (f Fault) UnlessUnlikely(condition string) Fault {
	if f.Warning {
		return f
	}
	softened := f.Unless(condition)
	softened.unlikely = strings.TrimPrefix(softened.Detail, f.Detail)
	return softened
}

// IsLikely reports a refusal that only an unlikely condition would prevent.
func (f Fault) IsLikely() bool { return f.Conditional && f.unlikely != "" }

// Doubted makes a likely refusal one that is only possible.
func (f Fault) Doubted() Fault {
	f.unlikely = ""
	return f
}

// Presumed makes an error again of a likely refusal.
func (f Fault) Presumed() Fault {
	if f.IsLikely() {
		f.Warning = false
		f.Conditional = false
		f.Detail = strings.TrimSuffix(f.Detail, f.unlikely)
		f.unlikely = ""
	}
	return f
}

// Fails reports whether any of the faults is an error.
func Fails(faults []Fault) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool { return !f.Warning })
}

// String is "template: Kind namespace/name: field.path: detail [check]", without the parts that are empty.
func (f Fault) String() string {
	parts := []string{f.Source, strings.TrimSpace(f.Object.String()), f.Path, f.Detail}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ") + " [" + string(f.Check) + "]"
}

// report collects the faults of one object.
type report struct {
	of     object.Object
	faults []Fault
}

func (r *report) add(f Fault) {
	f.Source, f.Object = r.of.Source, r.of.Key()
	f.Check = cmp.Or(f.Check, Validation)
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
	f := Fault{Path: err.Field, Missing: err.Type == field.ErrorTypeRequired || err.Type == field.ErrorTypeNotFound}
	if v := reflect.ValueOf(err.BadValue); v.Kind() == reflect.String {
		f.Value = v.String()
	}
	if f.Path == "<nil>" {
		f.Path = ""
	}
	f.Detail = strings.ToLower(err.Type.String())
	switch err.Type {
	case field.ErrorTypeInvalid, field.ErrorTypeNotSupported, field.ErrorTypeDuplicate, field.ErrorTypeNotFound:
		f.Detail += r.quote(err.BadValue)
	}
	// OpenAPI messages repeat the path, and what follows the first line of a built-in rule's is a diff of values.
	detail := strings.TrimPrefix(err.Detail, err.Field+" in body ")
	if object.BuiltIn(r.of.Kind().Group) && r.of.Kind() != object.CRD {
		detail, _, _ = strings.Cut(detail, "\n")
	}
	if r.of.Kind() == object.Secret {
		// A parser's complaint quotes the character that it stopped at.
		detail = quotedCharacter.ReplaceAllString(detail, "character")
	}
	if detail != "" {
		f.Detail += ": " + detail
	}
	return f
}

var quotedCharacter = regexp.MustCompile(`character '(\\.|[^'])+'`)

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
	return slices.CompactFunc(r.faults, Fault.Same)
}
