package review

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Beyond these, the text says how much it leaves out. The JSON has it all.
const (
	linesPerObject = 100
	linesPerText   = 40
	valueWidth     = 300
	// lineWidth is what several values on one line may take.
	lineWidth = 160
)

// wording returns an edit's lines. The first starts with its path.
func wording(e Edit) []string {
	var lines []string
	switch {
	case e.ofRights && len(e.Added) > 0:
		lines = []string{"rules: gains " + joinValues(e.Added, "; ")}
	case e.ofRights:
		lines = []string{"rules: loses " + joinValues(e.Removed, "; ")}
	default:
		lines = editLines(e.Path, e.Edit)
	}
	if e.PutBack {
		lines[0] += " (put back)"
	}
	return lines
}

func editLines(path string, e diff.Edit) []string {
	was, wasText := e.Old.(string)
	now, isText := e.New.(string)
	switch {
	case e.Reordered && len(e.Removed)+len(e.Added) == 0:
		return []string{path + ": (order of items)"}
	case len(e.Removed)+len(e.Added) > 0:
		return itemLines(path, e)
	case diff.HasMark(e.New, diff.Generated):
		return []string{path + ": " + string(diff.Generated)}
	case (wasText || e.Old == nil) && (isText || e.New == nil) && strings.Contains(strings.TrimSpace(was)+strings.TrimSpace(now), "\n"):
		return append([]string{path + ":"}, indented(textLines(was, now))...)
	case wasText && isText:
		was, now = differingParts(was, now)
		return []string{path + ": " + strconv.Quote(was) + " => " + strconv.Quote(now)}
	case e.Old == nil:
		return addedLines(path, unnamed(path, e.New))
	}
	return []string{path + ": " + log.Clipped(flow(unnamed(path, e.Old)), valueWidth) + " => " + log.Clipped(flow(e.New), valueWidth) + defaultNote(e.New)}
}

func defaultNote(value any) string {
	if diff.HasMark(value, diff.Default) {
		return " " + string(diff.Default)
	}
	return ""
}

// unnamed returns an item without the name that its path gives.
func unnamed(path string, value any) any {
	fields, isMap := value.(map[string]any)
	if !isMap || len(fields) < 2 || !strings.HasSuffix(path, tree.Named(fmt.Sprint(fields["name"]))) {
		return value
	}
	fields = maps.Clone(fields)
	delete(fields, "name")
	return fields
}

// addedLines shows a new value whole: on one line if it fits, and else in parts.
func addedLines(path string, value any) []string {
	text := flow(value)
	if _, isMap := value.(map[string]any); !isMap || len(text) <= valueWidth {
		return []string{path + ": (none) => " + log.Clipped(text, valueWidth)}
	}
	return append([]string{path + ": (none) =>"}, indented(parts("+ ", "", value))...)
}

// parts shows a value on as few lines as fit.
func parts(sign, path string, value any) (lines []string) {
	prefix := sign
	if path != "" {
		prefix += path + ": "
	}
	if text := flow(value); len(text) <= lineWidth {
		return []string{prefix + text}
	}
	var small []string
	place := func(name, at string, part any) {
		if text := flow(part); len(text) <= lineWidth {
			small = append(small, name+text)
		} else {
			lines = append(lines, parts(sign, at, part)...)
		}
	}
	switch v := value.(type) {
	case map[string]any:
		for _, name := range givenNames(v) {
			place(word(name)+": ", tree.Field(path, name), v[name])
		}
	case []any:
		for i, item := range v {
			at := path + tree.Label(item, i)
			if fields, _ := item.(map[string]any); len(fields) > 1 && strings.HasSuffix(at, tree.Named(fmt.Sprint(fields["name"]))) && len(flow(item)) <= lineWidth {
				item = named{fmt.Sprint(fields["name"]), unnamed(at, item)}
			}
			place("", at, item)
		}
	case string:
		if strings.Contains(strings.TrimSpace(v), "\n") {
			return append([]string{prefix + "|"}, indented(textLines("", v))...)
		}
		return []string{prefix + strconv.Quote(log.Clipped(v, valueWidth))}
	default:
		return []string{prefix + log.Clipped(flow(v), valueWidth)}
	}
	return append(packed(prefix, small), lines...)
}

