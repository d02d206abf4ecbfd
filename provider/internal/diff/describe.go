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
	// Clean removes secrets from a value. It must see a value before that is cut or quoted.
	Clean func(string) string
}

// Describe lists the objects that are added, changed and removed, with the changed fields.
func (v View) Describe(before, after []object.Object) []string {
	was, is := object.Index(before), object.Index(after)
	return describe(was, is, func(key object.Key) (string, bool) {
		changes := Compare(was[key], is[key])
		return report.Lines(v.fields(key, changes)), len(changes) > 0
	})
}

// Name is Describe for when only the digests of the earlier objects are known, by ID.
func (v View) Name(before map[string]string, after []object.Object) []string {
	was, is := map[object.Key]string{}, object.Index(after)
	for id, digest := range before {
		was[object.ParseID(id)] = digest
	}
	return describe(was, is, func(key object.Key) (string, bool) {
		note := ""
		if v.Unknown.Has(key, "") {
			note = " (may change: it depends on unknown values)"
		} else if v.Generated.Has(key, "") {
			note = " (has generated fields)"
		}
		return note, was[key] != object.Digest(is[key].Object)
	})
}

func describe[T any](was map[object.Key]T, is map[object.Key]object.Object, changed func(object.Key) (string, bool)) []string {
	var lines []string
	keys := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	slices.SortFunc(keys, object.Compare)
	for _, key := range slices.Compact(keys) {
		_, before := was[key]
		if _, after := is[key]; !after {
			lines = append(lines, "- "+key.String())
		} else if !before {
			lines = append(lines, "+ "+key.String())
		} else if detail, differs := changed(key); differs {
			lines = append(lines, "~ "+key.String()+detail)
		}
	}
	return lines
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
	was, _ := change.Old.(string)
	is, _ := change.New.(string)
	switch {
	case v.Generated.Has(key, change.Path):
		return " (generated)"
	case v.Unknown.Has(key, change.Path):
		return " " + show(change.Old) + " => (unknown)"
	case was == Reordered:
		return " " + Reordered
	case !hidden && strings.Contains(strings.TrimSpace(was)+strings.TrimSpace(is), "\n"):
		return report.Lines(changedLines(v.Clean(was), v.Clean(is)))
	}
	return " " + show(change.Old) + " => " + show(change.New)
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
