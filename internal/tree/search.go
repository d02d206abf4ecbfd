package tree

import "slices"

// HasText reports whether matches holds for a string in a value. It is given the keys that lead there, outermost first.
func HasText(value any, matches func(keys []string, text string) bool) bool {
	return hasText(nil, value, matches)
}

// Contains reports whether a text is one of the strings in a value.
func Contains(value any, wanted string) bool {
	return HasText(value, func(_ []string, text string) bool { return text == wanted })
}

func hasText(keys []string, value any, matches func([]string, string) bool) bool {
	switch node := value.(type) {
	case string:
		return matches(keys, node)
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return hasText(keys, item, matches) })
	case map[string]any:
		for key, item := range node {
			if hasText(append(keys, key), item, matches) {
				return true
			}
		}
	}
	return false
}
