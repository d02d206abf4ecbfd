package apply

import (
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Result is what an Applier has found out while it wrote.
type Result struct {
	// Dropped holds, by object ID, the fields that the server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
	// Adopted holds the objects that turned out to be someone else's when their turn came.
	Adopted []object.Key

	mu sync.Mutex
}

// noteDropped remembers where a write has left an object unlike its manifest, since no repair could do better.
func (r *Result) noteDropped(done outcome) {
	if done.stored == nil || done.step.Action == plan.None || done.step.Action == plan.Keep {
		return
	}
	id := done.step.Key().ID()
	paths := plan.Dropped(done.step, done.stored)
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Equal(paths, r.Dropped[id]) {
		return
	}
	// Steps that are being planned again still read the old map.
	r.Dropped = maps.Collect(maps.All(r.Dropped))
	r.Dropped[id] = paths
	if len(paths) == 0 {
		delete(r.Dropped, id)
	}
}

func (r *Result) noteAdopted(key object.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Adopted = append(r.Adopted, key)
}
