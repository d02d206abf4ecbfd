package release

import (
	"context"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// askAboutRewrites plans a Change again if admission seems to have rewritten some of its objects, once dry runs have shown
// what it makes of them now. The webhook may be gone, or may see only new objects.
func askAboutRewrites(ctx context.Context, cluster *kube.Client, d *draft.Draft, c plan.Change) plan.Change {
	steps := plan.Where(c.Writes, func(step plan.Step) bool { return !d.Unknown.Has(step.Key(), "") && len(step.Rewritten()) > 0 })
	if len(steps) == 0 {
		return c
	}
	request := c.Request
	request.Admitted = map[object.Key]object.Object{}
	var mu sync.Mutex
	// An object with no answer is written, so nothing here has to succeed.
	_ = kube.Each(ctx, steps, func(_ int, step plan.Step) error {
		if answer, ok := dryRun(ctx, cluster, step); ok {
			mu.Lock()
			defer mu.Unlock()
			request.Admitted[step.Key()] = answer
		}
		return nil
	})
	return plan.Make(request)
}

// dryRun returns what the API server would store for an update, if it says.
func dryRun(ctx context.Context, cluster *kube.Client, step plan.Step) (_ object.Object, ok bool) {
	server, err := ask.Of(cluster)
	if err != nil {
		return object.Object{}, false
	}
	api, err := cluster.API(ctx, step.GroupVersionKind())
	if err != nil {
		return object.Object{}, false
	}
	// A viewer's preview would otherwise leave a forbidden write in the audit log.
	if allowed, _ := server.May(ctx, ask.ToWrite(api, step.Object, step.Live.Whole())); !allowed {
		return object.Object{}, false
	}
	answer, err := server.DryRun(ctx, api, step.Merged().Object, step.Live.Whole())
	return answer.Object, err == nil
}
