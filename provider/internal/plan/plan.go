package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// operation puts a Change together from the steps that its parts decide.
type operation struct {
	*planner
	writer   writer
	repairer repairer
	folder   folderWriter
	remover  remover
}

func newOperation(request Request) operation {
	x := newIndex(request)
	p := &planner{index: x, dependents: x.Dependents()}
	w := newWriter(p)
	r := repairer{planner: p, writer: w}
	return operation{
		planner: p, writer: w, repairer: r,
		folder:  folderWriter{planner: p, writer: w, repairer: r},
		remover: remover{planner: p, going: map[object.Key]Live{}},
	}
}

// Make decides what becomes of each object.
func Make(request Request) Change {
	c := Change{Request: request}
	switch op := newOperation(request); op.Operation {
	case Repair:
		op.repair(&c)
	case Uninstall:
		op.uninstall(&c)
	default:
		op.revise(&c)
	}
	return c
}

// revise plans a new revision, or the rest of one that was interrupted.
func (op operation) revise(c *Change) {
	if op.createsNamespace() {
		c.CreateNamespace = []Step{op.step(op.Release.NewNamespace(), createNamespace)}
	}
	if !op.Undo {
		c.Folder = op.steps(op.Folder.Objects, op.folder.writeFolder)
	}
	pre, post := op.events()
	c.Pre = op.hookRun(op.Target, pre, op.Progress.Pre)
	c.Writes = op.steps(op.Target.Objects, op.writer.write)
	op.addGrowth(c.Writes)
	c.Post = op.hookRun(op.Target, post, op.Progress.Post)
	c.Tests = op.hookRun(op.Target, object.TestEvent, op.Progress.Tests)

	stays := object.Index(slices.Concat(op.Folder.Objects, op.Target.Objects, object.HookObjects(op.hooksToRun(op.Target))))
	dropped := slices.DeleteFunc(op.objectsInEffect(), func(o object.Object) bool { return stays[o.Key()].Unstructured != nil })
	deletes := op.remover.removals(dropped)
	deletes = append(deletes, op.steps(op.holders(deletes), op.remover.removeLeftover)...)
	deletes = op.freeClaims(deletes)
	letPodsLinger(deletes)
	c.Deletes = deletes
	if op.Policy.Atomic && !op.Undo {
		c.Deletes, c.LastDeletes = splitLast(dataLast(deletes))
	}
	c.Deletes, c.Outgoing = splitOutgoing(c.Deletes, c.Writes)
	noteHandovers(c.Writes, slices.Concat(c.Deletes, slices.DeleteFunc(slices.Clone(c.LastDeletes), Step.LosesData)))
}

// dataLast holds back the deletions that a rollback could not make good, and those that must follow them.
func dataLast(deletes []Step) (first, last []Step) {
	needsController := func(step Step) bool {
		return step.LosesData() && isCustom(step.Kind()) && len(step.Live.Object.GetFinalizers()) > 0
	}
	switch {
	case !slices.ContainsFunc(deletes, Step.LosesData):
		return deletes, nil
	case slices.ContainsFunc(deletes, needsController):
		return nil, deletes
	}
	for _, step := range deletes {
		if step.LosesData() || IsContainer(step.Kind()) {
			last = append(last, step)
		} else {
			first = append(first, step)
		}
	}
	return first, last
}
