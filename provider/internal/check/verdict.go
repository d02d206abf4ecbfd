package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

const unknownInput = "it comes from an unknown input"

// conclude weighs the faults of a trial by all that may still change them, and by what they mean for this update.
func (c *checker) conclude(t *trial, faults []validate.Fault) (weighed []validate.Fault) {
	for _, f := range faults {
		// The update hears these from the server itself.
		if f.Echo && !c.Preview {
			continue
		}
		if t.made != nil {
			f = c.ofWorkload(t, f)
		}
		switch {
		case isAdmission(f) && t.Key() == c.Input.Release.NamespaceKey() && t.step.Action == plan.Create && c.model.Offline():
			f = f.Unless("it exists already")
		case isAdmission(f):
			f = c.unlessAdmitted(t.subject, f)
		case f.Path == "" && c.Unknown.Has(f.Object, ""):
			// A fault of the whole object may come from any of its fields.
			continue
		}
		weighed = append(weighed, t.weigh(f))
	}
	return weighed
}

// isAdmission reports a fault that other objects than a CRD lead to.
func isAdmission(f validate.Fault) bool {
	return slices.ContainsFunc(f.By, func(key object.Key) bool { return key.GroupKind != object.CRD })
}

func (c *checker) unlessAdmitted(s *subject, f validate.Fault) validate.Fault {
	view := c.timeline.view
	if opaque := view.UnknownObjects(); len(opaque) > 0 {
		return f.Unless(log.Some(opaque, 2) + ", whose objects are not known, changes that")
	}
	empowered := s.empoweredHooks()
	for _, key := range f.By {
		if view.HasUnknownFields(key) || c.Unknown.Has(key, "") {
			return f.Unless("it comes from an unknown input of " + key.String())
		}
		f = c.unlessChangedBy(empowered, key, f)
	}
	if c.Unknown.Has(s.Key(), "") && (f.Check == validate.AdmissionPolicy || !c.hasOnlyUnknownSettings(s.Key())) {
		return f.Unless(unknownInput)
	}
	return f
}

// empoweredHooks returns the earlier hooks that name an account. The default one has no rights to speak of.
func (s *subject) empoweredHooks() []object.Hook {
	return slices.DeleteFunc(slices.Clone(s.after), func(hook object.Hook) bool {
		_, named := access.AccountOf(hook.Object)
		return !named
	})
}

// applicationSetting matches the path of a field that neither Pod Security, a LimitRange nor a quota reads.
var applicationSetting = regexp.MustCompile(`(^|\.)(image|imagePullSecrets|env|envFrom|command|args|labels|annotations)($|[.\[])`)

func (c *checker) hasOnlyUnknownSettings(key object.Key) bool {
	paths := c.Unknown[key.ID()]
	return !c.IsUnknown(key) && !slices.ContainsFunc(paths, func(path string) bool { return !applicationSetting.MatchString(path) })
}

// weigh makes a warning of a hook's fault, unless its event is part of this update.
func (s *subject) weigh(f validate.Fault) validate.Fault {
	if s.hook == nil || s.due {
		return f
	}
	why := "this " + s.events() + " hook doesn't run now, and will fail when it does"
	if slices.ContainsFunc(s.hook.Events, func(event string) bool { return event == "pre-delete" || event == "post-delete" }) {
		why += "; disableHooks lets a destroy past it"
	}
	return f.Harmless(why)
}

// quotedValue matches the value at the start of a fault's detail.
var quotedValue = regexp.MustCompile(`^((?:[a-z ]+: )?[a-z ]+ )("[^"]*"|-?\d[\d.e+]*)`)

// findings returns the faults that hold whatever the unknown inputs are, without their secrets.
func (c *checker) findings() (findings []validate.Fault) {
	for _, f := range c.faults {
		isUnknown := func(path string) bool { return path != "" && c.Unknown.HasLike(f.Object, path) }
		if c.Unknown.Whole(f.Object) || c.isAboutUnknowns(f, isUnknown) {
			continue
		}
		if f.Path != "" && c.Masked.HasLike(f.Object, f.Path) {
			f.Detail = quotedValue.ReplaceAllString(f.Detail, "${1}"+redact.Mask)
			// A parser's complaint may quote a part of the value.
			for _, word := range redact.Words(f.Value) {
				f.Detail = maskWord(f.Detail, word)
			}
		}
		if (f.Check == validate.Quota || f.Check == validate.LimitRange) && slices.ContainsFunc(append(slices.Clip(f.By), f.Object), c.hasSecretAmounts) {
			f.Detail = amount.ReplaceAllString(f.Detail, " "+redact.Mask)
		}
		// A template that picks a stand-in apart tends to get nothing, whichever one it is.
		if f.Missing && c.HasUnknowns() {
			f = f.Unless(unknownInput)
		}
		findings = append(findings, f)
	}
	return findings
}

// amount matches a quantity, which the server's messages give in another form than the chart does.
var amount = regexp.MustCompile(` \d[\d.]*[a-zA-Z]*\b`)

func (c *checker) hasSecretAmounts(key object.Key) bool {
	if key.GroupKind == object.Quota || key.GroupKind == object.LimitRange {
		return c.Masked.Has(key, "spec")
	}
	return c.Masked[diff.Everything] != nil || slices.ContainsFunc(c.Masked[key.ID()], func(path string) bool { return strings.Contains(path, "resources") })
}

func (c *checker) isAboutUnknowns(f validate.Fault, isUnknown func(path string) bool) bool {
	if len(f.Causes) > 0 {
		return !slices.ContainsFunc(f.Causes, func(path string) bool { return !isUnknown(path) })
	}
	return isUnknown(f.Path) || f.Check == validate.Rights && f.Object.Name != "" && c.IsUnknown(f.Object)
}

func maskWord(text, word string) string {
	if !strings.Contains(text, word) {
		return text
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).ReplaceAllLiteralString(text, redact.Mask)
}
