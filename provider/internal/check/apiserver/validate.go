package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// validator is the server's validation of one object. Some faults are its own, and some hold only while the cluster is as it is.
type validator struct {
	*Update
	server validate.Server
	entry  *timeline.Entry
	// live is what an update starts from.
	live *unstructured.Unstructured
	// custom is nil for a built-in kind, and for one whose CRD is not known.
	custom *validate.Schema
}

// validate judges the object as it will be stored.
func (v validator) validate(next object.Object) []validate.Fault {
	switch {
	case v.custom != nil:
		faults := v.customResource(next)
		for i := range faults {
			faults[i].By = []object.Key{v.custom.CRD()}
		}
		return faults
	case v.entry.Kind() == object.CRD:
		return v.crd(next)
	}
	faults := v.unlessKnown(next, v.builtIn(next))
	for i, f := range faults {
		if f.Check == validate.Immutable {
			faults[i] = v.unlessCured(v.entry.Key(), v.withRemedy(f))
		}
	}
	return faults
}

// presumedFaults finds the immutable fields that change in an object which could not be read, by what the state has of it.
func (v validator) presumedFaults() []validate.Fault {
	e := v.entry
	step, isPresumed := e.Step.Presumed()
	if !isPresumed || e.Step.Action != plan.Update {
		return nil
	}
	v.live = step.Live.Whole()
	next := step.Merged().Object
	var faults []validate.Fault
	if e.Kind() == object.CRD {
		// Whether a narrower schema matters depends on the instances, which can't be seen either.
		faults = slices.DeleteFunc(v.crdChange(next), func(f validate.Fault) bool { return f.Narrows })
	} else {
		faults = slices.DeleteFunc(v.validate(next), func(f validate.Fault) bool { return f.Check != validate.Immutable })
	}
	if slices.Contains(v.Draft.MissedLookups(), e.Key()) {
		for i, f := range faults {
			faults[i] = f.Unless("the chart's lookup of the object keeps it as it is")
		}
	}
	return faults
}

func (v validator) builtIn(next object.Object) []validate.Fault {
	return v.server.Update(next, v.Before[v.entry.Key()].Unstructured, v.live)
}

// unlessKnown makes warnings of the errors that a placeholder for another field may have caused.
func (v validator) unlessKnown(next object.Object, faults []validate.Fault) []validate.Fault {
	unknown := v.Draft.Unknown
	if !validate.Fails(faults) || !unknown.Has(v.entry.Key(), "") {
		return faults
	}
	anyway := v.builtIn(unknown.Omit(next))
	for i, f := range faults {
		// One field may be the default of the next, as a Service's port is of its targetPort.
		isFaultyNeighbour := func(other validate.Fault) bool {
			return other.Refuses() && parentOf(other.Path) == parentOf(f.Path) && unknown.HasLike(v.entry.Key(), other.Path)
		}
		if !slices.ContainsFunc(anyway, f.Same) || slices.ContainsFunc(faults, isFaultyNeighbour) {
			faults[i] = f.Unless(UnknownInput)
		}
	}
	return faults
}

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "."))] }

func (v validator) crd(next object.Object) (faults []validate.Fault) {
	e := v.entry
	// In an update the API server is about to run this slow check itself, before anything that needs the CRD.
	if v.foretells(validate.Validation) && e.IsChanged() {
		faults = v.CheckCRD(e.Next())
	}
	return append(faults, v.crdChange(next)...)
}

func (v validator) crdChange(next object.Object) (faults []validate.Fault) {
	e := v.entry
	inFolder := slices.Contains(object.Keys(v.Draft.Folder.Objects), e.Key())
	for _, f := range validate.CRDChange(next, v.live) {
		f = v.unlessCured(e.Key(), f)
		if inFolder && !f.Warning {
			f.Detail += ", or set crdPolicy.upgrade to never, which leaves crds/ alone as Helm does"
		}
		faults = append(faults, f)
	}
	return faults
}

func (v validator) customResource(next object.Object) []validate.Fault {
	e := v.entry
	faults := v.custom.Check(next, v.live)
	if !validate.Fails(faults) {
		return faults
	}
	fromLive := v.live != nil && !validate.Fails(v.custom.Check(e.Object, nil))
	onlyAsUpdate := fromLive && !validate.Fails(v.custom.Check(next, nil))
	// The chart's own copy of the CRD is written after the pre hooks.
	_, templated := object.Index(v.Draft.Record.Objects)[v.custom.CRD()]
	hookMayChangeCRD := !templated || e.Late
	for i, f := range faults {
		if onlyAsUpdate && !f.Warning {
			f.Check = validate.Immutable
			f = v.withRemedy(f)
		}
		if fromLive {
			f = v.unlessCured(e.Key(), f)
		}
		if hookMayChangeCRD && !strings.HasPrefix(f.Path, "metadata") {
			f = v.unlessCured(v.custom.CRD(), f)
		}
		faults[i] = f
	}
	return faults
}

func (v validator) withRemedy(f validate.Fault) validate.Fault {
	if !f.Warning && v.entry.Hook == nil {
		f.Detail += "; " + plan.Remedy(v.entry.Step)
	}
	return f
}

// unlessCured makes a warning of a fault that comes from a live object, if an earlier hook has the right to change that.
func (v validator) unlessCured(cause object.Key, f validate.Fault) validate.Fault {
	return unlessChangedBy(v.Update, v.entry.After, cause, f)
}
