package draft

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/merge"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
)

// validate judges an object as it will be stored. Some faults are its own, and some hold only while the cluster is as it is.
func (c *checker) validate(s subject, custom *validate.Schema, before *unstructured.Unstructured) []validate.Fault {
	fresh := merge.Merge(merge.Input{Wanted: s.Object}).Object
	next := fresh
	var live *unstructured.Unstructured
	if step, updated := c.updates[s.Key()]; updated && !change.IsHook(s) {
		next, live = step.Merged().Object, step.Live.Whole()
	}
	switch {
	case custom != nil:
		return c.checkCustom(s, custom, next, live)
	case s.Kind() == object.CRD:
		var faults []validate.Fault
		// In an update the API server is about to run this slow check itself, before anything that needs the CRD.
		if c.at.Preview && c.Digests[s.Key().ID()] != object.Digest(s.Object.Object) {
			faults = validate.CRD(fresh)
		}
		return append(faults, c.checkCRDChange(s, next, live)...)
	}
	return append(validate.BuiltIn(fresh), c.unlessCured(s, s.Key(), c.withRemedy(s, validate.Immutable(next, before, live)))...)
}

func (c *checker) withRemedy(s subject, faults []validate.Fault) []validate.Fault {
	for i, f := range faults {
		if f.Immutable && !f.Warning {
			faults[i].Detail += "; " + c.updates[s.Key()].Remedy()
		}
	}
	return faults
}

func (c *checker) checkCRDChange(s subject, next object.Object, live *unstructured.Unstructured) []validate.Fault {
	faults := c.unlessCured(s, s.Key(), validate.CRDChange(next, live))
	for i, f := range faults {
		if !f.Warning && slices.Contains(object.Keys(c.Folder.Objects), s.Key()) {
			faults[i].Detail += ", or set crdPolicy.upgrade to never, which leaves crds/ alone as Helm does"
		}
	}
	return faults
}

func (c *checker) checkCustom(s subject, schema *validate.Schema, next object.Object, live *unstructured.Unstructured) []validate.Fault {
	faults := schema.Check(next, live)
	if !validate.Fails(faults) {
		return faults
	}
	if live != nil && !validate.Fails(schema.Check(s.Object, nil)) {
		onlyAsUpdate := !validate.Fails(schema.Check(next, nil))
		for i := range faults {
			faults[i].Immutable = onlyAsUpdate
		}
		faults = c.unlessCured(s, s.Key(), c.withRemedy(s, faults))
	}
	if len(s.after) == 0 {
		return faults
	}
	// The chart's own copy of the CRD is written after the pre hooks.
	if _, templated := object.Index(c.Record.Objects)[schema.CRD()]; templated && !s.late {
		return faults
	}
	ofMetadata := func(f validate.Fault) bool { return strings.HasPrefix(f.Path, "metadata") }
	own := slices.DeleteFunc(slices.Clone(faults), func(f validate.Fault) bool { return !ofMetadata(f) })
	return append(own, c.unlessCured(s, schema.CRD(), slices.DeleteFunc(faults, ofMetadata))...)
}

// unlessCured turns faults that come from a live object into warnings, if an earlier hook has the right to change that.
func (c *checker) unlessCured(s subject, cause object.Key, faults []validate.Fault) []validate.Fault {
	if len(faults) == 0 || len(s.after) == 0 {
		return faults
	}
	api, _ := c.model.APIs.Nearest(cause.WithVersion(""))
	rights := access.Of(slices.Concat(c.Before, c.Record.All()))
	i := slices.IndexFunc(s.after, func(hook object.Hook) bool { return rights.MayChange(hook.Object, cause, api.Resource) })
	for j := range faults {
		if i >= 0 && !faults[j].Warning {
			faults[j].Warning = true
			faults[j].Detail += fmt.Sprintf(" (unless the hook %s changes or deletes %s first)", s.after[i].Key(), cause)
		}
	}
	return faults
}
