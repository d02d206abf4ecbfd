package order

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// DependsOn is the annotation by which an object names others that must be ready before it.
const DependsOn = "config.kubernetes.io/depends-on"

// position is a phase, and a place within it for objects that depend on others of that phase or a later one.
type position struct{ phase, depth int }

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(p.phase, q.phase), cmp.Compare(p.depth, q.depth))
}

type graph struct {
	objects []object.Object
	// declared holds what annotations say; edges holds those within the release, and each object's Namespace and CRD.
	declared, edges map[object.Key][]object.Key
}

func newGraph(objects []object.Object) (*graph, error) {
	g := &graph{objects: object.Unique(objects), declared: map[object.Key][]object.Key{}, edges: map[object.Key][]object.Key{}}
	index := object.Index(g.objects)
	definitions := map[schema.GroupKind]object.Key{}
	for _, crd := range object.OfKind(g.objects, object.CRD) {
		definitions[object.DefinedKind(crd)] = crd.Key()
	}
	for _, o := range g.objects {
		declared, err := parseDependsOn(o)
		if err != nil {
			return nil, err
		}
		g.declared[o.Key()] = declared
		for _, key := range append(slices.Clone(declared), definitions[o.Kind()], object.Key{GroupKind: object.Namespace, Name: o.GetNamespace()}) {
			if _, ok := index[key]; ok {
				g.edges[o.Key()] = append(g.edges[o.Key()], key)
			}
		}
	}
	return g, nil
}

func parseDependsOn(o object.Object) ([]object.Key, error) {
	var keys []object.Key
	for reference := range strings.SplitSeq(o.GetAnnotations()[DependsOn], ",") {
		switch parts := strings.Split(strings.TrimSpace(reference), "/"); {
		case len(parts) == 1 && parts[0] == "":
		case len(parts) == 3:
			keys = append(keys, object.Key{GroupKind: schema.GroupKind{Group: parts[0], Kind: parts[1]}, Name: parts[2]})
		case len(parts) == 5 && parts[1] == "namespaces":
			keys = append(keys, object.Key{GroupKind: schema.GroupKind{Group: parts[0], Kind: parts[3]}, Namespace: parts[2], Name: parts[4]})
		default:
			return nil, fmt.Errorf("%s: %s: %s holds %q, which is neither GROUP/KIND/NAME nor GROUP/namespaces/NAMESPACE/KIND/NAME",
				o.Source, o.Key(), DependsOn, reference)
		}
	}
	return keys, nil
}

func (g *graph) reaches(from, to object.Key) bool {
	seen := map[object.Key]bool{}
	var visit func(object.Key) bool
	visit = func(key object.Key) bool {
		if seen[key] {
			return false
		}
		seen[key] = true
		return key == to || slices.ContainsFunc(g.edges[key], visit)
	}
	return visit(from)
}

// positions puts each object in its own phase, or just after the last object that it depends on if that is later.
func (g *graph) positions(phase func(object.Object) int) (map[object.Key]position, error) {
	index := object.Index(g.objects)
	positions := map[object.Key]position{}
	var visit func(key object.Key, path []object.Key) error
	visit = func(key object.Key, path []object.Key) error {
		if _, done := positions[key]; done {
			return nil
		}
		if i := slices.Index(path, key); i >= 0 {
			return cycle(path[i:])
		}
		at := position{phase: phase(index[key])}
		for _, needed := range g.edges[key] {
			if err := visit(needed, append(path, key)); err != nil {
				return err
			}
			if before := positions[needed]; before.compare(at) >= 0 {
				at = position{phase: before.phase, depth: before.depth + 1}
			}
		}
		positions[key] = at
		return nil
	}
	for _, o := range g.objects {
		if err := visit(o.Key(), nil); err != nil {
			return nil, err
		}
	}
	return positions, nil
}

func cycle(keys []object.Key) error {
	var edges strings.Builder
	for i, key := range keys {
		fmt.Fprintf(&edges, "\n  %s -> %s", key, keys[(i+1)%len(keys)])
	}
	return fmt.Errorf("the %s annotations form a cycle; remove one of its edges:%s", DependsOn, edges.String())
}
