package apply

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// manifestWriter writes the objects of one manifest.
type manifestWriter struct {
	putter  putter
	waiter  waiter
	remover remover
	steps   map[object.Key]plan.Step
	stages  []order.Stage
	now     live.Objects
	// relaxable holds the chart's webhook configurations on a first install. Helm writes those last, so what they
	// would be asked about goes unseen there too.
	relaxable []plan.Step

	mu sync.Mutex
	// early holds the objects that were refused ahead of the turn that Helm would have given them.
	early []object.Object
}

// writeManifest writes objects, stage by stage.
func (a *Applier) writeManifest(ctx context.Context, request plan.Request, steps []plan.Step) error {
	objects := plan.Objects(steps)
	stages, err := order.Install(objects, request.Folder.Objects)
	if err != nil {
		return err
	}
	// Hooks may have run for minutes since the plan.
	now, err := live.Heads(ctx, a.Cluster, objects)
	if err != nil {
		return err
	}
	m := &manifestWriter{putter: a.putter(), waiter: a.waiter(), remover: a.remover(), steps: byKey(steps), stages: stages, now: now}
	if request.Operation == plan.Install {
		m.relaxable = plan.Where(steps, isWebhookConfiguration)
	}
	for i, stage := range stages {
		if err := m.writeStage(ctx, stage, stages[i+1:]); err != nil {
			return err
		}
		if err := m.waiter.awaitEstablished(ctx, stage.Objects); err != nil {
			return err
		}
	}
	return m.writeInTurns(ctx, m.early, nil)
}

func (m *manifestWriter) writeStage(ctx context.Context, stage order.Stage, later []order.Stage) error {
	if err := m.waiter.awaitNeeds(ctx, stage, m.steps); err != nil {
		return err
	}
	down, err := m.waiter.awaitGates(ctx, stage)
	var relaxed []plan.Step
	if down {
		relaxed, err = relax(ctx, m.putter.client, m.relaxable, stage.Objects)
	}
	if err == nil {
		log.Status(ctx, "applying %s", stage.Name)
		err = m.writeInTurns(ctx, stage.Objects, later)
	}
	return errors.Join(err, unrelax(ctx, m.putter, relaxed))
}

func (m *manifestWriter) writeInTurns(ctx context.Context, objects []object.Object, later []order.Stage) error {
	for _, turn := range order.Turns(objects) {
		if err := m.waiter.awaitKinds(ctx, turn...); err != nil {
			return err
		}
		var takers, others []plan.Step
		for _, o := range turn {
			if step := m.steps[o.Key()]; takesOver(step) {
				takers = append(takers, step)
			} else {
				others = append(others, step)
			}
		}
		if err := kube.Each(ctx, others, func(_ int, step plan.Step) error {
			err := m.writeObject(ctx, step)
			if kube.Refused(err) && m.postpones(step.Object, later) {
				return nil
			}
			return err
		}); err != nil {
			return err
		}
		if err := m.writeTakers(ctx, takers); err != nil {
			return err
		}
	}
	return nil
}

// postpones gives a refused object another turn at the end, if Helm would have written some other before it.
func (m *manifestWriter) postpones(o object.Object, later []order.Stage) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	isAhead := order.IsAhead(o, m.early, later)
	if isAhead {
		m.early = append(m.early, o)
	}
	return isAhead
}

func (m *manifestWriter) writeObject(ctx context.Context, step plan.Step) error {
	done, err := m.putter.put(ctx, putting{doing: "applying", step: step, live: m.now[step.Key()]})
	if apierrors.IsInvalid(err) && done.step.Action == plan.Update {
		done, err = m.putter.recreateRefused(ctx, done, err)
	}
	if err != nil {
		return err
	}
	if done.step.Action == plan.Keep || done.stored == nil {
		logKept(ctx, done.step)
		return nil
	}
	// A pod whose disk is full can't become ready until its claim has grown.
	if err := growClaims(ctx, m.putter.client, step); err != nil {
		return err
	}
	m.putter.rollouts.tend(ctx, m.putter.client, done.step)
	if isAwaitedJob(step.Key(), m.waiter.waits, m.stages) {
		if _, err := m.waiter.follow(ctx, done.stored); err != nil {
			return err
		}
	}
	if done.step.Adopts {
		m.putter.result.noteAdopted(step.Key())
	}
	return nil
}

// isAwaitedJob reports a Job whose outcome someone will ask for.
func isAwaitedJob(key object.Key, waits ready.Policy, stages []order.Stage) bool {
	if key.GroupKind != object.Job || waits.SkipAwait {
		return false
	}
	return waits.Awaits(key) || slices.ContainsFunc(stages, func(stage order.Stage) bool { return slices.Contains(stage.Needs, key) })
}

func byKey(steps []plan.Step) map[object.Key]plan.Step {
	index := make(map[object.Key]plan.Step, len(steps))
	for _, step := range steps {
		index[step.Key()] = step
	}
	return index
}
