// Package order sorts a release's objects into stages, for install and for removal. It is pure.
package order

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Stage is a set of objects that can be written, or deleted, at the same time.
type Stage struct {
	Name    string
	Objects []object.Object
	// Needs must be ready first, because an object's depends-on annotation says so. Some may be outside the release.
	Needs []object.Key
	// Gates are the chart's own workloads whose webhooks will be asked about these objects.
	Gates []Gate
}

// Install orders objects for an install or an upgrade. crds are those of the chart's crds/ folders, written earlier.
func Install(objects, crds []object.Object) ([]Stage, error) {
	g, err := newGraph(objects)
	if err != nil {
		return nil, err
	}
	hooks := findWebhooks(objects, crds)
	gates := map[object.Key][]Gate{}
	for _, o := range g.objects {
		for _, gate := range hooks.gates(o) {
			// A workload that is declared to need this object can't be what it waits for.
			if !g.reaches(gate.Workload.Key(), o.Key()) {
				gates[o.Key()] = append(gates[o.Key()], gate)
			}
		}
	}
	positions, err := g.positions(func(o object.Object) int {
		if len(gates[o.Key()]) > 0 || hooks.converts(o.Kind()) {
			return gatedResources
		}
		return installPhase(o)
	})
	if err != nil {
		return nil, err
	}
	stages := group(g.objects, positions, func(p position) string { return installNames[p.phase] })
	for i := range stages {
		stage := &stages[i]
		for _, o := range stage.Objects {
			stage.Needs = append(stage.Needs, g.declared[o.Key()]...)
			for _, gate := range gates[o.Key()] {
				if positions[gate.Workload.Key()].compare(positions[o.Key()]) < 0 {
					stage.addGate(gate)
				}
			}
		}
		slices.SortFunc(stage.Needs, object.Compare)
		stage.Needs = slices.Compact(stage.Needs)
	}
	return stages, nil
}

func (s *Stage) addGate(gate Gate) {
	i := slices.IndexFunc(s.Gates, func(g Gate) bool { return g.Workload.Key() == gate.Workload.Key() })
	if i < 0 {
		s.Gates = append(s.Gates, gate)
	} else if gate.Required {
		s.Gates[i] = gate
	}
}

// Removal orders objects for deletion. It never fails: a manifest that another tool stored may hold a broken
// depends-on annotation, and must still be removable.
func Removal(objects []object.Object) []Stage {
	// Removal is planned backwards, so that a dependent goes early, and not its dependency late.
	backwards := func(o object.Object) int { return -removalPhase(o) }
	g, err := newGraph(objects)
	var positions map[object.Key]position
	if err == nil {
		positions, err = g.positions(backwards)
	}
	if err != nil {
		g = &graph{objects: object.Unique(objects)}
		positions, _ = g.positions(backwards)
	}
	stages := group(g.objects, positions, func(p position) string { return removalNames[-p.phase] })
	slices.Reverse(stages)
	return stages
}

func group(objects []object.Object, positions map[object.Key]position, name func(position) string) []Stage {
	groups := map[position][]object.Object{}
	for _, o := range objects {
		groups[positions[o.Key()]] = append(groups[positions[o.Key()]], o)
	}
	var stages []Stage
	for _, p := range slices.SortedFunc(maps.Keys(groups), position.compare) {
		stages = append(stages, Stage{Name: name(p), Objects: groups[p]})
	}
	return stages
}
