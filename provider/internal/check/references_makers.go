package check

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
)

// A prospect says whether something may make an object that is absent.
type prospect int

// The prospects, from the worst.
const (
	nothingMakesIt prospect = iota
	// makerIsUnknown is for a custom resource that might, and whose CRD can't be read.
	makerIsUnknown
	mayBeMade
)

// prospectOf looks for a pod of the chart that has the right to make an object, and for an object that asks a controller to.
func prospectOf(ctx context.Context, p *Prepared, ref reference) (best prospect) {
	if podMayCreate(p, ref) {
		return mayBeMade
	}
	isCustom := func(other object.Key) bool { return !object.BuiltIn(other.Group) }
	askers := p.Timeline.View.Brought(isCustom)
	if !p.Preview {
		// What excused it in the preview has just been applied, and its operator may need a moment.
		applied, areAllKnown := p.Model.Applied(ctx, isCustom)
		askers = append(askers, applied...)
		if !areAllKnown {
			best = makerIsUnknown
		}
	}
	for _, e := range entriesBefore(p.Timeline, ref.turn) {
		askers = append(askers, e.Object)
	}
	for _, o := range askers {
		best = max(best, asksFor(ctx, p, o, ref.key))
	}
	return best
}

func entriesBefore(t *timeline.Timeline, turn int) []*timeline.Entry {
	if i := slices.IndexFunc(t.Entries, func(e *timeline.Entry) bool { return e.Turn >= turn }); i >= 0 {
		return t.Entries[:i]
	}
	return t.Entries
}

// podMayCreate reports an operator or a hook of the chart that runs in time, and has the right.
func podMayCreate(p *Prepared, ref reference) bool {
	api, _ := p.Model.APIs.Nearest(ref.key.WithVersion(""))
	return slices.ContainsFunc(entriesBefore(p.Timeline, ref.turn), func(e *timeline.Entry) bool {
		// No pod can make the account that it runs as.
		isOwnAccount := ref.key.GroupKind == object.ServiceAccount && slices.Contains(object.PodNeeds(e.Object), ref.key)
		return !isOwnAccount && p.Access().MayCreate(e.Object, ref.key, api.Resource) && hasAccount(p.Timeline, e, ref.turn)
	})
}

// hasAccount looks at a hook's own turn, since its account may be cleaned up with it.
func hasAccount(t *timeline.Timeline, e *timeline.Entry, turn int) bool {
	account, _ := access.AccountOf(e.Object)
	if e.Hook != nil {
		turn = e.Turn
	}
	exists, err := t.Before(turn).Has(account)
	return exists || err != nil
}

// asksFor says whether a controller may make one object from another.
//
// An operator names what it makes after the custom resource, or as a field of that says. But many custom resources share a
// name with the rest of their chart, and are only read. So a name counts only for a kind that is reconciled.
func asksFor(ctx context.Context, p *Prepared, o object.Object, key object.Key) prospect {
	switch {
	case o.GetNamespace() != "" && o.GetNamespace() != key.Namespace:
		return nothingMakesIt
	case object.BuiltIn(o.Kind().Group) && isAnnotatedFor(o, key):
		return mayBeMade
	case object.BuiltIn(o.Kind().Group):
		return nothingMakesIt
	case !isNamedAfter(key.Name, o.GetName()) && !tree.Contains(o.Object["spec"], key.Name):
		return nothingMakesIt
	case hasNameField(o.Object["spec"], key):
		return mayBeMade
	}
	switch crd, _ := p.Model.Definition(ctx, o.Kind()); {
	case crd == nil:
		return makerIsUnknown
	case slices.ContainsFunc(object.Items(crd.Object, "spec", "versions"), isReconciled):
		return mayBeMade
	}
	return nothingMakesIt
}

// isNamedAfter reports a name that has another as a whole part.
func isNamedAfter(name, other string) bool {
	return strings.Contains(name, other) && regexp.MustCompile(`(^|[-.])`+regexp.QuoteMeta(other)+`($|[-.])`).MatchString(name)
}

// hasNameField reports a field such as secretName, in any case of letters, that names an object.
func hasNameField(content any, key object.Key) bool {
	return tree.HasText(content, func(keys []string, text string) bool {
		return text == key.Name && len(keys) > 0 && strings.EqualFold(keys[len(keys)-1], key.Kind+"Name")
	})
}

// isReconciled reports a version of a CRD whose objects have a state of their own, which a controller keeps. One that is
// configuration for other objects has no status, or only lists those that use it, as in `bindings` or `parents`.
func isReconciled(version map[string]any) bool {
	root := object.Field[map[string]any](version, "schema", "openAPIV3Schema")
	status := object.Field[map[string]any](root, "properties", "status")
	if status == nil {
		return object.Field[bool](root, "x-kubernetes-preserve-unknown-fields")
	}
	fields := object.Field[map[string]any](status, "properties")
	for name := range fields {
		listsUsers := object.Field[any](fields, name, "items", "properties", "conditions") != nil
		if !listsUsers {
			return true
		}
	}
	return len(fields) == 0 || object.Field[bool](status, "x-kubernetes-preserve-unknown-fields")
}

// isAnnotatedFor reports a built-in object that has a name in an annotation, or an Ingress whose annotations may ask for a
// certificate of that name.
func isAnnotatedFor(o object.Object, key object.Key) bool {
	annotations := maps.Clone(object.Field[map[string]any](o.Object, "metadata", "annotations"))
	// These have the release's name, which many objects of a chart share.
	maps.DeleteFunc(annotations, func(name string, _ any) bool { return strings.HasPrefix(name, "meta.helm.sh/") })
	isCertificate := len(annotations) > 0 && tree.Contains(object.Field[any](o.Object, "spec", "tls"), key.Name)
	return isCertificate || tree.Contains(annotations, key.Name)
}
