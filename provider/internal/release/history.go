package release

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/storage/driver"
)

// The labels that we put on records. Helm copies them to the revisions that it makes itself.
const (
	labelPrefix = "helmchain/"
	// OwnerLabel is a digest of the resource's URN, and StackLabel of its project and stack.
	OwnerLabel = labelPrefix + "owner"
	StackLabel = labelPrefix + "stack"
	// InstanceLabel is new for each Create, so that the Delete of a replaced resource leaves the release alone.
	InstanceLabel = labelPrefix + "instance"
	// RevisionLabel differs from the record's own revision if another tool wrote it.
	RevisionLabel = labelPrefix + "revision"
	// InputsLabel is a digest of all that decides an update.
	InputsLabel = labelPrefix + "inputs"
	// TwinLabel is the same for two resources that differ only in their names.
	TwinLabel      = labelPrefix + "twin"
	OperationLabel = labelPrefix + "operation"
	// AdoptedLabel marks a release of which some part existed before us.
	AdoptedLabel = labelPrefix + "adopted"
	// RemovingLabel holds the record's revision once a destroy has begun to delete objects.
	RemovingLabel = labelPrefix + "removing"
	// A hook event after this prefix counts its hooks that have finished.
	progressPrefix = labelPrefix + "ran-"
)

// Labels are the labels of a record.
type Labels map[string]string

// Reserved reports whether a label is Helm's or ours, and so not for users to set.
func Reserved(label string) bool {
	return strings.HasPrefix(label, labelPrefix) || slices.Contains(driver.GetSystemLabels(), label)
}

// Ran returns how many hooks of an event have finished.
func (l Labels) Ran(event string) int {
	count, _ := strconv.Atoi(l[progressPrefix+event])
	return count
}

// Ran is the label that says how many hooks of an event have finished.
func Ran(event string, count int) Labels { return Labels{progressPrefix + event: strconv.Itoa(count)} }

// Ownership returns the labels that say whose release it is.
func (l Labels) Ownership() Labels {
	marks := maps.Clone(l)
	maps.DeleteFunc(marks, func(label, _ string) bool {
		return !slices.Contains([]string{OwnerLabel, StackLabel, InstanceLabel, TwinLabel, AdoptedLabel}, label)
	})
	return marks
}

// ForgetProgress removes what says how far an operation got.
func (l Labels) ForgetProgress() {
	maps.DeleteFunc(l, func(label, _ string) bool { return label == RemovingLabel || strings.HasPrefix(label, progressPrefix) })
}

// Head is what a record's metadata says, which is far cheaper to read than the record.
type Head struct {
	Name     string
	Revision int
	Status   string
	Labels   Labels
	Created  time.Time
	// Stamp changes with every write.
	Stamp string
}

// Ours reports whether this provider wrote the record.
func (h Head) Ours() bool { return h.Labels[RevisionLabel] == strconv.Itoa(h.Revision) }

// Busy reports whether the record says that an operation is under way.
func (h Head) Busy() bool { return strings.HasPrefix(h.Status, "pending-") || h.Status == Uninstalling }

// Contested reports whether that operation is another tool's, which takes no lock.
func (h Head) Contested() bool {
	if h.Status == Uninstalling {
		return h.Labels[RemovingLabel] != strconv.Itoa(h.Revision)
	}
	return h.Busy() && !h.Ours()
}

// Removing reports whether a destroy has begun on this revision.
func (h Head) Removing() bool {
	return h.Status == Uninstalling || h.Labels[RemovingLabel] == strconv.Itoa(h.Revision)
}

// Touched is when the record was last written.
func (h Head) Touched() time.Time {
	modified, _ := strconv.ParseInt(h.Labels["modifiedAt"], 10, 64)
	if at := time.Unix(modified, 0); at.After(h.Created) {
		return at
	}
	return h.Created
}

// History is a release's records, the oldest first.
type History []Head

// Latest returns the newest record, or the zero Head.
func (h History) Latest() Head {
	if len(h) == 0 {
		return Head{}
	}
	return h[len(h)-1]
}

// Alive returns the records since the release was last uninstalled with its history kept.
func (h History) Alive() History {
	for i, head := range slices.Backward(h) {
		if head.Status == Uninstalled {
			return h[i+1:]
		}
	}
	return h
}

// Marks returns the labels that say whose release this is. It has none if we never wrote to it.
func (h History) Marks() Labels {
	for _, head := range slices.Backward(h.Alive()) {
		if head.Ours() {
			return head.Labels
		}
	}
	return h.Alive().Latest().Labels
}

// LastGood returns the newest revision that was deployed.
func (h History) LastGood() (Head, bool) {
	// A failed destroy leaves a deployed revision marked as uninstalling.
	for _, statuses := range [][]string{{Deployed, Uninstalling}, {Superseded}} {
		for _, head := range slices.Backward(h.Alive()) {
			if slices.Contains(statuses, head.Status) {
				return head, true
			}
		}
	}
	return Head{}, false
}

// InEffect returns the records whose objects may be in the cluster: the last good one, and the attempts since.
func (h History) InEffect() History {
	good, _ := h.LastGood()
	return slices.DeleteFunc(slices.Clone(h.Alive()), func(head Head) bool { return head.Revision < good.Revision })
}

// Same reports whether nothing was written between two readings.
func (h History) Same(other History) bool {
	return slices.EqualFunc(h, other, func(a, b Head) bool { return a.Stamp == b.Stamp })
}
