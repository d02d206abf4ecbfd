package check

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// trial is a write that the update leads to, with the verdict on it.
type trial struct {
	*subject
	write admission.Write
	admission.Verdict
	// made is set for an object that the subject's controller makes.
	made *made
	// answered says that the API server has given its own verdict.
	answered bool
}

// isIdleTest reports a hook that only `helm test` will run, in whatever the cluster is by then.
func (s *subject) isIdleTest() bool { return s.hook != nil && !s.due && s.hook.IsTest() }

// isWritten reports whether the update sends the object, or for a hook of another event whether that would.
func (c *checker) isWritten(s *subject) bool {
	switch {
	case s.hook != nil && !s.due, s.step.Action == plan.Refuse:
		return true
	case s.isUnseen():
		return c.Digests[s.Key().ID()] != object.Digest(s.Object.Object)
	}
	return s.step.Writes()
}

// judge tries the write of an object, and those of the objects that its controller will make.
func (c *checker) judge(ctx context.Context, s *subject, custom *validate.Schema) []*trial {
	if s.GetName() == "" && s.GetGenerateName() != "" {
		c.add(fault(validate.Validation, s.Object, "it has the generateName %s and no name, which only a hook may: a release must find its objects again", s.GetGenerateName()))
		return nil
	}
	t := &trial{subject: s, write: admission.Write{Object: s.next(), Old: s.live(), Schema: custom}}
	t.write.Validate = func(next object.Object) []validate.Fault { return c.validate(s, custom, next) }
	switch {
	case !c.isWritten(s):
		// It need not pass admission again, but a dependency may have changed its CRD under it.
		if custom != nil {
			c.add(c.conclude(t, t.write.Validate(t.write.Object))...)
		}
		return nil
	case s.isIdleTest(), c.Input.UnknownName:
		c.add(c.conclude(t, t.write.Validate(t.write.Object))...)
		return nil
	}
	if s.isUnseen() {
		// Admission has other rules for an update, and this is the nearest thing to the old object.
		t.write.Old = validate.Defaulted(t.write.Object).Unstructured
	}
	t.Verdict = c.admit(ctx, s, t.write)
	if s.live() != nil && validate.Fails(t.Faults) {
		c.settle(ctx, t)
	}
	// With unknown inputs a doubt may come from a stand-in, which the pods would have too.
	doubted := slices.ContainsFunc(t.Faults, validate.Fault.Refuses)
	if validate.Fails(t.Faults) || doubted && c.Unknown.Has(s.Key(), "") {
		return []*trial{t}
	}
	trials := c.judgeMade(ctx, t)
	if doubted {
		// An older server may let a workload pass, and refuse its pods. A doubt about both is told once.
		for _, made := range trials {
			made.Faults = slices.DeleteFunc(made.Faults, func(f validate.Fault) bool { return f.Doubtful && f.Check == validate.Validation })
		}
	}
	return append(trials, t)
}

// settle clears a write that admission refuses only for what others have put in the live object, since the update removes that.
func (c *checker) settle(ctx context.Context, t *trial) {
	admit := func(next object.Object) admission.Verdict {
		w := t.write
		w.Object = next
		return c.admit(ctx, t.subject, w)
	}
	judged := t.step.JudgedBy(func(next object.Object) []validate.Fault { return admit(next).Faults }, merge.Result{Object: t.write.Object})
	if verdict := admit(judged.Object); !validate.Fails(verdict.Faults) {
		t.Verdict = verdict
		t.concede(validate.AdmissionPolicy, judged)
	}
}

// concede goes on with a settled object. The preview's diff doesn't show what has given way, so a warning does.
func (t *trial) concede(check validate.Check, judged merge.Result) {
	if t.write.Object = judged.Object; len(judged.Overruled) > 0 {
		f := fault(check, t.Object, "what the cluster has at %s is not admitted beside the chart's fields, and will give way", log.Some(judged.Overruled, 10))
		f.Warning = true
		t.Faults = append(t.Faults, f)
	}
}

// isRetried reports a write that is tried again if it is refused: by a controller, or by the update for a custom resource.
func (s *subject) isRetried(w admission.Write) bool {
	return s.hook == nil && (w.From != nil || !object.BuiltIn(s.Kind().Group))
}

// admit judges a write at its turn. If it is retried, a refusal is certain only if it holds once the whole manifest is written.
func (c *checker) admit(ctx context.Context, s *subject, w admission.Write) admission.Verdict {
	first := c.chain.Judge(ctx, c.timeline.before(s.turn), w)
	if s.hook != nil || s.turn < c.timeline.manifest || !validate.Fails(first.Faults) && !c.timeline.changesAdmission(s.turn) {
		return first
	}
	last := c.chain.Judge(ctx, c.timeline.before(c.timeline.waiting), w)
	for i, f := range first.Faults {
		if s.isRetried(w) && !validate.Fails(last.Faults) {
			first.Faults[i] = f.Unless("what the chart writes after it changes that")
		}
	}
	if slices.ContainsFunc(first.Faults, validate.Fault.Refuses) {
		return first
	}
	for _, f := range last.Faults {
		if !f.Warning {
			first.Faults = append(first.Faults, f.Harmless("not yet at its turn in this update, but from then on"))
		}
	}
	if w.From != nil {
		first.Charges = last.Charges
	}
	return first
}

