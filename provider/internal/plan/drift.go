package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// mostPaths is how many a line about one object names.
const mostPaths = 20

// Drift words the steps of a repair. It names fields but never their values, so it is safe in plain state.
func (c Change) Drift() []string {
	r := newOperation(c.Request).repairer
	var lines []string
	for _, step := range slices.Concat(c.Folder, c.Writes) {
		if len(step.Paths) == 0 {
			lines = append(lines, step.Key().String()+" was deleted")
			continue
		}
		repaired := slices.DeleteFunc(r.changesTo(step.Declared), func(change drift.Change) bool { return change.Left })
		lines = append(lines, fmt.Sprintf("%s changed at %s", step.Key(), wordChanges(repaired)))
	}
	return lines
}

// Left words what a repair has found and leaves as it is: the work of people, and that of controllers.
func (c Change) Left() (byPeople, byControllers []string) {
	r := newOperation(c.Request).repairer
	folder := slices.DeleteFunc(slices.Clone(r.Folder.Objects), func(o object.Object) bool {
		return !r.isComparableFolder(o) && !isFromAPerson(r.Live[o.Key()].Object)
	})
	for _, o := range slices.Concat(folder, r.Target.Objects, r.hooksInPlace()) {
		if live := r.Live[o.Key()]; !live.exists() || !managed.OfHead(live.Object).Include(^managed.Helm) {
			continue
		}
		left := map[drift.Cause][]drift.Change{}
		for _, change := range r.changesTo(o) {
			if change.Left {
				left[change.Cause] = append(left[change.Cause], change)
			}
		}
		line := func(lines []string, verb string, cause drift.Cause) []string {
			if len(left[cause]) == 0 {
				return lines
			}
			return append(lines, fmt.Sprintf("%s %s %s", o.Key(), verb, wordChanges(left[cause])))
		}
		byPeople = line(byPeople, "changed at", drift.Edited)
		byPeople = line(byPeople, "gained", drift.Added)
		byControllers = line(byControllers, "changed at", drift.Controlled)
	}
	return byPeople, byControllers
}

func (r repairer) changesTo(o object.Object) []drift.Change {
	_, changes := r.compare(Step{Object: o, Declared: o, Live: r.Live[o.Key()]})
	return changes
}

// wordChanges lists paths, and then who changed them.
func wordChanges(changes []drift.Change) string {
	var paths, authors []string
	byAuthor := map[string][]string{}
	for _, change := range changes {
		author := authorOf(change)
		if byAuthor[author] == nil {
			authors = append(authors, author)
		}
		byAuthor[author] = append(byAuthor[author], change.Path)
		paths = append(paths, change.Path)
	}
	if len(authors) > 1 {
		for i, author := range authors {
			authors[i] = log.Some(byAuthor[author], mostPaths) + " " + author
		}
	}
	return fmt.Sprintf("%s (%s)", log.Some(paths, mostPaths), strings.Join(authors, "; "))
}

func authorOf(change drift.Change) string {
	switch {
	case change.Cause == drift.Removed:
		return "removed"
	case len(change.By) == 0:
		return "by someone unknown"
	}
	return "by " + strings.Join(change.By, " and ")
}
