package validate

import "strings"

// at returns the value at a dotted path, without copying it, or nil.
func at(tree map[string]any, path string) any {
	var value any = tree
	for name := range strings.SplitSeq(path, ".") {
		parent, _ := value.(map[string]any)
		value = parent[name]
	}
	return value
}

func text(tree map[string]any, path string) string {
	value, _ := at(tree, path).(string)
	return value
}

func list(tree map[string]any, path string) []any {
	value, _ := at(tree, path).([]any)
	return value
}

func mapping(tree map[string]any, path string) map[string]any {
	value, _ := at(tree, path).(map[string]any)
	return value
}

func number(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	f, ok := value.(float64)
	return f, ok
}

// clone copies a tree as the server would receive it.
func clone(tree map[string]any) map[string]any {
	copied := make(map[string]any, len(tree))
	for name, value := range tree {
		copied[name] = cloneValue(value)
	}
	return copied
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return clone(value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = cloneValue(item)
		}
		return copied
	}
	return wholeNumber(value)
}
