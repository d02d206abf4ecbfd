package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Storage is what the cluster holds around the StatefulSets whose claims may have to grow.
type Storage struct {
	// Claims holds all that their templates have made.
	Claims map[object.Key]Live
	// Classes and Limits, which are ResourceQuotas and LimitRanges, are read only for claims that are too small.
	Classes map[object.Key]Live
	Limits  []object.Object
}

// Growth is what becomes of the claims that a StatefulSet has already. Its templates only shape new ones.
type Growth struct {
	// Steps update the claims that are smaller than their template.
	Steps []Step
	Risks []ClaimRisk
}

// ClaimRisk names claims that will not, or may not, be as their changed template says.
type ClaimRisk struct {
	Claims []object.Key
	// Text follows their names, as in "can't shrink".
	Text string
}

// CannotShrink is the text for claims that are larger than their template has become.
const CannotShrink = "can't shrink"

// CannotChange is the text for claims that keep one of a template's Fixed fields.
func CannotChange(field string) string { return "can't change to the new " + field }

// GrowsClaims reports a StatefulSet whose claims are to follow the size in its templates.
func (p Policy) GrowsClaims(set object.Object) bool {
	return set.Kind() == object.StatefulSet && p.Recreates(set.Key()) && len(claimTemplates(set.Object)) > 0
}

// Growths returns the steps that make claims larger.
func (c Change) Growths() (steps []Step) {
	for _, set := range c.Writes {
		steps = append(steps, set.Growth.Steps...)
	}
	return steps
}

// ClassesToRead returns the classes of the claims that are smaller than their templates. needed is false if there are no such claims.
func (r Request) ClassesToRead() (classes []object.Object, needed bool) {
	byStem := claimsByStem(r.Storage.Claims)
	for _, set := range r.Target.Objects {
		for _, template := range ClaimTemplates(set, nil) {
			for _, key := range byStem[template.Stem(set)] {
				if claim := r.Storage.Claims[key]; isTooSmall(claim.content(), template.content) {
					classes = append(classes, classOf(claim.Whole()).Stub())
				}
			}
		}
	}
	return object.Unique(classes), len(classes) > 0
}

func claimsByStem(claims map[object.Key]Live) map[object.Key][]object.Key {
	byStem := map[object.Key][]object.Key{}
	for _, key := range slices.SortedFunc(maps.Keys(claims), object.Compare) {
		byStem[ClaimStem(key)] = append(byStem[ClaimStem(key)], key)
	}
	return byStem
}

// isTooSmall is false for a claim that asks for less than is wanted, but was given a volume that is large enough.
func isTooSmall(claim, wanted map[string]any) bool {
	if compareSizes(claim, wanted) >= 0 {
		return false
	}
	capacity := quantityAt(claim, "status", "capacity", "storage")
	return capacity == nil || capacity.Cmp(*quantityAt(wanted, SizePath...)) < 0
}

func classOf(claim *unstructured.Unstructured) object.Key {
	name := cmp.Or(claim.GetAnnotations()[corev1.BetaStorageClassAnnotation], object.Field[string](claim.Object, "spec", "storageClassName"))
	return object.Key{GroupKind: object.StorageClass, Name: name}
}

// grower decides about claims. It goes by how they are and not by what changes, so any update finishes what one has left.
type grower struct {
	*index
	byStem map[object.Key][]object.Key
	// used is what each entry of a quota comes to with the steps so far.
	used map[quotaEntry]*resource.Quantity
}

type quotaEntry struct {
	quota    object.Key
	resource string
}

// addGrowth gives each StatefulSet among some steps its Growth.
func (x *index) addGrowth(writes []Step) {
	g := grower{index: x, byStem: claimsByStem(x.Storage.Claims), used: map[quotaEntry]*resource.Quantity{}}
	for i, set := range writes {
		if set.Action != Keep && x.Policy.GrowsClaims(set.Declared) {
			writes[i].Growth = g.growth(set)
		}
	}
}

func (g grower) growth(set Step) (growth Growth) {
	earlier := set.Before
	if live := set.Live.Whole(); live != nil {
		earlier = append(slices.Clip(earlier), object.Object{Unstructured: live})
	}
	inUse := sets.New(Claims(set.Declared)...)
	forms := append(slices.Clip(earlier), set.Declared)
	for _, template := range ClaimTemplates(set.Declared, earlier) {
		for _, key := range g.byStem[template.Stem(set.Declared)] {
			if inUse.Has(key) || wasMadeBy(g.Storage.Claims[key], forms) {
				g.addClaim(&growth, key, template, set.Source)
			}
		}
	}
	return growth
}