// packed joins texts with commas into as few lines as fit.
func packed(prefix string, texts []string) (lines []string) {
	for _, text := range texts {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(text) <= lineWidth {
			lines[last] += ", " + text
		} else {
			lines = append(lines, prefix+text)
		}
	}
	return lines
}

// itemLines shows the items that leave and join a list.
func itemLines(path string, e diff.Edit) []string {
	note := ""
	if e.Reordered {
		note = " (order of items)"
	}
	if len(e.Removed) == 1 && len(e.Added) == 1 && !e.Reordered && !isTree(e.Removed[0]) && !isTree(e.Added[0]) {
		return editLines(path+"[*]", diff.Edit{Old: e.Removed[0], New: e.Added[0]})
	}
	var short, long []string
	for i, item := range slices.Concat(e.Removed, e.Added) {
		sign := "+ "
		if i < len(e.Removed) {
			sign = "- "
		}
		if lines := parts(sign, "", item); len(lines) == 1 {
			short = append(short, lines[0])
		} else {
			// Only an item's first line is at the margin, so that it shows where the next one starts.
			long = append(append(long, lines[0]), indented(lines[1:])...)
		}
	}
	if lines := packed("", short); len(lines) == 1 && len(long) == 0 {
		return []string{path + ": " + lines[0] + note}
	}
	return append([]string{path + ":" + note}, indented(append(packed("", short), long...))...)
}

func isTree(value any) bool {
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	_, isNamed := value.(named)
	return isMap || isList || isNamed
}

var hash = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// differingParts leaves out of two long texts most of what they start and end with alike.
func differingParts(before, after string) (string, string) {
	const context, hashStart = 20, 12
	if hash.MatchString(before) && hash.MatchString(after) && before[:hashStart] != after[:hashStart] {
		return before[:hashStart] + "...", after[:hashStart] + "..."
	}
	if max(len(before), len(after)) <= lineWidth {
		return before, after
	}
	start := 0
	end := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for end < min(len(before), len(after))-start && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	cut := func(text string) string {
		if end > context {
			text = text[:len(text)-end+context] + "..."
		}
		if start > context {
			text = "..." + text[start-context:]
		}
		return log.Clipped(strings.ToValidUTF8(text, ""), valueWidth)
	}
	return cut(before), cut(after)
}

// flow writes a value on one line, much as YAML does, without the defaults inside it.
func flow(value any) string {
	var texts []string
	switch v := value.(type) {
	case nil:
		return "(none)"
	case map[string]any:
		for _, name := range givenNames(v) {
			texts = append(texts, word(name)+": "+flow(v[name]))
		}
		return "{" + strings.Join(texts, ", ") + "}"
	case []any:
		for _, item := range v {
			texts = append(texts, flow(item))
		}
		return "[" + strings.Join(texts, ", ") + "]"
	case diff.Marked:
		if v.As == diff.Default {
			return flow(v.Value)
		}
	case string:
		return strconv.Quote(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// givenNames returns the keys of a map, its name first, without those that the API server fills in.
func givenNames(fields map[string]any) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return diff.IsImplied(fields[name]) })
	if i := slices.Index(names, "name"); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "name")
	}
	return names
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func joinValues(values []any, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, separator)
}

func indented(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = "  " + line
	}
	return shifted
}

// names lists objects, with a kind or a namespace only where it differs from the one before.
func names(refs []Ref) string {
	var text strings.Builder
	for i, ref := range refs {
		switch {
		case i == 0:
			text.WriteString(ref.String())
		case ref.Kind != refs[i-1].Kind || ref.Namespace != refs[i-1].Namespace:
			text.WriteString("; " + ref.String())
		default:
			text.WriteString(", " + ref.Name)
		}
	}
	return text.String()
}
