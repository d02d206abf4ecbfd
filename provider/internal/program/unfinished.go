package program

import (
	"context"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reason"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// unfinished is the reason that a failed destroy or a killed update gives, neither of which leaves a trace in the state.
func unfinished(ctx context.Context, c Call) []reason.Reason {
	if !c.readsRecords() {
		return nil
	}
	cluster := c.ifReachable(ctx)
	if cluster == nil {
		return nil
	}
	// Diffs run one at a time, so this one starts the requests of those that are waiting behind it.
	if queued := c.run.readings.take(c.connection); len(queued) > 0 {
		ahead, end := c.run.Begin(context.WithoutCancel(ctx))
		go func() {
			defer end()
			_ = kube.Each(ahead, queued, func(_ int, r *reading) error {
				r.result(ahead, cluster)
				return nil
			})
		}()
	}
	own := c.resource.reading
	if own == nil || !own.answers(c) {
		own = &reading{call: c}
	}
	if text := own.result(ctx, cluster); text != "" {
		return []reason.Reason{reason.Because(text)}
	}
	return nil
}

// readsRecords is false in a preview, which spares itself the request unless pre-delete hooks may be about to count as run.
func (c Call) readsRecords() bool { return c.resource.chart.isUpdate() || c.prior.PreDelete }

// ExpectDiff queues the reading of a declared Chart's records, if its inputs look unchanged. A wrong guess costs one request.
func ExpectDiff(ctx context.Context, run *Run, name urn.URN, in *input.Inputs) {
	state, _ := run.Stack().state(name)
	if state == nil || run.Flags.Spares(name) {
		return
	}
	c := newCall(run, run.resource(name), in, state)
	if !c.readsRecords() {
		return
	}
	// Check has yet to add the chart's digest to the inputs, and reports a chart that can't be had.
	if chart, _ := in.Chart().Get(ctx); chart == nil || !hasAppliedInputs(c, chart.Digest) {
		return
	}
	if k := c.resource.chart.Kubernetes; k != nil && !hasOwnKubeconfig(in, run.Config) {
		c.connection = connectionBy(run, k.Settings)
	}
	c.resource.reading = &reading{call: c}
	run.readings.add(c.resource.reading)
}

// reading asks once what a release's records show to be unfinished.
type reading struct {
	call Call
	once sync.Once
	text string
}

func (r *reading) result(ctx context.Context, cluster *kube.Client) string {
	r.once.Do(func() { r.text = release.Unfinished(ctx, r.call.spec(ctx, cluster)) })
	return r.text
}

// answers is false if a transform has changed the call's cluster since the reading was queued, or a refresh its state.
func (r *reading) answers(c Call) bool {
	was, now := r.call.prior, c.prior
	isSameRecord := was.Instance == now.Instance && was.Driver == now.Driver && was.Status == now.Status
	return isSameRecord && r.call.connection == c.connection
}

// readings are those that nobody has started, by their connection. They wait for a Diff to connect, which can show a login's messages.
type readings struct {
	mu     sync.Mutex
	queued map[*kube.Connection][]*reading
}

func (q *readings) add(r *reading) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.queued[r.call.connection] = append(q.queued[r.call.connection], r)
}

func (q *readings) take(connection *kube.Connection) []*reading {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := q.queued[connection]
	delete(q.queued, connection)
	return taken
}
