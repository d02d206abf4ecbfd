package review

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
)

// textLines shows how a text of several lines changes. A long change to a YAML or JSON document is shown by its fields.
func textLines(before, after string) []string {
	const few = 6
	lines := changedLines(before, after)
	if len(lines) == 0 {
		return []string{"(a secret, or the last line's end)"}
	}
	if len(lines) > few {
		if fields := changedFields(before, after); len(fields) > 0 && len(fields) < len(lines) {
			if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "#") }) {
				fields = append(fields, "(and perhaps comments)")
			}
			lines = fields
		}
	}
	return capped(lines, linesPerText)
}

func changedLines(before, after string) (lines []string) {
	split := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		return lines
	}
	was, now := split(before), split(after)
	for _, stray := range diff.Align(was, now) {
		if stray.Added {
			lines = append(lines, "+ "+shorten(now[stray.Index], valueWidth))
		} else {
			lines = append(lines, "- "+shorten(was[stray.Index], valueWidth))
		}
	}
	return lines
}

// changedFields returns nothing unless both texts are one map each.
func changedFields(before, after string) (lines []string) {
	var was, now map[string]any
	if strings.Contains(before+after, "\n---") || yaml.UnmarshalStrict([]byte(before), &was) != nil || yaml.UnmarshalStrict([]byte(after), &now) != nil {
		return nil
	}
	var edits []Edit
	for _, edit := range diff.Edits(was, now) {
		edits = append(edits, Edit{Edit: edit})
	}
	if was == nil || now == nil {
		return nil
	}
	return slices.Concat(wordings(edits)...)
}
