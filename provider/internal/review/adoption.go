package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// AdoptsNothing reports a first install with takeOwnership that finds none of its objects. A CRD or a Namespace doesn't
// count, since two releases of a chart have those in common.
func AdoptsNothing(c plan.Change) bool {
	request := c.Request
	isFirst := request.Operation == plan.Install && len(request.InEffect) == 0
	isFound := func(step plan.Step) bool { return step.Live.Object != nil && !plan.IsContainer(step.Kind()) }
	return request.Policy.TakeOwnership && isFirst && !slices.ContainsFunc(c.Writes, isFound)
}

// MissedAdoption is for a Change that AdoptsNothing. neighbours names the releases in its namespace that are not the stack's.
func (m Masks) MissedAdoption(c plan.Change, neighbours []string) []Risk {
	release := c.Request.Release
	similar := slices.DeleteFunc(slices.Clone(neighbours), func(name string) bool { return !isSimilar(release.Name, name, release.Namespace) })
	if len(similar) == 0 {
		return nil
	}
	slices.Sort(similar)
	similar = slices.Compact(similar)
	message := fmt.Sprintf("takeOwnership finds no release %s, so this installs a second copy beside %s. To adopt that, set `name: %s`; "+
		"if a new release is meant, take takeOwnership off", release, log.Some(similar, 3), similar[0])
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
