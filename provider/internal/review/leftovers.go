package review

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// instanceLabel names the release by Kubernetes' convention. A claim has it from its StatefulSet's selector, or from an operator.
const instanceLabel = "app.kubernetes.io/instance"

// ClaimNamespaces returns those in which an uninstall may leave volume claims.
func ClaimNamespaces(uninstall plan.Change) []string {
	namespaces := []string{uninstall.Request.Release.Namespace}
	for _, step := range uninstall.Removals() {
		if step.Kind() == object.StatefulSet || step.Kind() == object.VolumeClaim {
			namespaces = append(namespaces, step.GetNamespace())
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (r Removal) leftoverClaims(going map[object.Key]bool) (risks []Risk, notChecked []string) {
	release := r.Change.Request.Release
	own := declaredClaims(r.Change)
	left := own.certain
	if r.UnknownClaims == nil {
		left = own.among(r.Claims, release)
	} else if len(own.unknown) > 0 {
		notChecked = append(notChecked, fmt.Sprintf("whether %s leaves claims behind: %v", log.Some(own.unknown, 5), r.UnknownClaims))
	}
	keys := slices.DeleteFunc(slices.SortedFunc(maps.Keys(left), object.Compare), func(claim object.Key) bool {
		passesOn := own.passedOn[plan.ClaimStem(claim)] || r.Others.Staying[claim]
		return going[claim] || passesOn
	})
	if len(keys) == 0 {
		return nil, notChecked
	}
	message := fmt.Sprintf("uninstalling release %s leaves %s behind. The volumes stay in use, and a later install under the same name finds the old data: "+
		"once that is no longer needed, remove it with `kubectl delete pvc`", release, log.Some(keys, 5))
	return []Risk{r.Masks.risk(LeftoverClaims, message, keys)}, notChecked
}

// releaseClaims is what a release's manifests say of its claims.
type releaseClaims struct {
	// certain holds those that exist by the manifests' word, and hooks those that may.
	certain, hooks map[object.Key]bool
	// stems holds the plan.ClaimStem of its StatefulSets' claims, and passedOn those of the sets that are now someone else's.
	stems, passedOn map[object.Key]bool
	// unknown lists the StatefulSets of which nothing says whether they have claims.
	unknown []object.Key
}

func declaredClaims(uninstall plan.Change) releaseClaims {
	own := releaseClaims{certain: map[object.Key]bool{}, hooks: map[object.Key]bool{}, stems: map[object.Key]bool{}, passedOn: map[object.Key]bool{}}
	for _, step := range uninstall.Removals() {
		isOthers := step.Action == plan.Keep && !isKeptByPolicy(step)
		switch {
		case step.Kind() == object.VolumeClaim && step.Action == plan.Keep && !isOthers:
			own.certain[step.Key()] = true
		case step.Kind() == object.StatefulSet:
			own.addSet(step.Declared, uninstall.Request.InEffect, isOthers)
		}
	}
	for _, revision := range uninstall.Request.InEffect {
		for _, key := range object.Keys(object.OfKind(object.HookObjects(revision.Hooks), object.VolumeClaim)) {
			own.hooks[key] = true
		}
	}
	return own
}

func isKeptByPolicy(step plan.Step) bool {
	return object.Kept(step.Declared) || step.Live.Object != nil && object.Kept(step.Live.Object)
}

func (own *releaseClaims) addSet(set object.Object, revisions []plan.Revision, isOthers bool) {
	claims := plan.Claims(set)
	for _, revision := range revisions {
		stored, isStored := revision.Claims[set.Key()]
		claims = append(claims, stored...)
		if revision.NamesOnly && revision.HasClaims && !isStored {
			own.unknown = append(own.unknown, set.Key())
		}
	}
	stems := own.stems
	if isOthers {
		stems = own.passedOn
	}
	for _, claim := range claims {
		own.certain[claim] = true
		stems[plan.ClaimStem(claim)] = true
	}
	// A set that is scaled to zero has no present claims to go by.
	for _, template := range plan.ClaimTemplates(set, nil) {
		stems[template.Stem(set)] = true
	}
}

// among picks the release's own from the claims in the cluster. One that has an owner goes or stays with that.
func (own releaseClaims) among(claims []plan.Content, release object.Release) map[object.Key]bool {
	found := map[object.Key]bool{}
	for _, claim := range claims {
		owner, marked := object.OwnerOf(claim.Object)
		isLoose := claim.Object.GetDeletionTimestamp() == nil && len(claim.Object.GetOwnerReferences()) == 0
		isLabelled := claim.Namespace == release.Namespace && claim.Object.GetLabels()[instanceLabel] == release.Name
		isNamed := own.certain[claim.Key] || own.hooks[claim.Key] || own.stems[plan.ClaimStem(claim.Key)]
		isOwn := isLabelled || isNamed
		if marked {
			isOwn = owner == release
		}
		if isLoose && isOwn {
			found[claim.Key] = true
		}
	}
	return found
}
