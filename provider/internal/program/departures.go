package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// The engine waits 5 seconds for a plugin that it is about to close.
const readingTime = 3 * time.Second

var errNoTime = errors.New("the cluster could not be read in the few seconds that Pulumi gives a plugin at the end of a preview")

// inTime doesn't wait for a read beyond the end of ctx. A credential plugin can't be interrupted.
func inTime[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// removalOutput is an output of a Chart that the CLI doesn't show. A preview that finds the Chart gone can read its outputs,
// but neither its inputs nor its options.
const removalOutput = "__removal"

// removalTerms is the value of removalOutput.
type removalTerms struct {
	Retained    bool  `json:"retained,omitempty"`
	ProtectData *bool `json:"protectData,omitempty"`
	// AllowDataLoss is that of an explicit provider.
	AllowDataLoss []plan.Permission `json:"allowDataLoss,omitempty"`
}

// withRemovalTerms adds removalOutput to a Chart's outputs, unless the stack's config says it all.
func (h *provider) withRemovalTerms(outputs property.Map, request *rpc.ConstructRequest, in *inputs) property.Map {
	terms := toProperty(removalTerms{
		Retained: request.GetRetainOnDelete(), ProtectData: cmp.Or(in.ProtectData, h.explicitData.Protect), AllowDataLoss: h.explicitData.AllowLoss,
	})
	switch {
	case in.unknown(&in.ProtectData):
		return outputs.Set(removalOutput, unknownValue)
	case terms.AsMap().Len() == 0:
		return outputs
	}
	return outputs.Set(removalOutput, terms.WithSecret(len(h.explicitData.AllowLoss) > 0))
}

// reportDepartures tells of the data of releases that a preview deletes. The engine makes no call about those,
// so this runs as it closes the plugin, when the whole program has been seen.
func (h *provider) reportDepartures(ctx context.Context, idle bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, readingTime, errNoTime)
	defer cancel()
	members := h.run.Members()
	switch {
	case slices.ContainsFunc(members, func(m journal.Member) bool { return m.Failed }):
		// The program may have stopped short.
	case h.reporter.Load():
		h.reportRemoved(ctx)
	case idle && len(members) == 0 && !h.run.HasReporter() && h.id != "":
		h.reportInstalled(ctx)
	}
}

// reportRemoved is for the Releases that the state has and the program doesn't.
func (h *provider) reportRemoved(ctx context.Context) {
	stack := h.monitor.Load().stack(ctx)
	if stack.fault != nil {
		h.warnOfStack(ctx, "not checked: whether a Chart has left the program, and what data goes with it, since the stack can't be read: %v", stack.fault)
	}
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(stack.releases)), func(urn resource.URN) bool {
		return h.run.IsDeclared(object.Digest(urn)) || stack.termsOf(urn).Retained || h.isSpared(urn)
	})
	if len(removed) > 0 && !h.run.IsShared() {
		h.warnOfStack(ctx, "not checked: whether the Charts that seem to have left the program have another provider, since the temporary folder can't be written")
	}
	departures := make([]departure, len(removed))
	// Each is reported even if the time runs out.
	_ = kube.Each(context.WithoutCancel(ctx), removed, func(i int, urn resource.URN) error {
		state, err := stack.releases[urn]()
		if err != nil {
			h.warnOfStack(ctx, "not checked: what data removing %s deletes: %v", urn.Name(), err)
			return nil
		}
		state.Hide(ctx)
		terms, status := stack.termsOf(urn), state.Status
		consent := plan.ConsentOf(cmp.Or(terms.ProtectData, h.stackData.Protect), slices.Concat(terms.AllowDataLoss, h.stackData.AllowLoss), cliFlags().Destroys)
		departures[i] = departure{
			cause:     "removing " + urn.Name() + " from the program deletes",
			uninstall: h.foreseeRemoval(ctx, urn, state, consent),
			release:   review.Release{URN: reportedURN(urn), Name: urn.Name(), Chart: status.Chart, Version: status.Version, Revision: status.Revision},
			masks:     review.Masks{Secret: []diff.Fields{state.Masked}, Texts: log.Secrets(ctx)},
		}
		return nil
	})
	h.announce(ctx, departures)
}

