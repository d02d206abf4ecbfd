package apply

import (
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
)

// Result is what an Applier has found out while it wrote.
type Result struct {
	// Dropped holds, by object ID, the fields that the server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
	// Rewritten holds likewise those of which admission made something else.
	Rewritten map[string][]string
	// Adopted holds the objects that turned out to be someone else's when their turn came.
	Adopted []object.Key

	mu sync.Mutex
}

// noteStored remembers where a write has left an object unlike its manifest, since no later one could do better.
func (r *Result) noteStored(done outcome) {
	if done.stored == nil || done.step.Action == plan.None || done.step.Action == plan.Keep {
		return
	}
	id := done.step.Key().ID()
	dropped := plan.Dropped(done.step, done.stored)
	rewritten := drift.Rewritten(done.step.Declared, done.stored)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Dropped = withPaths(r.Dropped, id, dropped)
	r.Rewritten = withPaths(r.Rewritten, id, rewritten)
}

// withPaths makes its change in a copy, since steps that are being planned again still read the old map.
func withPaths(byID map[string][]string, id string, paths []string) map[string][]string {
	if slices.Equal(paths, byID[id]) {
		return byID
	}
	byID = maps.Collect(maps.All(byID))
	byID[id] = paths
	if len(paths) == 0 {
		delete(byID, id)
	}
	return byID
}

func (r *Result) noteAdopted(key object.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Adopted = append(r.Adopted, key)
}
