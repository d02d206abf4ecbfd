package log

import (
	"fmt"
	"strings"
)

// Some joins the first few items for use in a sentence, and counts the rest.
func Some[T any](items []T, limit int) string {
	var names []string
	for _, item := range items[:min(limit, len(items))] {
		names = append(names, fmt.Sprint(item))
	}
	text := strings.Join(names, ", ")
	if len(items) > limit {
		text += fmt.Sprintf(" and %d more", len(items)-limit)
	}
	return text
}

// Lines puts each item on an indented line of its own.
func Lines[T any](items []T) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString("\n  " + strings.ReplaceAll(fmt.Sprint(item), "\n", "\n  "))
	}
	return text.String()
}
