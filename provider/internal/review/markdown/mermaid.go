package markdown

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// More nodes than this make a picture that no one can read.
const mostNodes = 40

// picture draws the direct dependencies that lead to or from a change, or nothing if there are none or too many.
func picture(releases []review.Release) string {
	releases = aroundChanges(directOnly(releases))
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
		case isChanged(r):
			node(r.URN, label+"<br>"+outcome(r), ":::changed")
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
	if edges == 0 || nodes > mostNodes || edges > 5*mostNodes {
		return ""
	}
	return fenced("mermaid", append(lines, "  classDef changed fill:#fff1b8,stroke:#9a6700,color:#000", "  classDef failed fill:#ffd8d3,stroke:#cf222e,color:#000"))
}

// directOnly drops each dependency that a release also has by way of another: it is the transitive reduction.
func directOnly(releases []review.Release) []review.Release {
	dependencies := map[string][]review.Dependency{}
	bits := map[string]int{}
	for _, r := range releases {
		dependencies[r.URN] = r.Dependencies
		for _, d := range r.Dependencies {
			bits[d.URN] = cmp.Or(bits[d.URN], len(bits)+1)
		}
	}
	// Sets of bits keep this fast where each of many Charts depends on all before it.
	ancestors := map[string]*big.Int{}
	direct := map[string][]review.Dependency{}
	var visit func(urn string) *big.Int
	visit = func(urn string) *big.Int {
		if set, seen := ancestors[urn]; seen {
			return set
		}
		set := new(big.Int)
		ancestors[urn] = set
		for _, d := range dependencies[urn] {
			set.Or(set, visit(d.URN))
		}
		for _, d := range dependencies[urn] {
			if set.Bit(bits[d.URN]) == 0 {
				direct[urn] = append(direct[urn], d)
				set.SetBit(set, bits[d.URN], 1)
			}
		}
		return set
	}
	releases = slices.Clone(releases)
	for i, r := range releases {
		visit(r.URN)
		releases[i].Dependencies = direct[r.URN]
	}
	return releases
}

// aroundChanges keeps the dependencies with a changed release at either end, and the releases at their ends.
func aroundChanges(releases []review.Release) []review.Release {
	changed := map[string]bool{}
	for _, r := range releases {
		changed[r.URN] = isChanged(r)
	}
	joined := map[string]bool{}
	releases = slices.Clone(releases)
	for i, r := range releases {
		releases[i].Dependencies = nil
		for _, d := range r.Dependencies {
			if changed[r.URN] || changed[d.URN] {
				releases[i].Dependencies = append(releases[i].Dependencies, d)
				joined[r.URN] = true
				joined[d.URN] = true
			}
		}
	}
	return slices.DeleteFunc(releases, func(r review.Release) bool { return !joined[r.URN] })
}

// edgeLabel names those of a dependency's CRDs that are used, or else a few, and counts the rest.
func edgeLabel(d review.Dependency) string {
	if len(d.CRDs) == 0 {
		return ""
	}
	unused := slices.DeleteFunc(slices.Clone(d.CRDs), func(kind string) bool { return slices.Contains(d.Used, kind) })
	return `|"` + mermaidText(log.Some(slices.Concat(d.Used, unused), min(cmp.Or(len(d.Used), 2), 3))) + `"|`
}

func mermaidText(text string) string {
	// Mermaid takes a line with this word for a statement, even inside quotes.
	text = escaped(log.Clipped(textfile.OneLine(text), 80), "#%d;")
	return strings.ReplaceAll(text, "direction", "#100;irection")
}
