package layers

import (
	"regexp"
	"strings"
)

// page is what docs/architecture.md says of the layers. Packages have the short names that it uses.
type page struct {
	// layers holds the packages of each node of the diagram, and arrows the nodes that each points to.
	layers, arrows map[string][]string
	libraries      []library
}

// library is a row of the table: some import paths, with all below them, and who imports those.
type library struct{ paths, importers []string }

var (
	diagramPattern = regexp.MustCompile("(?s)```mermaid\n(.*?)```")
	nodePattern    = regexp.MustCompile(`(?m)^ *(\w+)\["[^<"]*<br>([^"]*)"\]$`)
	arrowPattern   = regexp.MustCompile(`(?m)^ *(\w+) --> (\w+)$`)
	tablePattern   = regexp.MustCompile(`(?m)^\| Library \| Imported only by \|\n.*\n((?:\|.*\n)+)`)
	codePattern    = regexp.MustCompile("`([^`]+)`")
)

func parsePage(text string) page {
	p := page{layers: map[string][]string{}, arrows: map[string][]string{}}
	diagram := strings.Join(captured(diagramPattern, text), "")
	for _, node := range nodePattern.FindAllStringSubmatch(diagram, -1) {
		p.layers[node[1]] = strings.Fields(strings.NewReplacer("<br>", " ", ",", " ").Replace(node[2]))
	}
	for _, arrow := range arrowPattern.FindAllStringSubmatch(diagram, -1) {
		p.arrows[arrow[1]] = append(p.arrows[arrow[1]], arrow[2])
	}
	for row := range strings.Lines(strings.Join(captured(tablePattern, text), "")) {
		paths, importers, _ := strings.Cut(row[1:], "|")
		p.libraries = append(p.libraries, library{captured(codePattern, paths), captured(codePattern, importers)})
	}
	return p
}

// captured returns the first group of each match.
func captured(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}