// validate judges an object as it will be stored. Some faults are its own, and some hold only while the cluster is as it is.
func (c *checker) validate(s *subject, custom *validate.Schema, next object.Object) []validate.Fault {
	live := s.live()
	switch {
	case custom != nil:
		faults := c.checkCustom(s, custom, next, live)
		for i := range faults {
			faults[i].By = []object.Key{custom.CRD()}
		}
		return faults
	case s.Kind() == object.CRD:
		var faults []validate.Fault
		// In an update the API server is about to run this slow check itself, before anything that needs the CRD.
		if c.Preview && c.Digests[s.Key().ID()] != object.Digest(s.Object.Object) {
			faults = validate.CRD(s.next())
		}
		return append(faults, c.checkCRDChange(s, next, live)...)
	}
	faults := c.unlessKnown(s, next, c.chain.Server.Update(next, c.before[s.Key()].Unstructured, live))
	for i, f := range faults {
		if f.Check == validate.Immutable {
			faults[i] = c.unlessCured(s, s.Key(), withRemedy(s, f))
		}
	}
	return faults
}

// unlessKnown makes warnings of the errors that a stand-in for another field may have caused.
func (c *checker) unlessKnown(s *subject, next object.Object, faults []validate.Fault) []validate.Fault {
	if !validate.Fails(faults) || !c.Unknown.Has(s.Key(), "") {
		return faults
	}
	anyway := c.chain.Server.Update(c.Unknown.Omit(next), c.before[s.Key()].Unstructured, s.live())
	for i, f := range faults {
		// One field may be the default of the next, as a Service's port is of its targetPort.
		isFaultyNeighbour := func(other validate.Fault) bool {
			return other.Refuses() && parentOf(other.Path) == parentOf(f.Path) && c.Unknown.HasLike(s.Key(), other.Path)
		}
		if !slices.ContainsFunc(anyway, f.Same) || slices.ContainsFunc(faults, isFaultyNeighbour) {
			faults[i] = f.Unless(unknownInput)
		}
	}
	return faults
}

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "."))] }

func withRemedy(s *subject, f validate.Fault) validate.Fault {
	if !f.Warning && s.hook == nil {
		f.Detail += "; " + s.step.Remedy()
	}
	return f
}

func (c *checker) checkCRDChange(s *subject, next object.Object, live *unstructured.Unstructured) []validate.Fault {
	faults := validate.CRDChange(next, live)
	for i, f := range faults {
		if f = c.unlessCured(s, s.Key(), f); !f.Warning && slices.Contains(object.Keys(c.Folder.Objects), s.Key()) {
			f.Detail += ", or set crdPolicy.upgrade to never, which leaves crds/ alone as Helm does"
		}
		faults[i] = f
	}
	return faults
}

func (c *checker) checkCustom(s *subject, schema *validate.Schema, next object.Object, live *unstructured.Unstructured) []validate.Fault {
	faults := schema.Check(next, live)
	if !validate.Fails(faults) {
		return faults
	}
	fromLive := live != nil && !validate.Fails(schema.Check(s.Object, nil))
	onlyAsUpdate := fromLive && !validate.Fails(schema.Check(next, nil))
	// The chart's own copy of the CRD is written after the pre hooks.
	_, templated := object.Index(c.Record.Objects)[schema.CRD()]
	for i, f := range faults {
		if onlyAsUpdate && !f.Warning {
			f.Check = validate.Immutable
			f = withRemedy(s, f)
		}
		if fromLive {
			f = c.unlessCured(s, s.Key(), f)
		}
		if (!templated || s.late) && !strings.HasPrefix(f.Path, "metadata") {
			f = c.unlessCured(s, schema.CRD(), f)
		}
		faults[i] = f
	}
	return faults
}

// unlessCured makes a warning of a fault that comes from a live object, if an earlier hook has the right to change that.
func (c *checker) unlessCured(s *subject, cause object.Key, f validate.Fault) validate.Fault {
	return c.unlessChangedBy(s.after, cause, f)
}

func (c *checker) unlessChangedBy(hooks []object.Hook, cause object.Key, f validate.Fault) validate.Fault {
	api, _ := c.model.APIs.Nearest(cause.WithVersion(""))
	for _, hook := range hooks {
		if !f.Warning && c.access().MayChange(hook.Object, cause, api.Resource) {
			return f.Unless("the hook " + hook.Key().String() + " changes or deletes " + cause.String() + " first")
		}
	}
	return f
}
