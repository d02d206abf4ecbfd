package review

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
	return capped(lines, linesPerText)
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
	differences := diff.Align(was, now)
	var long [2][]int
	texts := make([]string, len(differences))
	for i, difference := range differences {
		side := 0
		from := was
		if difference.Added {
			side = 1
			from = now
		}
		texts[i] = from[difference.Index]
		if len(texts[i]) > valueWidth {
			long[side] = append(long[side], i)
		}
	}
	// A long line that goes is most likely the earlier form of the long line that comes in its turn.
	for i := range min(len(long[0]), len(long[1])) {
		texts[long[0][i]], texts[long[1][i]] = differingParts(texts[long[0][i]], texts[long[1][i]])
	}
	for i, difference := range differences {
		sign := "- "
		if difference.Added {
			sign = "+ "
		}
		lines = append(lines, sign+shorten(texts[i], valueWidth+len(cutMarks)))
	}
	return lines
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
