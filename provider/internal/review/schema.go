package review

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// schemaEdit matches the path of a CRD's version, or of something in its schema.
var schemaEdit = regexp.MustCompile(`(?s)^(spec\.versions\[[^\]]*\])(?:\.schema(?:\.openAPIV3Schema(.*))?)?$`)

// schemaLines sums up the edits to a CRD's schemas, on one line for each version.
func schemaLines(edits []Edit) (lines []string) {
	var byVersion grouping[diff.Edit]
	for _, e := range edits {
		// A masked name has brackets of its own.
		match := schemaEdit.FindStringSubmatch(e.Path)
		if match == nil {
			lines = append(lines, e.Path+": changes")
			continue
		}
		if match[1] == e.Path {
			lines = append(lines, e.Path+": "+flow(withoutSchema(e.Path, e.Old))+" => "+flow(withoutSchema(e.Path, e.New)))
			continue
		}
		e.Path = match[2]
		byVersion.add(match[1], e.Edit)
	}
	for _, version := range byVersion.texts {
		lines = append(lines, version+".schema: "+schemaGist(byVersion.members[version]))
	}
	return lines
}

func withoutSchema(path string, version any) any {
	fields, isMap := unnamed(path, version).(map[string]any)
	if !isMap {
		return version
	}
	return map[string]any{"served": fields["served"], "storage": fields["storage"]}
}

func schemaGist(edits []diff.Edit) string {
	fields := map[string][]string{}
	var changes []string
	reworded := 0
	for _, e := range edits {
		field, keyword := schemaPath(e.Path)
		// A field that has nothing but a type comes and goes with that.
		switch isWhole := keyword == "" || keyword == "type"; {
		case keyword == "description":
			reworded++
		case isWhole && e.Old == nil:
			fields["adds"] = append(fields["adds"], field)
		case isWhole && e.New == nil:
			fields["removes"] = append(fields["removes"], field)
		default:
			fields["changes"] = append(fields["changes"], field)
			changes = append(changes, editLines(strings.TrimSpace(field+" "+keyword), e)...)
		}
	}
	var parts []string
	if detail := strings.Join(changes, "; "); len(changes) == len(fields["changes"]) && len(changes) > 0 && len(detail) <= lineWidth/2 {
		parts = []string{detail}
		fields["changes"] = nil
	}
	for _, verb := range []string{"removes", "changes", "adds"} {
		if len(fields[verb]) > 0 {
			parts = append(parts, verb+" "+someFields(fields[verb]))
		}
	}
	if reworded > 0 {
		parts = append(parts, "rewords "+log.Plural(reworded, "description"))
	}
	return strings.Join(parts, "; ")
}

// someFields names those nearest the top, as many as are short, and counts the rest.
func someFields(fields []string) string {
	const room = 50
	slices.SortFunc(fields, func(a, b string) int { return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b)) })
	fields = slices.Compact(fields)
	if fields[0] == "" {
		fields[0] = "the whole object"
	}
	shown := 1
	for shown < len(fields) && len(strings.Join(fields[:shown+1], ", ")) <= room {
		shown++
	}
	if len(fields) > 1 && len(fields[0]) > room {
		return fmt.Sprint(len(fields), " fields")
	}
	return log.Some(fields, shown)
}

// schemaPath splits a path in a schema into the field that it describes, and what it says about that.
func schemaPath(path string) (field, keyword string) {
	steps := strings.Split(strings.TrimPrefix(path, "."), ".")
	for len(steps) > 0 {
		switch {
		case steps[0] == "properties" && len(steps) > 1:
			field += "." + steps[1]
			steps = steps[2:]
		case (steps[0] == "items" || steps[0] == "additionalProperties") && len(steps) > 1:
			field += "[*]"
			steps = steps[1:]
		default:
			return strings.TrimPrefix(field, "."), strings.Join(steps, ".")
		}
	}
	return strings.TrimPrefix(field, "."), ""
}
