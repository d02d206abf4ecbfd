package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// resourceCall is one call of the engine about one Release.
type resourceCall struct {
	h    *provider
	urn  resource.URN
	note *note
	in   *inputs
	site *site
	// prior is nil for a new resource.
	prior *lifecycle.State
}

func (h *provider) resource(ctx context.Context, urn resource.URN, raw, outputs property.Map) (r *resourceCall, err error) {
	r = &resourceCall{h: h, urn: urn, note: h.run.note(urn)}
	// These inputs have passed Check, perhaps that of an earlier version, and must not stand in the way of a destroy.
	r.in, _ = decodeInputs(raw)
	r.in.noteSecrets(ctx)
	r.site = h.siteOf(urn, r.in)
	if outputs.Len() > 0 {
		if r.prior, err = decodeState(outputs); err != nil {
			return nil, err
		}
		report.Secrets(ctx).Add(r.prior.Secrets...)
	}
	return r, nil
}

// stored is resource for a refresh or a destroy, which go by the settings that the program last tried to apply.
func (h *provider) stored(ctx context.Context, urn resource.URN, raw, outputs property.Map) (*resourceCall, error) {
	r, err := h.resource(ctx, urn, raw, outputs)
	switch {
	case err != nil:
		return nil, err
	case r.prior == nil:
		return nil, errors.New("the resource has no outputs: remove it with `pulumi state delete`")
	case r.prior.Attempted != nil:
		err = json.Unmarshal(r.prior.Attempted, r.in)
		r.site = h.siteOf(urn, r.in)
	}
	return r, err
}

// skipped reports inputs that the engine didn't have checked, because one of the Release's dependencies failed.
func (r *resourceCall) skipped() bool {
	return r.note.constructed && r.in.raw.Get(chartDigest).IsNull()
}

// task describes the release that the resource has, or else the one that it asks for.
func (r *resourceCall) task(cluster *kube.Client) *lifecycle.Task {
	stack := fmt.Sprintf("%s/%s", r.urn.Project(), r.urn.Stack())
	task := &lifecycle.Task{
		Cluster: cluster, NamedCluster: r.h.config.ClusterIdentifier != "", Release: r.in.release(), Driver: r.h.config.Driver,
		Settings: r.in.settings(), Prior: r.prior,
		Owner: lifecycle.Owner{Name: r.urn.Name() + " in stack " + stack, Resource: object.Digest(r.urn), Stack: object.Digest(stack)},
	}
	if r.prior != nil {
		task.Release, task.Driver, task.Owner.Instance = r.prior.Status.Release(), r.prior.Driver, r.prior.Instance
	}
	task.Owner.Instance = cmp.Or(task.Owner.Instance, strings.ToLower(rand.Text()))
	return task
}

