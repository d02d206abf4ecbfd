package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// mostPods is more than a cluster can run, and keeps a mistyped count from filling the memory.
const mostPods = 150_000

// deletesClaims reports a StatefulSet whose volume claims go with it, or with its pods.
func deletesClaims(content map[string]any, when string) bool {
	return object.Field[string](content, "spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
}

// MayDeleteClaims reports a StatefulSet whose retention policy ever does.
func MayDeleteClaims(set object.Object) bool {
	return deletesClaims(set.Object, "whenDeleted") || deletesClaims(set.Object, "whenScaled")
}

// Claims returns those that a StatefulSet makes for its pods.
func Claims(set object.Object) (claims []object.Key) {
	if set.Kind() != object.StatefulSet {
		return nil
	}
	first, end := ordinals(set)
	for _, template := range claimTemplates(set.Object) {
		for ordinal := first; ordinal < min(end, first+mostPods); ordinal++ {
			name := fmt.Sprintf("%s-%s-%d", template, set.GetName(), ordinal)
			claims = append(claims, object.Key{GroupKind: object.VolumeClaim, Namespace: set.GetNamespace(), Name: name})
		}
	}
	return claims
}

// ordinals returns the first of a StatefulSet's, and the one after its last.
func ordinals(set object.Object) (first, end int64) {
	replicas, counted := replicasOf(set.Object)
	if !counted {
		replicas = 1
	}
	first = firstOrdinal(set.Unstructured)
	return first, first + replicas
}

// claimsOf is Claims, also for a StatefulSet of which only the name is known.
func (x *index) claimsOf(set object.Object) []object.Key {
	claims := Claims(set)
	for _, revision := range x.InEffect {
		if len(claimTemplates(set.Object)) == 0 {
			claims = append(claims, revision.Claims[set.Key()]...)
		}
	}
	return claims
}

// scaling notes the loss in an update that scales down a StatefulSet whose claims go with their pods.
func (w writer) scaling(update Step) Step {
	before := object.Object{Unstructured: update.Live.Whole()}
	if w.Offline {
		before = update.Key().Stub()
	}
	if update.Kind() != object.StatefulSet || before.Unstructured == nil {
		return update
	}
	merged := update.Merged().Object
	_, counted := replicasOf(merged.Object)
	// Offline, an autoscaler may be keeping the count that the chart has dropped.
	if !deletesClaims(merged.Object, "whenScaled") || w.Offline && !counted {
		return update
	}
	first, end := ordinals(merged)
	update.Data = slices.DeleteFunc(w.claimsOf(before), func(claim object.Key) bool {
		ordinal, _ := strconv.ParseInt(claim.Name[strings.LastIndex(claim.Name, "-")+1:], 10, 64)
		return first <= ordinal && ordinal < end || w.MissingClaims[claim]
	})
	if update.LosesData() {
		update.Reason = "it is scaled down, and its retention policy deletes the claims of the pods that go"
	}
	return update
}
