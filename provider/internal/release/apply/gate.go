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

// open waits for what a stage needs. Call restore once the stage is written, whatever the outcome.
func (a *Applier) open(ctx context.Context, stage order.Stage, steps []plan.Step, install bool) (restore func() error, err error) {
	nothing := func() error { return nil }
	if err := a.awaitNeeds(ctx, stage, byKey(steps)); err != nil {
		return nothing, err
	}
	var gates []ready.Target
	for _, gate := range stage.Gates {
		if key := gate.Workload.Key(); gate.Required || !a.Waits.SkipAwait && !a.Waits.Skips(key) {
			gates = append(gates, ready.Target{Key: key, Version: gate.Workload.GroupVersionKind().Version, Check: ready.Serving})
		}
	}
	if err = a.wait("before "+stage.Name, "ready").Halved().For(ctx, gates); !errors.Is(err, ready.ErrTimeout) || ctx.Err() != nil {
		return nothing, err
	}
	log.Warn(ctx, "applying the %s anyway, in case the webhook's workload needs them: %v", stage.Name, err)
	if !install {
		return nothing, nil
	}
	return a.relax(ctx, stage, plan.Where(steps, isWebhookConfiguration))
}

// awaitNeeds waits for the objects that depends-on annotations name. One from outside the release has half the timeout
// to appear, and is then done without, as Helm does from the start.
func (a *Applier) awaitNeeds(ctx context.Context, stage order.Stage, manifest map[object.Key]plan.Step) error {
	if a.Waits.SkipAwait {
		return nil
	}
	wait := a.wait("before "+stage.Name, "ready")
	outside := slices.DeleteFunc(slices.Clone(stage.Needs), func(key object.Key) bool { return manifest[key].Unstructured != nil })
	absent, err := wait.Halved().Appear(ctx, outside)
	if err != nil {
		return err
	}
	var needs []ready.Target
	for _, key := range stage.Needs {
		if why, missing := absent[key]; missing {
			log.Warn(ctx, "going on without %s, which a %s annotation names, since %s", key, order.DependsOn, why)
		} else {
			needs = append(needs, ready.Target{Key: key, Check: a.Waits.ForNeeded(ctx, a.Cluster, key), Trail: a.trails[key]})
		}
	}
	return wait.For(ctx, needs)
}

// relax lets a stage past the chart's own webhooks while nothing answers them.
// On a first install Helm writes such objects before the webhook configurations, so they go unseen there too.
func (a *Applier) relax(ctx context.Context, stage order.Stage, configurations []plan.Step) (restore func() error, err error) {
	var relaxed []plan.Step
	restore = func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		return kube.Each(ctx, relaxed, func(_ int, config plan.Step) error {
			now, err := a.read(ctx, config.Object, true)
			if err == nil {
				_, err = a.put(ctx, putting{doing: "restoring", step: config, live: now, whole: true})
			}
			return err
		})
	}
	for _, config := range configurations {
		if err := a.retry(ctx, config.Key(), func(bool) error {
			now, err := a.read(ctx, config.Object, true)
			if err != nil || now.Whole() == nil {
				return err
			}
			lenient, changed := a.ignoringFailures(ctx, now.Whole(), stage.Objects)
			if changed {
				relaxed = append(slices.DeleteFunc(relaxed, func(step plan.Step) bool { return step.Key() == config.Key() }), config)
				_, err = a.patch(ctx, now.Whole(), lenient, true)
			}
			return err
		}); err != nil {
			return restore, err
		}
	}
	return restore, nil
}

// ignoringFailures returns a webhook configuration that lets objects pass unless it can answer about them.
func (a *Applier) ignoringFailures(ctx context.Context, config *unstructured.Unstructured, objects []object.Object) (_ object.Object, changed bool) {
	lenient := object.Object{Unstructured: config.DeepCopy()}
	for _, webhook := range object.Items(lenient.Object, "webhooks") {
		if slices.ContainsFunc(objects, func(o object.Object) bool { return order.Intercepts(webhook, o, a.plural(ctx, o)) }) {
			webhook["failurePolicy"] = "Ignore"
			changed = true
		}
	}
	return lenient.Annotated(map[string]string{plan.Relaxed: "true"}), changed
}

func (a *Applier) plural(ctx context.Context, o object.Object) string {
	api, _ := a.Cluster.API(ctx, o.GroupVersionKind()) // Without it, the plural is guessed.
	return api.Resource
}

func isWebhookConfiguration(step plan.Step) bool {
	return step.Kind() == object.MutatingWebhook || step.Kind() == object.ValidatingWebhook
}
