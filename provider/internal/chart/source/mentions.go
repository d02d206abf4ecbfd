package source

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"
)

// dottedNames is a small part of a chart's files, gathered when it is first needed.
type dottedNames struct {
	once sync.Once
	all  string
}

// Mentions reports whether any of the chart's files has a text. It is quick for a name with a dot, as an API group has.
func (c *Chart) Mentions(text string) bool {
	isName := !slices.ContainsFunc([]byte(text), func(b byte) bool { return !isOfName(b) })
	if c.dotted != nil && isName && strings.Contains(text, ".") {
		c.dotted.once.Do(func() { c.dotted.all = gatherDotted(c.Texts()) })
		return strings.Contains(c.dotted.all, text)
	}
	return slices.ContainsFunc(c.Texts(), func(file []byte) bool { return bytes.Contains(file, []byte(text)) })
}

func isOfName(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= '0' && b <= '9' || b == '-' || b == '.'
}

// gatherDotted returns each run of a DNS name's characters that has a dot, once, with spaces between them.
func gatherDotted(files [][]byte) string {
	names := map[string]bool{}
	for _, text := range files {
		for dot := bytes.IndexByte(text, '.'); dot >= 0; dot = bytes.IndexByte(text, '.') {
			start, end := dot, dot
			for start > 0 && isOfName(text[start-1]) {
				start--
			}
			for end < len(text) && isOfName(text[end]) {
				end++
			}
			if !names[string(text[start:end])] {
				names[string(text[start:end])] = true
			}
			text = text[end:]
		}
	}
	return strings.Join(slices.Collect(maps.Keys(names)), " ")
}
