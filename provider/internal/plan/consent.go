package plan

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Permission names data that may be deleted, as NAMESPACE/Kind/NAME, or Kind/NAME for a cluster-scoped object.
// A * stands for any text within a part.
type Permission string

// PermissionFor names one object and no other.
func PermissionFor(key object.Key) Permission {
	return Permission(strings.TrimPrefix(key.Namespace+"/"+key.Kind+"/"+key.Name, "/"))
}

// Validate says what is wrong with the permission's form.
func (p Permission) Validate() error {
	if parts := strings.Split(string(p), "/"); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return errors.New("write it as NAMESPACE/Kind/NAME, or as Kind/NAME for a cluster-scoped object, with * for any part")
	}
	return nil
}

// onlyStars makes path.Match take its other special characters as they are.
var onlyStars = strings.NewReplacer(`\`, `\\`, `?`, `\?`, `[`, `\[`)

func (p Permission) covers(key object.Key) bool {
	matched, _ := path.Match(onlyStars.Replace(string(p)), string(PermissionFor(key))) // No malformed pattern is left.
	return matched
}

// Consent says which data an operation may delete. The zero value allows none.
type Consent struct {
	All   bool
	Named []Permission
	// Protects says that even the data which a failed attempt has made must be named, if that is undone.
	Protects bool
}

// ConsentOf sums up the user's settings. protectData is nil if it is not set.
func ConsentOf(protectData *bool, allowDataLoss []Permission, destroying bool) Consent {
	switch {
	case protectData == nil:
		return Consent{All: destroying, Named: allowDataLoss}
	case !*protectData:
		return Consent{All: true}
	case destroying:
		// A permission that was left behind must not open the way to a destroy.
		return Consent{Protects: true}
	}
	return Consent{Protects: true, Named: allowDataLoss}
}

func (c Consent) covers(key object.Key) bool {
	return c.All || slices.ContainsFunc(c.Named, func(p Permission) bool { return p.covers(key) })
}

// guard is the one rule about data: a step may delete only what the user has consented to. Every step passes through it.
func (p *planner) guard(step Step) Step {
	consent := p.Policy.Consent
	step.consent = consent
	undoesFreely := p.Undo && !consent.Protects
	step.Unnamed = slices.DeleteFunc(slices.Clone(step.Data), func(key object.Key) bool {
		return consent.covers(key) || undoesFreely && p.isOfFailedAttempt(step, key)
	})
	if p.Undo && len(step.Unnamed) > 0 {
		// The rest of the attempt is undone all the same.
		return step.sparing()
	}
	return step
}

// NeedsConsent reports a step that is stopped if it turns out to delete more data.
func (s Step) NeedsConsent() bool { return !s.consent.All }

// isOfFailedAttempt reports data of a step that the attempt which is undone brought about.
func (p *planner) isOfFailedAttempt(step Step, key object.Key) bool {
	if key == step.Key() {
		// If it is older than the attempt, no step of an undoing deletes it.
		return true
	}
	if step.Kind() == object.StatefulSet {
		// The attempt has read the claims that its pods were to use.
		before := p.Found[step.Key()].Whole()
		_, existed := p.Found[key]
		existed = existed || before != nil && slices.Contains(Claims(object.Object{Unstructured: before}), key)
		if existed || step.Action != Delete {
			return !existed
		}
	}
	// A new owner may have adopted older data.
	made := step.Live.Object.GetCreationTimestamp()
	return slices.ContainsFunc(step.Live.Dependents, func(dependent Content) bool {
		return dependent.Key == key && !dependent.Object.GetCreationTimestamp().Time.Before(made.Time)
	})
}

// sparing leaves the object as it is, for the sake of the data that nobody has named.
func (s Step) sparing() Step {
	return s.kept("that would delete %s, which allowDataLoss doesn't name", log.Some(s.Unnamed, 3)).warning()
}

// LossError is the refusal of a Change that would delete data without consent.
type LossError struct {
	Release   object.Release
	Operation Operation
	Steps     []Step
}

// Unconsented returns a *LossError if the Change deletes data that the user has not consented to lose.
func (c Change) Unconsented() error {
	steps := Where(c.Steps(), func(step Step) bool { return len(step.Unnamed) > 0 })
	if len(steps) == 0 {
		return nil
	}
	return &LossError{Release: c.Request.Release, Operation: c.Request.Operation, Steps: steps}
}

func (e *LossError) Error() string {
	lines := make([]string, len(e.Steps))
	for i, step := range e.Steps {
		lines[i] = step.Loss() + ", since " + step.Reason
	}
	return "nothing was changed in release " + e.Release.String() + ", since this would delete data:" + log.Lines(lines)
}

// Unnamed lists what a permission has to name for the Change to go ahead.
func (e *LossError) Unnamed() (keys []object.Key) {
	for _, step := range e.Steps {
		keys = append(keys, step.Unnamed...)
	}
	return keys
}
