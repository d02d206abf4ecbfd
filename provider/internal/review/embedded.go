package review

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// textLines shows how a text of several lines changes. A long change to a YAML or JSON document is shown by its fields.
func textLines(before, after string) []string {
	const readable = 6
	lines := changedLines(before, after)
	if len(lines) == 0 {
		return []string{"(a secret, or the last line's end)"}
	}
	if len(lines) > readable {
		if fields := changedFields(before, after); len(fields) > 0 && len(fields) < len(lines) {
			if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "#") }) {
				fields = append(fields, "(and perhaps comments)")
			}
			lines = fields
		}
	}
	return log.Capped(lines, linesPerText)
}

func changedLines(before, after string) (lines []string) {
	split := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		return lines
	}
	was := split(before)
	now := split(after)
	var changes []diff.Line
	if isYAML(before) && isYAML(after) {
		changes = diff.Blocks(was, now)
	} else {
		changes = diff.Lines(was, now)
	}
	long := map[diff.Sign][]*diff.Line{}
	for i, line := range changes {
		if len(line.Text) > valueWidth {
			long[line.Sign] = append(long[line.Sign], &changes[i])
		}
	}
	// A long line that goes is most likely the earlier form of the long line that comes in its turn.
	for i := range min(len(long[diff.Removed]), len(long[diff.Added])) {
		old, next := long[diff.Removed][i], long[diff.Added][i]
		old.Text, next.Text = differingParts(old.Text, next.Text)
	}
	for _, line := range changes {
		lines = append(lines, string(line.Sign)+" "+log.Clipped(line.Text, valueWidth+len(cutMarks)))
	}
	return lines
}

// isYAML reports a text that starts with a map or a list. Nearly any other would pass for a scalar.
func isYAML(text string) bool {
	var document yaml.Node
	return yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 && document.Content[0].Kind != yaml.ScalarNode
}

// cutMarks is as long as what shortening a text may add to it.
const cutMarks = "... (1000000000 bytes)"

// changedFields returns nothing unless both texts are one plain map each.
func changedFields(before, after string) []string {
	was := parseFields(before)
	now := parseFields(after)
	if was == nil || now == nil {
		return nil
	}
	var edits []Edit
	for _, edit := range diff.Edits(was, now) {
		edits = append(edits, Edit{Edit: edit})
	}
	return slices.Concat(wordings(edits)...)
}

// bare is a scalar that is no string, as it is written: 1.10 is not 1.1.
type bare string

func parseFields(text string) map[string]any {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || len(document.Content) != 1 || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil
	}
	plain := true
	var convert func(*yaml.Node) any
	convert = func(node *yaml.Node) any {
		plain = plain && node.Kind != yaml.AliasNode && node.Style&yaml.TaggedStyle == 0
		switch {
		case node.Kind == yaml.MappingNode:
			fields := map[string]any{}
			for pair := range slices.Chunk(node.Content, 2) {
				plain = plain && pair[0].Kind == yaml.ScalarNode && fields[pair[0].Value] == nil
				fields[pair[0].Value] = convert(pair[1])
			}
			return fields
		case node.Kind == yaml.SequenceNode:
			items := make([]any, len(node.Content))
			for i, item := range node.Content {
				items[i] = convert(item)
			}
			return items
		case node.Tag == "!!str":
			return node.Value
		}
		return bare(cmp.Or(node.Value, "null"))
	}
	if fields, _ := convert(document.Content[0]).(map[string]any); plain {
		return fields
	}
	return nil
}
