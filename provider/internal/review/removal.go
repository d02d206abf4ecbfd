package review

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Removal is an uninstall, with what it takes to tell what that leaves behind.
type Removal struct {
	Change plan.Change
	Masks  Masks
	// Claims holds the volume claims in ClaimNamespaces, unless UnknownClaims says why not.
	Claims        []plan.Content
	UnknownClaims error
	// Operated holds what the release's controllers look after.
	Operated []Operated
	Others   Others
}

// Operated is a custom kind, and what the cluster holds of it.
type Operated struct {
	CRD string
	// Kind is empty if only the name of the CRD is known.
	Kind      schema.GroupKind
	Instances []plan.Content
	// Unknown, if set, is why they could not be listed.
	Unknown error
}

// Others is what the rest of the stack does on the same cluster.
type Others struct {
	// Going holds the objects that the run deletes, and Staying those that the other releases have afterwards.
	Going, Staying map[object.Key]bool
	// Operated holds the names of the CRDs that a release which stays brings along with a workload.
	Operated map[string]bool
	// Destroys says that the whole stack goes, with the resources of other providers.
	Destroys bool
}

// Risks returns those of what is left behind, and the questions about it that stay open.
func (r Removal) Risks() (risks []Risk, notChecked []string) {
	going := Deleted(r.Change)
	instances, unknownInstances := r.orphanedInstances(going)
	claims, unknownClaims := r.leftoverClaims(going)
	for _, text := range slices.Concat(unknownInstances, unknownClaims) {
		notChecked = append(notChecked, r.Masks.text(text))
	}
	return slices.Concat(instances, claims), notChecked
}

// Deleted returns the objects that a Change deletes, with all that is known to go along.
func Deleted(c plan.Change) map[object.Key]bool {
	going := map[object.Key]bool{}
	for _, step := range plan.With(c.Removals(), plan.Delete) {
		for _, key := range slices.Concat(step.Data, step.Contents, []object.Key{step.Key()}) {
			going[key] = true
		}
		for _, dependent := range step.Live.Dependents {
			going[dependent.Key] = true
		}
	}
	return going
}

// risk is about objects that have no step.
func (m Masks) risk(kind RiskKind, message string, about []object.Key) Risk {
	risk := Risk{Kind: kind, Message: m.text(message)}
	for _, key := range about {
		risk.Objects = append(risk.Objects, m.ref(key))
	}
	return risk
}