// prepare connects, and gathers what the program asks for. want is nil if the chart is not known yet.
func (r *resourceCall) prepare(ctx context.Context, preview bool) (task *lifecycle.Task, want *lifecycle.Want, err error) {
	values, err := r.in.values()
	if err != nil {
		return nil, nil, err
	}
	secrets, _ := values.Secrets()
	report.Secrets(ctx).Add(secrets...)
	var cluster *kube.Client
	if preview {
		cluster, err = r.h.forPreview(ctx, r.site)
	} else {
		cluster, err = r.site.reach(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	task = r.task(cluster)
	chart, err := r.h.fetch(ctx, r.in)
	if err != nil || chart == nil {
		return task, nil, err
	}

	want = &lifecycle.Want{
		Draft: r.in.draft(chart, values), Description: r.in.Description, Labels: r.in.Labels,
		Atomic: r.in.Atomic, MaxHistory: r.in.MaxHistory, CreateNamespace: r.in.CreateNamespace || r.in.unknown("createNamespace"),
		Model: func(ctx context.Context) (*model.Model, error) { return r.model(ctx, cluster, preview) },
		Claim: func(key object.Key) object.Release {
			return r.h.run.claims.get(onSite[object.Key]{r.site.key, key}, func() object.Release { return task.Release })
		},
	}
	if r.prior != nil {
		// An unknown name or namespace is most likely the same as before.
		want.Draft.Release, want.Draft.Unnamed = task.Release, false
	}
	task.Release = want.Draft.Release
	if want.Successor = r.note.held == task.Release; !want.Successor {
		want.Replaces = r.note.held
	}
	if want.Inputs, err = r.in.decisive(values); err != nil {
		return nil, nil, err
	}
	// Another provider instance has its own process, whose resources can't be seen from here.
	want.Twin = object.Digest(task.Owner.Stack, r.h.name, chart.Name, want.Inputs.Values)
	if r.note.autoNamed && !values.Unsure() {
		want.Orphaned = r.h.run.orphaned
	}
	return task, want, nil
}

func (h *provider) create(ctx context.Context, request p.CreateRequest) (response p.CreateResponse, err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	r, err := h.resource(ctx, request.Urn, request.Properties, property.Map{})
	if err != nil {
		return response, err
	}
	if !request.DryRun {
		response.ID = r.in.release().String()
	}
	response.Properties, response.PartialState, err = r.write(ctx, request.DryRun, request.Timeout, false)
	return response, err
}

func (h *provider) update(ctx context.Context, request p.UpdateRequest) (response p.UpdateResponse, err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	r, err := h.resource(ctx, request.Urn, request.Inputs, request.State)
	if err != nil {
		return response, err
	}
	before, _ := decodeInputs(request.OldInputs)
	before.noteSecrets(ctx)
	reasons, changed := r.reasons(ctx, request.OldInputs), dependenciesChanged(request.OldInputs, r.in)
	if changed || len(reasons) == 0 && r.prior.Imported {
		reasons = append(reasons, r.rendersDifferently())
	}
	var texts []string
	for _, reason := range reasons {
		texts = append(texts, reason.text)
	}
	if len(texts) == 0 {
		// The engine updates a resource that has errors from its last operation, whatever Diff says.
		texts = []string{"the last attempt failed"}
	}
	if !r.skipped() {
		report.Info(ctx, "updating because:%s", report.Lines(texts))
	}
	response.Properties, response.PartialState, err = r.write(ctx, request.DryRun, request.Timeout, changed)
	return response, err
}

// write creates or updates the release, or previews that.
func (r *resourceCall) write(ctx context.Context, preview bool, timeout float64, dependenciesChanged bool,
) (outputs property.Map, partial *p.InitializationFailed, err error) {
	if r.skipped() {
		if !preview {
			return outputs, nil, errors.New("not applied, since a dependency failed")
		}
		report.Info(ctx, "not checked:\n  the whole chart, since a dependency failed")
		return r.blankOutputs(), nil, nil
	}
	task, want, err := r.prepare(ctx, preview)
	if err != nil {
		return outputs, nil, err
	}
	if want == nil {
		report.Info(ctx, "not checked:\n  the whole chart, since it is not known yet which chart is meant")
		r.note.incomplete = true
		return r.blankOutputs(), nil, nil
	}
	want.DependenciesChanged, task.Deadline = dependenciesChanged, seconds(timeout)
	defer func() {
		if refusal, ok := errors.AsType[*lifecycle.Refusal](err); ok {
			r.h.run.refused.get(onSite[object.Release]{r.site.key, refusal.Release}, func() bool { return true })
		}
	}()
	if preview {
		forecast, err := task.Preview(ctx, want)
		if err != nil {
			return outputs, nil, err
		}
		r.note.snapshot, r.note.drops, r.note.incomplete = forecast.Snapshot, forecast.Drops, forecast.Incomplete
		if forecast.Cluster.Server == "" {
			forecast.Cluster.Server = r.site.server()
		}
		return r.forecastOutputs(forecast), nil, nil
	}
	state, err := task.Deploy(ctx, want)
	if state == nil {
		return outputs, nil, err
	}
	if state.Attempted = nil; err != nil {
		// Strings and numbers always encode.
		state.Attempted, _ = json.Marshal(map[string]any{
			"timeout": r.in.Timeout, "disableHooks": r.in.DisableHooks, "crdPolicy": r.in.CRDPolicy, "kubeconfig": r.in.Kubeconfig,
		})
		partial = &p.InitializationFailed{Reasons: []string{report.Secrets(ctx).Clean(err.Error())}}
	}
	return stateOutputs(state), partial, err
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

func (h *provider) delete(ctx context.Context, request p.DeleteRequest) (err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	r, err := h.stored(ctx, request.Urn, request.OldInputs, request.Properties)
	if err != nil {
		return err
	}
	// With --continue-on-error, the engine deletes the old resource although the new one was refused.
	if _, refused := h.run.refused.find(onSite[object.Release]{r.site.key, r.prior.Status.Release()}); refused {
		return fmt.Errorf("not uninstalling release %s, since its resource seems to have been renamed or moved: add `aliases`", r.prior.Status.Release())
	}
	cluster, err := r.site.reach(ctx)
	if err == nil {
		task := r.task(cluster)
		task.Deadline = seconds(request.Timeout)
		err = task.Uninstall(ctx)
	}
	return r.unlessAbandoned(ctx, err)
}

// unlessAbandoned returns nil for an error that says the release's cluster is gone, if the provider allows that.
func (r *resourceCall) unlessAbandoned(ctx context.Context, err error) error {
	unreachable, sameAddress := errors.Is(err, kube.ErrUnreachable), r.site.server() == r.prior.Cluster.Server
	switch {
	case !unreachable && (!errors.Is(err, lifecycle.ErrWrongCluster) || !sameAddress || !r.h.config.DeleteUnreachable):
		return err
	case !sameAddress && !kube.IsContents(r.site.settings.Kubeconfig):
		// A file's current context can change behind the stack's back.
		return fmt.Errorf("%w\nRelease %s is on the cluster at %s: check the kubeconfig's context", err, r.prior.Status.Release(), r.prior.Cluster.Server)
	case !r.h.config.DeleteUnreachable:
		return fmt.Errorf("%w\nIf the cluster is gone for good, set the provider's deleteUnreachable. "+
			"Refresh and destroy use the stored settings, so store it with `pulumi up` or pass --run-program", err)
	}
	report.Warn(ctx, "dropping release %s from the stack without uninstalling it, since its cluster is unreachable and deleteUnreachable is set", r.prior.Status.Release())
	return nil
}
