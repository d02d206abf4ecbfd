package shape

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// marker is helm-docs' `# -- (type) text`, which starts a key's description.
	marker = regexp.MustCompile(`^#+ ?--(?: +(?:\([\w/\[\]]+\) *)?|$)`)
	// directive is a line for a tool, such as `@default -- 1` or `+docs:property`, or a rule of dashes.
	directive = regexp.MustCompile(`^\s*(@\w+|\+\w+:|yamllint |yaml-language-server:|renovate:|[-=#*]{3,}\s*$)`)
	// sampleKey is a line of YAML that is commented out. Prose such as `Note: this is` and `ref: https://` is none.
	sampleKey = regexp.MustCompile(`^ ?"?([a-z][\w./-]*)"?:(?:$| +(?:["'\[{|>].*|\S+)(?: +#.*)?$)`)
	link      = regexp.MustCompile(`^ ?(?i:refs?|see|docs?):`)
	// introduction ends a line that announces an example.
	introduction = regexp.MustCompile(`(?i)(:|e\.g\.?,?|examples?\.?)$`)
)

// commentsOn returns the comments of a map's keys, whose names are sorted. An outer chart's come before a sub-chart's.
func (e evidence) commentsOn(names []string) map[string]string {
	found := map[string]string{}
	isKey := func(name string) bool { _, has := slices.BinarySearch(names, name); return has }
	for _, o := range e.outlines {
		commentedOut := map[string]string{}
		for _, name := range sortedKeys(o.keys) {
			key := o.keys[name]
			above := share(key.above, func(other string) bool { return other != name && isKey(other) }, commentedOut)
			found[name] = cmp.Or(found[name], key.param, above, prose([]string{key.beside}))
		}
		for name, text := range commentedOut {
			found[name] = cmp.Or(found[name], text)
		}
	}
	return found
}

// share returns the comment of a key, from the lines above it. Those that describe a sibling which is commented out go to others.
func share(above []string, isSibling func(string) bool, others map[string]string) string {
	var block []string
	for _, line := range withoutSchemas(above) {
		name := keyIn(line)
		isExample := len(block) > 0 && introduction.MatchString(block[len(block)-1])
		switch {
		case line == "" || line == "---":
			block = nil
		case marker.MatchString(line):
			block = []string{line}
		case name != "" && isSibling(name) && !isExample:
			others[name] = cmp.Or(others[name], prose(block))
			block = nil
		case len(block) > 0 || !isSample(line) && uncommented(line) != "":
			// A sample with no words before it belongs to the key before.
			block = append(block, line)
		}
	}
	return prose(block)
}

// withoutSchemas drops the blocks between two `# @schema` lines.
func withoutSchemas(lines []string) (kept []string) {
	isInside := false
	for _, line := range lines {
		if uncommented(line) == "@schema" {
			isInside = !isInside
		} else if !isInside {
			kept = append(kept, line)
		}
	}
	return kept
}

func uncommented(line string) string { return strings.TrimPrefix(strings.TrimLeft(line, "#"), " ") }

// keyIn returns the key of a line of YAML that is commented out, or nothing.
func keyIn(line string) string {
	text := uncommented(line)
	if match := sampleKey.FindStringSubmatch(text); match != nil && !link.MatchString(text) {
		return match[1]
	}
	return ""
}

func isSample(line string) bool {
	text := uncommented(line)
	return keyIn(line) != "" || strings.HasPrefix(text, "  ") || strings.HasPrefix(strings.TrimSpace(text), "- ")
}

// prose returns the text of a comment.
func prose(block []string) string {
	var lines []string
	for _, line := range block {
		if text := uncommented(marker.ReplaceAllString(line, "")); !directive.MatchString(text) {
			lines = append(lines, text)
		}
	}
	return strings.TrimSpace(strings.TrimLeft(strings.Join(lines, "\n"), "# \n"))
}
