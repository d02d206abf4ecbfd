package tree

// Copy returns a deep copy of a value with each leaf replaced. A nil map or list counts as a leaf.
func Copy(value any, leaf func(any) any) any {
	if fields, _ := value.(map[string]any); fields != nil {
		copied := make(map[string]any, len(fields))
		for key, item := range fields {
			copied[key] = Copy(item, leaf)
		}
		return copied
	}
	if items, _ := value.([]any); items != nil {
		copied := make([]any, len(items))
		for i, item := range items {
			copied[i] = Copy(item, leaf)
		}
		return copied
	}
	return leaf(value)
}
