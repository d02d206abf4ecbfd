package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// gatesOf returns the workloads behind the chart's webhooks that a stage waits for. One without which the writes would
// fail is waited for whatever the user has said.
func gatesOf(stage order.Stage, waits ready.Policy) (gates []ready.Target) {
	for _, gate := range stage.Gates {
		key := gate.Workload.Key()
		if skipped := waits.SkipAwait || waits.Skips(key); gate.Required || !skipped {
			gates = append(gates, ready.Target{Key: key, Version: versionOf(gate.Workload), Check: ready.Serving})
		}
	}
	return gates
}

// awaitGates gives those workloads half the timeout, and reports whether the stage has to go on without them.
func (w waiter) awaitGates(ctx context.Context, stage order.Stage) (down bool, err error) {
	err = w.wait("before "+stage.Name, "ready").Halved().For(ctx, gatesOf(stage, w.waits))
	if !errors.Is(err, ready.ErrTimeout) || ctx.Err() != nil {
		return false, err
	}
	log.Warn(ctx, "applying the %s anyway, in case the webhook's workload needs them: %v", stage.Name, err)
	return true, nil
}

// relax lets objects past the chart's own webhooks while nothing answers them. It returns the configurations that it may
// have changed, also with an error.
func relax(ctx context.Context, c client, configurations []plan.Step, objects []object.Object) (relaxed []plan.Step, err error) {
	plural := func(o object.Object) string {
		api, _ := c.cluster.API(ctx, o.GroupVersionKind()) // Without it, the plural is guessed.
		return api.Resource
	}
	for _, config := range configurations {
		sent := false
		err := c.retry(ctx, config.Key(), func(bool) error {
			now, err := c.read(ctx, config.Object, true)
			if err != nil || now.Whole() == nil {
				return err
			}
			if lenient, changed := ignoringFailures(now.Whole(), objects, plural); changed {
				sent = true
				_, err = c.update(ctx, now.Whole(), lenient, true)
			}
			return err
		})
		if sent {
			relaxed = append(relaxed, config)
		}
		if err != nil {
			return relaxed, err
		}
	}
	return relaxed, nil
}

// ignoringFailures returns a webhook configuration that lets objects pass unless it can answer about them.
func ignoringFailures(config *unstructured.Unstructured, objects []object.Object, plural func(object.Object) string) (_ object.Object, changed bool) {
	lenient := object.Object{Unstructured: config.DeepCopy()}
	for _, webhook := range object.Items(lenient.Object, "webhooks") {
		if slices.ContainsFunc(objects, func(o object.Object) bool { return order.Intercepts(webhook, o, plural(o)) }) {
			webhook["failurePolicy"] = "Ignore"
			changed = true
		}
	}
	return lenient.Annotated(map[string]string{plan.Relaxed: "true"}), changed
}

// unrelax makes webhook configurations as the chart has them again, even once the operation has been stopped.
func unrelax(ctx context.Context, p putter, relaxed []plan.Step) error {
	ctx, cancel := kube.ForCleanup(ctx, 10*time.Second)
	defer cancel()
	return kube.Each(ctx, relaxed, func(_ int, config plan.Step) error {
		now, err := p.read(ctx, config.Object, true)
		if err == nil {
			_, err = p.put(ctx, putting{doing: "restoring", step: config, live: now, whole: true})
		}
		return err
	})
}

func isWebhookConfiguration(step plan.Step) bool {
	return step.Kind() == object.MutatingWebhook || step.Kind() == object.ValidatingWebhook
}
