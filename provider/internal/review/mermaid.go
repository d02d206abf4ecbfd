package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// More nodes than this make a picture that no one can read.
const mostNodes = 40

// picture draws the chain. Of a large one it draws the changed releases and their neighbours, or nothing.
func picture(releases []Release) string {
	if len(releases) > mostNodes {
		releases = aroundChanges(releases)
	}
	lines := []string{"flowchart LR"}
	ids := map[string]string{}
	nodes := 0
	node := func(urn, name, class string) {
		ids[urn] = fmt.Sprint("n", nodes)
		nodes++
		lines = append(lines, fmt.Sprintf(`  %s["%s"]%s`, ids[urn], name, class))
	}
	for _, r := range releases {
		switch label := mermaidText(r.Name); {
		case r.Error != "":
			node(r.URN, label+"<br>failed", ":::failed")
		case r.isChanged():
			node(r.URN, label+"<br>"+r.outcome(), ":::changed")
		default:
			node(r.URN, label, "")
		}
	}
	edges := 0
	for _, r := range releases {
		for _, d := range r.Dependencies {
			if ids[d.URN] == "" {
				node(d.URN, mermaidText(d.Name), "")
			}
			lines = append(lines, "  "+ids[d.URN]+" -->"+edgeLabel(d)+" "+ids[r.URN])
			edges++
		}
	}
	if nodes == 0 || nodes > mostNodes || edges > 5*mostNodes {
		return ""
	}
	return fenced("mermaid", append(lines, "  classDef changed fill:#fff1b8,stroke:#9a6700,color:#000", "  classDef failed fill:#ffd8d3,stroke:#cf222e,color:#000"))
}

// aroundChanges keeps the changed releases, and those that depend on one with that dependency alone.
func aroundChanges(releases []Release) (kept []Release) {
	changed := map[string]bool{}
	for _, r := range releases {
		changed[r.URN] = r.isChanged()
	}
	for _, r := range releases {
		if !r.isChanged() {
			r.Dependencies = slices.DeleteFunc(slices.Clone(r.Dependencies), func(d Dependency) bool { return !changed[d.URN] })
		}
		if r.isChanged() || len(r.Dependencies) > 0 {
			kept = append(kept, r)
		}
	}
	return kept
}

// edgeLabel names those of a dependency's CRDs that are used, or else a few, and counts the rest.
func edgeLabel(d Dependency) string {
	if len(d.CRDs) == 0 {
		return ""
	}
	unused := slices.DeleteFunc(slices.Clone(d.CRDs), func(kind string) bool { return slices.Contains(d.Used, kind) })
	return `|"` + mermaidText(log.Some(slices.Concat(d.Used, unused), min(cmp.Or(len(d.Used), 2), 3))) + `"|`
}

func mermaidText(text string) string {
	// Mermaid takes a line with this word for a statement, even inside quotes.
	text = escaped(shorten(textfile.OneLine(text), 80), "#%d;")
	return strings.ReplaceAll(text, "direction", "#100;irection")
}
