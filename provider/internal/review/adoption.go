package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// AdoptsNothing reports a first install with takeOwnership that finds none of its own objects. A CRD or a Namespace doesn't
// count, since two releases of a chart have those in common. The same goes for an object with a fixed name, so another
// release's objects count only if the install makes none beside them.
func AdoptsNothing(c plan.Change) bool {
	request := c.Request
	isFirst := request.Operation == plan.Install && len(request.InEffect) == 0
	steps := plan.Where(c.Writes, func(step plan.Step) bool { return !plan.IsContainer(step.Kind()) })
	makesAny := len(plan.With(steps, plan.Create)) > 0
	isFound := func(step plan.Step) bool {
		if step.Live.Object == nil {
			return false
		}
		owner, owned := object.OwnerOf(step.Live.Object)
		isAnothers := owned && owner != request.Release && owner != request.Predecessor
		return !isAnothers || !makesAny
	}
	return request.Policy.TakeOwnership && isFirst && !slices.ContainsFunc(steps, isFound)
}

// MissedAdoption is for a Change that AdoptsNothing. others are releases that are not the stack's: those in its namespace,
// and those of its name elsewhere.
func (m Masks) MissedAdoption(c plan.Change, others []object.Release) []Risk {
	release := c.Request.Release
	var names, namespaces []string
	for _, other := range others {
		switch isNeighbour := other.Namespace == release.Namespace; {
		case isNeighbour && isSimilar(release.Name, other.Name, release.Namespace):
			names = append(names, other.Name)
		case !isNeighbour && other.Name == release.Name:
			namespaces = append(namespaces, other.Namespace)
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces)))
	var meant string
	switch {
	case len(names) > 0:
		meant = fmt.Sprintf("%s. To adopt that, set `name: %s`", log.Some(names, 3), names[0])
	case len(namespaces) == 1:
		meant = fmt.Sprintf("the one in namespace %s. To adopt that, set `namespace: %[1]s`", namespaces[0])
	case len(namespaces) > 1:
		meant = fmt.Sprintf("those in the namespaces %s. To adopt one, set `namespace`", log.Some(namespaces, 3))
	default:
		return nil
	}
	message := fmt.Sprintf("takeOwnership finds no release %s, so this installs a second copy beside %s; "+
		"if a new release is meant, take takeOwnership off", release, meant)
	return []Risk{m.risk(NothingAdopted, message, nil)}
}

// generatedSuffix is what pulumi-kubernetes adds to a Release that has no name, and what `helm --generate-name` adds.
var generatedSuffix = regexp.MustCompile(`-([0-9a-f]{7,8}|\d{10})$`)

var digits = regexp.MustCompile(`\d+`)

// isSimilar reports another name that a tool has made from the wanted one, or that is a slip of the hand away from it.
func isSimilar(wanted, other, namespace string) bool {
	if wanted == other {
		return false
	}
	wanted = generatedSuffix.ReplaceAllString(wanted, "")
	other = generatedSuffix.ReplaceAllString(other, "")
	// Flux puts the target namespace in front.
	if wanted == other || other == namespace+"-"+wanted {
		return true
	}
	// Names that are numbered, or that end in a letter of their own, are those of siblings.
	const shortestWord = 4
	lastWord := func(name string) string { return name[strings.LastIndex(name, "-")+1:] }
	areSiblings := digits.ReplaceAllString(wanted, "") == digits.ReplaceAllString(other, "") || len(lastWord(wanted)) < shortestWord && lastWord(wanted) != lastWord(other)
	return !areSiblings && levenshtein.Distance(wanted, other, nil) == 1
}
