package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// code shows a text as it is, in a paragraph, a list or a table. Inside code, GitHub makes no link and mentions no one.
func code(text string) string {
	text = textfile.OneLine(text)
	if text == "" || strings.ContainsAny(text, "`|") || strings.TrimSpace(text) != text {
		return htmlCode(text)
	}
	return "`" + text + "`"
}

// htmlCode is code for where Markdown isn't read, or can't hold the text.
func htmlCode(text string) string {
	return "<code>" + escaped(textfile.OneLine(text), "&#%d;") + "</code>"
}

// escaped writes each character that some markup may read as its number.
func escaped(text, format string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,-/", r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, format, r)
		}
	}
	return safe.String()
}

// fenced shows lines in a block that none of them can end.
func fenced(language string, lines []string) string {
	text := textfile.Inert(strings.Join(lines, "\n"))
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// codeLines is code for a text of several lines, inside a list's item. Unlike a fenced block, it wraps.
func codeLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, code(line))
		}
	}
	return strings.Join(lines, "<br>")
}

// folded hides some Markdown behind a title, which is HTML.
func folded(title, body string) string {
	return "<details><summary>" + title + "</summary>\n\n" + body + "\n</details>\n"
}
