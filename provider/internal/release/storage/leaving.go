package storage

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// A UID after this prefix is that of an owner whose pods may outlive a deleted object. The value is their namespace.
	leavingPrefix = labelPrefix + "leaving-"
	// anyNamespace stands for the empty one, which would remove the label. No namespace has a dot in its name.
	anyNamespace = "any.namespace"
)

// Leaving returns the labels that note the owners of pods which are on their way out, each with the pods' namespace.
func Leaving(owners map[types.UID]string) Labels {
	labels := Labels{}
	for uid, namespace := range owners {
		labels[leavingPrefix+string(uid)] = cmp.Or(namespace, anyNamespace)
	}
	return labels
}

// Leaving returns the owners that the revisions in effect have noted.
func (h History) Leaving() map[types.UID]string {
	owners := map[types.UID]string{}
	for _, head := range h.InEffect() {
		for label, namespace := range head.Labels {
			if uid, noted := strings.CutPrefix(label, leavingPrefix); noted {
				owners[types.UID(uid)] = strings.TrimSuffix(namespace, anyNamespace)
			}
		}
	}
	return owners
}

// ForgetLeaving removes those notes, once the pods are gone.
func (l Labels) ForgetLeaving() {
	maps.DeleteFunc(l, func(label, _ string) bool { return strings.HasPrefix(label, leavingPrefix) })
}