// wasMadeBy tells a claim that a scale-down has left from one with a similar name, such as data-db-20240101.
// The controller labels those that it makes as the set's selector says.
func wasMadeBy(claim Live, forms []object.Object) bool {
	return claim.exists() && slices.ContainsFunc(forms, func(set object.Object) bool {
		selected, _, _ := unstructured.NestedStringMap(set.Object, "spec", "selector", "matchLabels")
		return labels.SelectorFromSet(selected).Matches(labels.Set(claim.Object.GetLabels()))
	})
}

// addClaim gives a risk only for a template that changes, or else a claim that can never grow would be one at every update.
func (g grower) addClaim(growth *Growth, key object.Key, template ClaimTemplate, source string) {
	claim := g.Storage.Claims[key]
	changes := template.Grows || template.Shrinks || len(template.Fixed) > 0
	if claim.Unread != nil && changes {
		growth.risk(key, "can't follow the changed template, since these credentials can't read claims")
	}
	if !claim.present() {
		return
	}
	for _, field := range template.Fixed {
		if template.differsAt(field, claim.content()) {
			growth.risk(key, CannotChange(field))
		}
	}
	switch {
	case template.Shrinks && compareSizes(claim.content(), template.content) > 0:
		growth.risk(key, CannotShrink)
	// Growth can't be taken back, and no preview has shown the rollback.
	case isTooSmall(claim.content(), template.content) && !g.Undo:
		step := g.grow(key, template, source)
		if step.Action == Update {
			growth.Steps = append(growth.Steps, step)
		}
		if step.Warn && (template.Grows || step.Action == Update) {
			growth.risk(key, step.Reason)
		}
	}
}

func (growth *Growth) risk(claim object.Key, text string) {
	at := slices.IndexFunc(growth.Risks, func(risk ClaimRisk) bool { return risk.Text == text })
	if at < 0 {
		at = len(growth.Risks)
		growth.Risks = append(growth.Risks, ClaimRisk{Text: text})
	}
	growth.Risks[at].Claims = append(growth.Risks[at].Claims, claim)
}

// grow decides about a claim that is smaller than its template.
func (g grower) grow(key object.Key, template ClaimTemplate, source string) Step {
	larger := object.Object{Unstructured: key.Stub().Unstructured, Source: source}
	size := quantityAt(template.content, SizePath...)
	_ = unstructured.SetNestedField(larger.Object, size.String(), SizePath...) // A stub has no field that is in the way.
	// An update that has nothing to do with the size must not fail for want of a right.
	step := Step{Object: larger, Declared: larger, Live: g.Storage.Claims[key], Optional: !template.Grows}
	claim := step.Live.Whole()
	obstacle := cmp.Or(g.claimObstacle(claim), g.limitObstacle(claim, size))
	if obstacle == "" {
		obstacle = g.charge(claim, size)
	}
	if obstacle != "" {
		return step.kept("can't grow, since %s", obstacle).warning()
	}
	step = step.with(Update, "its template is larger")
	if class := classOf(claim); g.class(class).Unread != nil {
		step = step.with(Update, "may not grow, since these credentials can't read %s", class).warning()
	}
	step.decide = func(now Live) Step {
		again := step
		again.Live = now
		if !now.present() || !isTooSmall(now.content(), larger.Object) {
			again.Action = None
		}
		return again
	}
	return step
}

// class returns a StorageClass as it will be once the chart has written its own.
func (g grower) class(key object.Key) Live {
	if own, templated := g.wanted[key]; templated {
		return Live{Object: own.Unstructured}
	}
	return g.Storage.Classes[key]
}

// claimObstacle says what in a claim or its class keeps it from growing, if anything.
func (g grower) claimObstacle(claim *unstructured.Unstructured) string {
	key := classOf(claim)
	class := g.class(key)
	owner, foreign := g.otherOwner(claim)
	switch {
	case foreign:
		return "that is up to release " + owner.String()
	case g.wanted[object.KeyOf(claim)].Unstructured != nil:
		return "the chart's own PersistentVolumeClaim sets the size"
	case key.Name == "":
		return "that takes a StorageClass"
	case class.Unread == nil && !class.exists():
		return key.String() + " doesn't exist"
	case class.Unread == nil && !object.Field[bool](class.content(), "allowVolumeExpansion"):
		return key.String() + " doesn't allow volume expansion"
	case object.Field[string](claim.Object, "status", "phase") != string(corev1.ClaimBound):
		return "only a bound claim can"
	}
	return ""
}
