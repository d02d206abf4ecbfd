package storage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

const (
	// After this prefix come the digest of a deleted object, and the UID of an owner whose pods may outlive it. The value is their namespace.
	leavingPrefix = labelPrefix + "leaving-"
	// anyNamespace stands for the empty one, which would remove the label. No namespace has a dot in its name.
	anyNamespace = "any.namespace"
	// This many such labels take at most 220 KiB, which etcd has room for beside a record of the largest size.
	// The pods of further owners are awaited too, but only by the try that found them.
	maxLeaving = 1000
)

// Leaving returns the notes on pods that are on their way out. Those of a release are all on its latest record.
func (l Labels) Leaving() plan.Leaving {
	leaving := plan.Leaving{}
	for label, namespace := range l {
		if note, isNote := strings.CutPrefix(label, leavingPrefix); isNote {
			id, owner, _ := strings.Cut(note, "-")
			if leaving[id] == nil {
				leaving[id] = plan.PodOwners{}
			}
			leaving[id][types.UID(owner)] = strings.TrimSuffix(namespace, anyNamespace)
		}
	}
	return leaving
}

// ChangesTo returns the changes after which the labels have just the given notes.
func (l Labels) ChangesTo(leaving plan.Leaving) Labels {
	changes := leavingLabels(l.Leaving())
	for label := range changes {
		changes[label] = ""
	}
	maps.Copy(changes, leavingLabels(leaving))
	maps.DeleteFunc(changes, func(label, value string) bool { return l[label] == value })
	return changes
}

func leavingLabels(leaving plan.Leaving) Labels {
	labels := Labels{}
	for _, id := range slices.Sorted(maps.Keys(leaving)) {
		for _, owner := range slices.Sorted(maps.Keys(leaving[id])) {
			// An owner reference may have any text for a UID.
			label := leavingPrefix + id + "-" + string(owner)
			if len(labels) < maxLeaving && len(validation.IsQualifiedName(label)) == 0 {
				labels[label] = cmp.Or(leaving[id][owner], anyNamespace)
			}
		}
	}
	return labels
}

// InheritLeaving takes over the notes of the record before.
func (l Labels) InheritLeaving(before Labels) { maps.Copy(l, leavingLabels(before.Leaving())) }

// ForgetLeaving removes the notes, once the pods are gone.
func (l Labels) ForgetLeaving() {
	maps.DeleteFunc(l, func(label, _ string) bool { return strings.HasPrefix(label, leavingPrefix) })
}
