package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// open waits for what a stage needs. Call restore once the stage is written, whatever the outcome.
func (a *Applier) open(ctx context.Context, stage order.Stage, steps []change.Step, install bool) (restore func() error, err error) {
	nothing := func() error { return nil }
	var needs, gates []ready.Target
	for _, key := range stage.Needs {
		if !a.Waits.SkipAwait {
			needs = append(needs, ready.Target{Key: key, Check: a.Waits.ForNeeded(ctx, a.Cluster, key), Trail: a.trails[key]})
		}
	}
	if err := a.wait("before "+stage.Name, "ready").For(ctx, needs); err != nil {
		return nothing, err
	}
	for _, gate := range stage.Gates {
		if key := gate.Workload.Key(); gate.Required || !a.Waits.SkipAwait && !a.Waits.Skips(key) {
			gates = append(gates, ready.Target{Key: key, Version: gate.Workload.GroupVersionKind().Version, Check: ready.Serving})
		}
	}
	wait := a.wait("before "+stage.Name, "ready")
	wait.Timeout /= 2
	if err = wait.For(ctx, gates); !errors.Is(err, ready.ErrTimeout) || ctx.Err() != nil {
		return nothing, err
	}
	report.Warn(ctx, "applying the %s anyway, in case the webhook's workload needs them: %v", stage.Name, err)
	if !install {
		return nothing, nil
	}
	return a.relax(ctx, stage, change.Where(steps, isWebhookConfiguration))
}

// relax lets a stage past the chart's own webhooks while nothing answers them.
// On a first install Helm writes such objects before the webhook configurations, so they go unseen there too.
func (a *Applier) relax(ctx context.Context, stage order.Stage, configurations []change.Step) (restore func() error, err error) {
	write := func(ctx context.Context, step change.Step) error {
		return a.retry(ctx, step.Key(), func(bool) error {
			step.Live = change.Live{}
			_, err := a.write(ctx, step, false)
			return err
		})
	}
	var relaxed []change.Step
	restore = func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		var failures []error
		for _, config := range relaxed {
			failures = append(failures, write(ctx, config))
		}
		return errors.Join(failures...)
	}
	for _, config := range configurations {
		lenient := config
		lenient.Unstructured = config.DeepCopy()
		changed := false
		for _, webhook := range object.Items(lenient.Object.Object, "webhooks") {
			if slices.ContainsFunc(stage.Objects, func(o object.Object) bool { return order.Intercepts(webhook, o, a.plural(ctx, o)) }) {
				webhook["failurePolicy"], changed = "Ignore", true
			}
		}
		if changed {
			relaxed = append(relaxed, config)
			if err := write(ctx, lenient); err != nil {
				return restore, err
			}
		}
	}
	return restore, nil
}

func (a *Applier) plural(ctx context.Context, o object.Object) string {
	api, _ := a.Cluster.API(ctx, o.GroupVersionKind()) // Without it, the plural is guessed.
	return api.Resource
}

func isWebhookConfiguration(step change.Step) bool {
	return step.Kind() == object.MutatingWebhook || step.Kind() == object.ValidatingWebhook
}
