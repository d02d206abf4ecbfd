package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Handover is an allocation that a write asks for, and that another of the release's objects gives up in the same Change.
type Handover struct {
	Allocation
	// From deletes or changes the object that has it now.
	From Step
}

// HandedOver returns the allocations that the step takes over.
func (s Step) HandedOver() []Allocation {
	taken := make([]Allocation, len(s.Handovers))
	for i, handover := range s.Handovers {
		taken[i] = handover.Allocation
	}
	return taken
}

// mayHoldAllocations reports an object that has to be read whole before it goes, since the server may have chosen them.
func mayHoldAllocations(o object.Object) bool {
	return o.Kind() == object.Service || o.Kind() == ingress
}

// noteHandovers tells each write what it takes over from the others, and from the deletions.
func noteHandovers(writes, deletes []Step) {
	holders := map[Allocation][]Step{}
	for _, step := range slices.Concat(With(deletes, Delete), With(writes, Update, Recreate)) {
		if live := step.Live.Whole(); live != nil {
			for _, held := range AllocationsOf(object.Object{Unstructured: live}) {
				holders[held] = append(holders[held], step)
			}
		}
	}
	for i, step := range writes {
		for _, wanted := range AllocationsOf(step.Declared) {
			for _, holder := range holders[wanted] {
				if holder.Key() != step.Key() && givesUp(holder, wanted) {
					writes[i].Handovers = append(writes[i].Handovers, Handover{Allocation: wanted, From: holder})
				}
			}
		}
	}
}

func givesUp(holder Step, held Allocation) bool {
	switch holder.Action {
	case Update:
		return !slices.Contains(keptByServer(holder.Merged().Object), held)
	case Recreate:
		return !slices.Contains(AllocationsOf(holder.Declared), held)
	}
	return true
}
