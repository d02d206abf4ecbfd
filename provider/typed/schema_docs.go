package typed

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
	// The generators escape what would end a comment, but not what tools obey inside one. Pulumi expands shortcodes,
	// and TypeScript leaves out a declaration whose comment has @internal anywhere.
	directives = strings.NewReplacer("{{%", "{{ %", "@internal", "&#64;internal")
	// gofmt takes such a line in any comment for the build constraint of the whole file.
	buildConstraint = regexp.MustCompile(`(?m)^(\s*)\+build\b`)
	fence           = regexp.MustCompile("^\\s*(```+[^`]*|~~~.*)$")
)

// docText turns a chart author's text into a description that stays text in every SDK.
func docText(text string) string {
	text = strings.Map(visible, lineBreaks.Replace(text))
	text = buildConstraint.ReplaceAllString(directives.Replace(text), "$1`+build`")
	return strings.TrimRight(strings.TrimLeft(indentFences(text), "\n"), " \t\n")
}

func visible(r rune) rune {
	if unicode.IsGraphic(r) || strings.ContainsRune("\n\t", r) {
		return r
	}
	return -1
}

// indentFences turns fenced code into indented code, since the generators drop fenced examples in other languages.
func indentFences(text string) string {
	lines := strings.Split(text, "\n")
	inside := false
	for i, line := range lines {
		switch {
		case fence.MatchString(line):
			inside = !inside
			lines[i] = ""
		case inside:
			lines[i] = "    " + line
		}
	}
	return strings.Join(lines, "\n")
}

// paragraphs joins the texts that aren't empty.
func paragraphs(first, second string) string { return strings.Trim(first+"\n\n"+second, "\n") }
