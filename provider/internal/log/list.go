package log

import (
	"fmt"
	"strings"
	"unicode/utf8"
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

// Plural counts something whose plural ends in s.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(count, " ", noun, "s")
}

// Clipped cuts a text after some bytes, and says how long it was. Its secrets must be masked already.
func Clipped(text string, width int) string {
	if len(text) <= width {
		return text
	}
	for width > 0 && !utf8.RuneStart(text[width]) {
		width--
	}
	return text[:width] + fmt.Sprintf("... (%d bytes)", len(text))
}

// ShortCommit abbreviates the ID of a git commit.
func ShortCommit(id string) string { return id[:min(len(id), 10)] }

// Capped keeps the first lines, and counts the rest.
func Capped(lines []string, limit int) []string {
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:limit:limit], "and "+Plural(len(lines)-limit, "more line"))
}
