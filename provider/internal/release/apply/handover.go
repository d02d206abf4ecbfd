package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// The server frees a port, and a webhook learns of a deletion, a moment after the object has gone.
const releaseLag = 5 * time.Second

// This many node ports are tried for one that is free.
const sparePorts = 64

// writeTakers writes the objects that take over an allocation, after the others of their turn, which may have given it up.
// A holder is disturbed only once a write has been refused, and a dry run shows that nothing else stands in its way.
func (m *manifestWriter) writeTakers(ctx context.Context, takers []plan.Step) error {
	blocked, err := kube.Map(ctx, takers, func(step plan.Step) (plan.Step, error) {
		err := m.writeObject(ctx, step)
		if kube.Refused(err) && wouldWrite(ctx, m.putter.client, step) == nil {
			return step, nil
		}
		return plan.Step{}, err
	})
	if err != nil {
		return err
	}
	blocked = plan.Where(blocked, takesOver)
	if err := m.makeRoom(ctx, blocked); err != nil {
		return err
	}
	deadline := time.Now().Add(releaseLag)
	return kube.Each(ctx, blocked, func(_ int, step plan.Step) error {
		for {
			err := m.writeObject(ctx, step)
			if !kube.Refused(err) || time.Now().After(deadline) {
				return err
			}
			if stopped := kube.Sleep(ctx, releaseLag/20); stopped != nil {
				return errors.Join(stopped, err)
			}
		}
	})
}

func takesOver(step plan.Step) bool { return len(step.Handovers) > 0 }

// wouldWrite asks the server about a write that does without what it takes over.
func wouldWrite(ctx context.Context, c client, step plan.Step) error {
	if step.Action == plan.Update && step.Live.Whole() != nil {
		return c.dryRun(ctx, step.Live.Whole(), plan.WithoutAllocations(step.Merged().Object, step.HandedOver()))
	}
	step.Object = plan.WithoutAllocations(step.Object, step.HandedOver())
	return wouldCreate(ctx, c, step)
}

// makeRoom deletes the holders that leave the release, and moves those that stay off their node ports.
func (m *manifestWriter) makeRoom(ctx context.Context, takers []plan.Step) error {
	departing := map[object.Key]plan.Step{}
	for _, taker := range takers {
		for _, handover := range taker.Handovers {
			log.Info(ctx, "%s takes over %s from %s", taker.Key(), handover.Allocation, handover.From.Key())
			if handover.From.Action == plan.Delete {
				departing[handover.From.Key()] = handover.From
			} else if err := m.vacate(ctx, handover); err != nil {
				return fmt.Errorf("moving %s off %s: %w", handover.From.Key(), handover.Allocation, err)
			}
		}
	}
	return m.remover.remove(ctx, slices.Collect(maps.Values(departing)))
}

// vacate gives a Service a spare node port for one that it still has. Two that swap theirs could not be written otherwise,
// and the server lets a Service keep a port that its manifest merely stops naming.
func (m *manifestWriter) vacate(ctx context.Context, handover plan.Handover) (err error) {
	if handover.NodePort == 0 {
		return nil
	}
	c := m.putter.client
	for _, spare := range m.sparesFor(handover.NodePort) {
		err = c.retry(ctx, handover.From.Key(), func(bool) error { return movePort(ctx, c, handover, spare) })
		if !apierrors.IsInvalid(err) {
			break
		}
	}
	return err
}

// sparesFor returns node ports that the manifest doesn't name. Those near a valid one are likeliest to be in the cluster's range.
func (m *manifestWriter) sparesFor(port int64) (spares []int64) {
	var named []plan.Allocation
	for _, step := range m.steps {
		named = append(named, plan.AllocationsOf(step.Declared)...)
	}
	for distance := int64(1); len(spares) < sparePorts; distance++ {
		for _, spare := range []int64{port + distance, port - distance} {
			if !slices.Contains(named, plan.Allocation{NodePort: spare}) {
				spares = append(spares, spare)
			}
		}
	}
	return spares
}

func movePort(ctx context.Context, c client, handover plan.Handover, spare int64) error {
	now, err := c.read(ctx, handover.From.Object, true)
	if err != nil || now.Whole() == nil {
		return err
	}
	moved := object.Object{Unstructured: now.Whole().DeepCopy()}
	for _, port := range object.Items(moved.Object, "spec", "ports") {
		if object.Field[int64](port, "nodePort") == handover.NodePort {
			port["nodePort"] = spare
		}
	}
	_, err = c.update(ctx, now.Whole(), moved, true)
	return err
}