// isSpared reports a Release that --target or --exclude keeps the engine from deleting.
func (h *provider) isSpared(release resource.URN) bool {
	flags := cliFlags()
	if len(flags.Targets) > 0 {
		return !flags.Targets.Match(string(release)) && !flags.TargetDependents
	}
	return flags.Excludes.Match(string(release))
}

// foreseeRemoval goes by the release's cluster if this process has a way there that answers in time, and otherwise by the state.
func (h *provider) foreseeRemoval(ctx context.Context, urn resource.URN, state *release.State, consent plan.Consent) plan.Change {
	in, _ := decodeInputs(property.Map{})
	r := h.call(urn, in, state)
	for _, connection := range h.connections.all {
		if r.connection.Server() != state.Cluster.Server && connection.Server() == state.Cluster.Server {
			r.connection = connection
		}
	}
	foresee := func(ctx context.Context, cluster *kube.Client) (plan.Change, error) {
		task := r.task(ctx, cluster)
		task.Policy = plan.Policy{CRDs: plan.CRDPolicy{Delete: state.CRDDelete}, Consent: consent}
		uninstall, err := previewUninstall(ctx, task)
		return withHeirs(uninstall, task), err
	}
	uninstall, err := inTime(ctx, func() (plan.Change, error) {
		cluster, _ := r.connect(log.Muted(ctx), true)
		if !isOn(ctx, state, r.connection, cluster) {
			cluster = nil
		}
		return foresee(ctx, cluster)
	})
	if err != nil {
		uninstall, _ = foresee(context.WithoutCancel(ctx), nil) // With no cluster, nothing can fail.
	}
	return uninstall
}

// withHeirs spares what another release of the run wants. Deletions come last, so that has the object by then.
func withHeirs(uninstall plan.Change, task release.Spec) plan.Change {
	request := uninstall.Request
	request.Rivals = map[object.Key]plan.Rival{}
	for _, step := range plan.With(uninstall.Steps(), plan.Delete) {
		if heir, wanted := task.Peers.Heir(step.Key(), task.Release); wanted {
			request.Rivals[step.Key()] = plan.Rival{Release: heir, Precedes: true}
		}
	}
	if len(request.Rivals) == 0 {
		return uninstall
	}
	return plan.Make(request)
}

// departure is a release that a preview deletes.
type departure struct {
	// cause starts a sentence about its data.
	cause     string
	uninstall plan.Change
	release   review.Release
	masks     review.Masks
}

// announce prints what is lost, and files each departure in the report. It is too late to fail the preview.
func (h *provider) announce(ctx context.Context, departures []departure) {
	departures = slices.DeleteFunc(departures, func(d departure) bool { return d.masks.Texts == nil })
	// The time for reading may be over.
	logger := p.GetLogger(context.WithoutCancel(ctx))
	masked := func(texts *redact.Set) context.Context { return log.To(ctx, display{logger}, texts) }
	for _, d := range departures {
		// So that each refusal's command allows them all.
		_ = h.withRemedy(masked(d.masks.Texts), d.uninstall.Unconsented())
	}
	for _, d := range departures {
		ctx := masked(d.masks.Texts)
		for _, warning := range review.Losses(d.cause, d.uninstall) {
			log.Warn(ctx, "%s", warning)
		}
		for _, doubt := range review.DataNotChecked(d.uninstall) {
			d.release.NotChecked = append(d.release.NotChecked, log.Clean(ctx, doubt))
			log.Info(ctx, "%s", review.NotChecked([]string{doubt}))
		}
		if err := h.withRemedy(ctx, d.uninstall.Unconsented()); err != nil {
			d.release.Error = log.Clean(ctx, fmt.Sprintf("the removal of %s will be refused: %v", d.release.Name, err))
			logger.Error(printable(ctx, d.release.Error))
		}
		h.fileRemoval(ctx, d.release, d.uninstall, d.masks)
	}
}
