package layers

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A rule returns the ways in which the code breaks it.
type rule func(page, code) []string

type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// reachable returns all that one or more edges lead to.
func reachable(edges map[string][]string, from string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(edges[from]); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, edges[queue[0]]...)
		}
	}
	return seen
}

// layersOf returns those of the nearest folder, at or above a package, that the diagram names.
func (p page) layersOf(name string) (layers []string) {
	for ; name != "." && len(layers) == 0; name = path.Dir(name) {
		for layer, names := range p.layers {
			if slices.Contains(names, name) {
				layers = append(layers, layer)
			}
		}
	}
	return layers
}

func eachPackageIsInOneLayer(p page, c code) []string {
	var found faults
	for name := range c.imports {
		if count := len(p.layersOf(name)); count != 1 {
			found.add("%s is in %d layers of the diagram", name, count)
		}
	}
	for _, names := range p.layers {
		for _, name := range names {
			if !c.hasFolder(name) {
				found.add("the diagram has %s, which holds no package", name)
			}
		}
	}
	return found
}

func importsFollowTheArrows(p page, c code) []string {
	var found faults
	for layer := range p.layers {
		below, used := reachable(p.arrows, layer), map[string]bool{}
		if below[layer] {
			found.add("the arrows from %s lead back to it", layer)
		}
		for name, imports := range c.imports {
			if !slices.Contains(p.layersOf(name), layer) {
				continue
			}
			for _, imported := range slices.DeleteFunc(slices.Clone(imports), c.isLibrary) {
				for _, other := range p.layersOf(imported) {
					used[other] = true
					if other != layer && !below[other] {
						found.add("%s imports %s, but no arrows lead from %s to %s", name, imported, layer, other)
					}
				}
			}
		}
		for _, other := range p.arrows[layer] {
			if !used[other] {
				found.add("no import follows the arrow from %s to %s", layer, other)
			}
		}
	}
	return found
}

// confined are the libraries that only the table can allow, so that dropping a row allows nothing.
var confined = []string{"github.com/pulumi", "helm.sh", "k8s.io/kubernetes"}

func isUnder(name string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") })
}

func librariesStayWhereTheTableSays(p page, c code) []string {
	var found faults
	for name, imports := range c.imports {
		for _, imported := range imports {
			allows := func(l library) bool { return isUnder(imported, l.paths) && slices.Contains(l.importers, name) }
			if isUnder(imported, confined) && !slices.ContainsFunc(p.libraries, allows) {
				found.add("%s imports %s, which the table doesn't allow", name, imported)
			}
		}
	}
	for _, l := range p.libraries {
		for _, name := range l.importers {
			if !slices.ContainsFunc(c.imports[name], func(imported string) bool { return isUnder(imported, l.paths) }) {
				found.add("the table has %s import %s, and it doesn't", name, l.paths[0])
			}
		}
	}
	return found
}

// These are not read from the page, so that no redrawing of it lets a preview write.
var (
	writers      = []string{"release/deploy", "release/apply", "release/store", "cluster/kube/write"}
	clientMakers = []string{"cluster/kube", "cluster/kube/ask", "cluster/kube/write"}
)

func aPreviewCannotWrite(_ page, c code) []string {
	var found faults
	for name, imports := range c.imports {
		for _, imported := range imports {
			isTheWayIn := name == "program" && imported == "release/deploy"
			entersWriters := isUnder(imported, writers) || imported == "provider"
			if entersWriters && !isUnder(name, writers) && !isTheWayIn {
				found.add("%s, which a preview runs, imports %s, which can write", name, imported)
			}
		}
		if c.connecting[name] && !slices.Contains(clientMakers, name) {
			found.add("%s makes a Kubernetes client of its own, which could write", name)
		}
	}
	return found
}
