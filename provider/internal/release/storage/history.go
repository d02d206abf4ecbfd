package storage

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Head is what a record's metadata says, which is far cheaper to read than the record.
type Head struct {
	Release  object.Release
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
