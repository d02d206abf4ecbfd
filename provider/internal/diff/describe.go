package diff

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

const (
	// A CRD with more changes than this is summarised.
	crdDetail = 10
	// Beyond these, a diff says how much it leaves out.
	fieldsShown = 100
	linesShown  = 20
	widthShown  = 300
)

// View says how fields are shown.
type View struct {
	// Masked fields depend on a secret, now or at the last update.
	Masked []Fields
	// Generated fields differ on every render, and Unknown ones depend on a value that is not known yet.
	Generated, Unknown Fields
	// HideOld hides every old value, for a revision whose secrets are not known.
	HideOld bool
	// Clean removes secrets from a value. It must see a value before that is cut or quoted.
	Clean func(string) string
}

// Changes words how an object's fields change, each on a line of its own, and reports whether any do.
func (v View) Changes(before, after object.Object) (string, bool) {
	changes := Compare(before, after)
	return report.Lines(v.fields(after.Key(), changes)), len(changes) > 0
}

// ChangesByDigest is Changes for when only the digest of the earlier object is known.
func (v View) ChangesByDigest(before string, after object.Object) (string, bool) {
	note := ""
	if v.Unknown.Has(after.Key(), "") {
		note = " (may change: it depends on unknown values)"
	} else if v.Generated.Has(after.Key(), "") {
		note = " (has generated fields)"
	}
	return note, before != object.Digest(after.Object)
}

func (v View) fields(key object.Key, changes []Change) []string {
	var lines []string
	if key.GroupKind == object.CRD && len(changes) > crdDetail {
		lines, changes = summarize(changes)
	}
	for _, change := range changes[:min(len(changes), fieldsShown)] {
		lines = append(lines, change.Path+":"+v.values(key, change))
	}
	if len(changes) > fieldsShown {
		lines = append(lines, fmt.Sprintf("and %d more fields", len(changes)-fieldsShown))
	}
	return lines
}

// summarize counts the changes to each version's schema, and returns the other changes.
func summarize(changes []Change) (lines []string, rest []Change) {
	type tally struct{ added, changed, removed int }
	schemas := map[string]*tally{}
	for _, change := range changes {
		version, _, inSchema := strings.Cut(change.Path, ".schema.openAPIV3Schema")
		if !inSchema {
			rest = append(rest, change)
			continue
		}
		if schemas[version] == nil {
			schemas[version] = &tally{}
		}
		switch t := schemas[version]; {
		case change.Old == nil:
			t.added++
		case change.New == nil:
			t.removed++
		default:
			t.changed++
		}
	}
	for _, version := range slices.Sorted(maps.Keys(schemas)) {
		t := schemas[version]
		lines = append(lines, fmt.Sprintf("%s.schema: %d entries added, %d changed, %d removed", version, t.added, t.changed, t.removed))
	}
	return lines, rest
}

func (v View) values(key object.Key, change Change) string {
	hidden := key.GroupKind == object.Secret && (related("data", change.Path) || related("stringData", change.Path)) ||
		slices.ContainsFunc(v.Masked, func(masked Fields) bool { return masked.Has(key, change.Path) })
	show := func(value any) string {
		switch text, isText := value.(string); {
		case value == nil:
			return "(none)"
		case hidden:
			return redact.Mask
		case isText:
			return strconv.Quote(shorten(v.Clean(text)))
		}
		return v.Clean(strings.Replace(fmt.Sprint(value), "map[]", "{}", 1))
	}
	old := show(change.Old)
	if v.HideOld && change.Old != nil {
		old = redact.Mask
	}
	was, _ := change.Old.(string)
	is, _ := change.New.(string)
	switch {
	case v.Generated.Has(key, change.Path):
		return " (generated)"
	case v.Unknown.Has(key, change.Path):
		return " " + old + " => (unknown)"
	case was == Reordered:
		return " " + Reordered
	case !hidden && !v.HideOld && strings.Contains(strings.TrimSpace(was)+strings.TrimSpace(is), "\n"):
		return report.Lines(changedLines(v.Clean(was), v.Clean(is)))
	}
	return " " + old + " => " + show(change.New)
}

// changedLines shows the lines that only one of two texts has.
func changedLines(before, after string) []string {
	only := func(sign, text, other string) []string {
		spare := map[string]int{}
		for line := range strings.Lines(other) {
			spare[strings.TrimSuffix(line, "\n")]++
		}
		var lines []string
		for line := range strings.Lines(text) {
			line = strings.TrimSuffix(line, "\n")
			if spare[line]--; spare[line] < 0 {
				lines = append(lines, sign+shorten(line))
			}
		}
		if len(lines) > linesShown {
			return append(lines[:linesShown:linesShown], fmt.Sprintf("%s(%d more lines)", sign, len(lines)-linesShown))
		}
		return lines
	}
	if lines := slices.Concat(only("- ", before, after), only("+ ", after, before)); len(lines) > 0 {
		return lines
	}
	return []string{"(order of lines, or a secret)"}
}

func shorten(text string) string {
	if len(text) <= widthShown {
		return text
	}
	return strings.ToValidUTF8(text[:widthShown], "") + fmt.Sprintf("... (%d bytes)", len(text))
}
