package tree

import (
	"regexp"
	"strconv"
	"strings"
)

// Field returns the path of a map's field.
func Field(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// Escaped returns a key with its dots as `helm --set` takes them, for a path in values.
func Escaped(key string) string { return strings.ReplaceAll(key, ".", `\.`) }

// Index is the label of a list's item by its place, such as "[0]". An item's path is its list's and a label.
func Index(index int) string { return "[" + strconv.Itoa(index) + "]" }

// Named is the label of a list's item by its name, such as "[main]".
func Named(name string) string { return "[" + name + "]" }

// Label is Named for an item that has a name, and otherwise Index.
func Label(item any, index int) string {
	fields, _ := item.(map[string]any)
	if name, _ := fields["name"].(string); name != "" {
		return Named(name)
	}
	return Index(index)
}

// Labels returns the Label of each item. Of items that share a name, only the first goes by it.
func Labels(items []any) []string {
	labels, taken := make([]string, len(items)), map[string]bool{}
	for i, item := range items {
		if labels[i] = Label(item, i); taken[labels[i]] {
			labels[i] = Index(i)
		}
		taken[labels[i]] = true
	}
	return labels
}

// Within reports whether path is outer, or lies inside it.
func Within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Overlap reports whether either path is Within the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// Top returns the first field of a path.
func Top(path string) string {
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end]
	}
	return path
}

var label = regexp.MustCompile(`\[[^\]]*\]`)

// WithoutLabels returns a path's fields alone, which are the same however its items are labelled.
func WithoutLabels(path string) string { return label.ReplaceAllString(path, "") }
