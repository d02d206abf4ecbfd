package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// resourceCall is one call of the engine about one Release.
type resourceCall struct {
	h          *provider
	urn        resource.URN
	note       *note
	in         *inputs
	connection *kube.Connection
	// prior is nil for a new resource.
	prior *release.State
}

func (h *provider) call(urn resource.URN, in *inputs, prior *release.State) *resourceCall {
	return &resourceCall{h: h, urn: urn, note: h.note(urn), in: in, connection: h.connectionOf(urn, in), prior: prior}
}

func (h *provider) resource(ctx context.Context, urn resource.URN, raw, outputs property.Map) (r *resourceCall, err error) {
	in := h.note(urn).inputs
	if in == nil || !raw.Equals(h.note(urn).checked) && !in.raw.Equals(unshieldInputs(raw)) {
		// These inputs have passed Check, perhaps that of an earlier version, and must not stand in the way of a destroy.
		in, _ = decodeInputs(raw)
	}
	in.hideSecrets(ctx)
	r = h.call(urn, in, nil)
	if outputs.Len() > 0 {
		if r.prior, err = decodeState(outputs); err != nil {
			return nil, err
		}
		r.prior.Hide(ctx)
	}
	return r, nil
}

// checked is resource for a call that comes after Check, unless the engine has skipped that.
func (h *provider) checked(ctx context.Context, urn resource.URN, raw, outputs property.Map) (*resourceCall, error) {
	h.note(urn).called = true
	r, err := h.resource(ctx, urn, raw, outputs)
	if err == nil && r.skipped() {
		r.note.previous = r.prior
		h.noteFailure(urn)
	}
	return r, err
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
		in, _ := decodeInputs(withAttempted(raw, r.prior.Attempted))
		return h.call(urn, in, r.prior), nil
	}
	return r, nil
}

// skipped reports inputs that the engine didn't have checked, because one of the Release's dependencies failed.
func (r *resourceCall) skipped() bool {
	return r.note.constructed && r.in.raw.Get(chartDigest).IsNull()
}

func stackOf(urn resource.URN) string { return fmt.Sprintf("%s/%s", urn.Project(), urn.Stack()) }

// defaultName is a digest of a default provider's name, and empty for any other.
func (h *provider) defaultName() string {
	if !providers.IsDefaultProvider(h.urn) {
		return ""
	}
	return object.Digest(h.urn.Name())
}

// task describes the release that the resource has, or else the one that it asks for.
func (r *resourceCall) task(ctx context.Context, cluster *kube.Client) *release.Task {
	h, stack := r.h, stackOf(r.urn)
	task := &release.Task{
		Settings: r.in.Settings, Cluster: cluster, Destination: r.destination(), NamedCluster: h.config.ClusterIdentifier != "",
		Release: r.in.Release, Driver: h.config.Driver, Prior: r.prior, InStack: h.inStack,
		Peers: journal.Peers{Run: h.run, Cluster: r.connection.Identity(ctx, cluster), Links: r.note.links},
		Owner: release.Owner{
			Name: r.urn.Name() + " in stack " + stack, Resource: object.Digest(r.urn), Stack: object.Digest(stack),
			Provider: object.Digest(h.id), DefaultProvider: h.defaultName(), ProtectData: r.in.ProtectData,
		},
	}
	task.SkipChecks = slices.Concat(h.config.SkipChecks, r.in.SkipChecks)
	task.ServerDryRun = h.config.ServerDryRun
	task.Policy.Consent = r.consent()
	task.Follows = r.connection.Follows()
	if r.prior != nil {
		task.Release = r.prior.Status.Release()
		task.Driver = r.prior.Driver
		task.Owner.Instance = r.prior.Instance
	}
	task.Owner.Instance = cmp.Or(task.Owner.Instance, strings.ToLower(rand.Text()))
	return task
}

func (r *resourceCall) connect(ctx context.Context, preview bool) (*kube.Client, error) {
	if preview {
		return r.connection.ForPreview(ctx, r.h.config.PreviewMode)
	}
	return r.connection.Reach(ctx)
}

// want gathers what the program asks for. It is nil if the chart is not known yet.
func (r *resourceCall) want(ctx context.Context, task *release.Task, preview bool) (*release.Want, error) {
	values, err := r.in.values()
	if err != nil {
		return nil, err
	}
	secrets, _ := values.Secrets()
	log.Secrets(ctx).Add(secrets...)
	chart, err := r.h.fetch(ctx, r.in)
	if err != nil || chart == nil {
		return nil, err
	}
	want := &release.Want{Draft: r.in.draft(chart, values)}
	want.Draft.Stack = task.Owner.Stack
	want.Draft.SkipSchema = slices.Contains(task.SkipChecks, validate.ValuesSchema)
	if r.prior != nil {
		// An unknown name or namespace is most likely the same as before.
		want.Draft.Release = task.Release
		want.Draft.UnknownName = false
	}
	task.Release = want.Draft.Release
	if want.Inputs, err = r.in.decisive(); err != nil {
		return nil, err
	}
	want.Surroundings, err = r.surroundings(task.Cluster)
	return want, err
}

func (h *provider) create(ctx context.Context, request p.CreateRequest) (response p.CreateResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, request.DryRun)
	defer end(&err)
	r, err := h.checked(ctx, request.Urn, request.Properties, property.Map{})
	if err != nil {
		return response, err
	}
	r.note.creating = false
	if !request.DryRun {
		response.ID = r.in.Release.String()
	}
	// The release may exist, after a rename or a killed install, and its record doesn't say what the post-renderer did.
	response.Properties, response.PartialState, err = r.write(ctx, request.DryRun, request.Timeout, r.in.PostRenderer != nil)
	return response, err
}

func (h *provider) update(ctx context.Context, request p.UpdateRequest) (response p.UpdateResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, request.DryRun)
	defer end(&err)
	r, err := h.checked(ctx, request.Urn, request.Inputs, request.State)
	if err != nil {
		return response, err
	}
	before := r.before(request.OldInputs)
	before.hideSecrets(ctx)
	reasons, suspicions := r.reasons(ctx, before), r.suspicions(before)
	if r.postRendererChanged(ctx) {
		suspicions = append(suspicions, postRendererDiffers)
	}
	// Other inputs may be those of a revision that was killed, and the state doesn't say what the post-renderer did for that.
	renderDecides := len(suspicions) > 0 || r.in.PostRenderer != nil && !r.hasAppliedInputs()
	if !r.prior.Imported {
		reasons = append(reasons, suspicions...)
	} else if len(reasons) == 0 || len(suspicions) > 0 {
		reasons = append(reasons, importDiffers)
	}
	if len(reasons) == 0 {
		reasons = r.unfinished(ctx)
	}
	var texts []string
	for _, reason := range reasons {
		if reason.text != relabelled || len(reasons) == 1 {
			texts = append(texts, log.Clean(ctx, reason.text))
		}
	}
	if len(texts) == 0 {
		// The engine updates a resource that has errors from its last operation, whatever Diff says.
		texts = []string{"the last attempt failed"}
	}
	r.note.previousInputs, r.note.account.Reasons = before, texts
	if !request.DryRun && !r.skipped() {
		log.Info(ctx, "%s", review.Because(texts))
	}
	response.Properties, response.PartialState, err = r.write(ctx, request.DryRun, request.Timeout, renderDecides)
	if request.DryRun && err != nil {
		log.Info(ctx, "%s", review.Because(texts))
	}
	return response, err
}

// before decodes the inputs in the state, unless Check has.
func (r *resourceCall) before(raw property.Map) *inputs {
	in := r.note.previousInputs
	if in == nil || !in.raw.Equals(unshieldInputs(raw)) {
		in, _ = decodeInputs(raw)
	}
	return in
}

// write creates or updates the release, or previews that. With renderDecides, the same inputs may make a new revision.
func (r *resourceCall) write(ctx context.Context, preview bool, timeout float64, renderDecides bool,
) (outputs property.Map, partial *p.InitializationFailed, err error) {
	if !preview {
		r.h.reporting.applying.Store(true)
	}
	defer func() {
		if err != nil {
			r.h.noteFailure(r.urn)
		}
	}()
	account := &r.note.account
	account.Action = review.Unknown
	_, account.ForReport = r.h.reportDir()
	if r.skipped() {
		if !preview {
			return outputs, nil, errors.New("not applied, since a dependency failed")
		}
		account.Reasons, account.NotChecked = nil, []string{"the whole chart, since a dependency failed"}
		log.Info(ctx, "%s", review.NotChecked(account.NotChecked))
		return r.blankOutputs(), nil, nil
	}
	if err := r.refuseIfExcluded(); err != nil {
		return outputs, nil, err
	}
	began := time.Now()
	render.Warm(ctx)
	cluster, err := r.connect(ctx, preview)
	if err != nil {
		return outputs, nil, err
	}
	task := r.task(ctx, cluster)
	task.Began = began
	task.Deadline = seconds(timeout)
	account.Cluster = log.Clean(ctx, task.Destination)
	var replaced release.Replaced
	if r.prior == nil {
		if err := r.requireRightCluster(ctx, cluster); err != nil {
			return outputs, nil, err
		}
		if replaced, err = r.replaced(ctx, cluster, preview); err != nil {
			return outputs, nil, err
		}
	}
	want, err := r.want(ctx, task, preview)
	if err != nil {
		return outputs, nil, err
	}
	if want == nil {
		account.NotChecked = []string{r.in.either("the whole chart, since it is not known yet which chart is meant", "all objects, since some files are not known yet")}
		log.Show(ctx, account.Lines())
		r.note.incomplete = true
		return r.blankOutputs(), nil, nil
	}
	defer func() { r.nameBringers(ctx, task, err) }()
	want.RenderDecides = renderDecides
	want.Replaces = replaced
	if preview {
		account.Chart, account.Version = log.Clean(ctx, want.Draft.Chart.Name), log.Clean(ctx, want.Draft.Chart.Version)
		if r.prior != nil {
			want.Earlier = earlier{r, r.note.previousInputs, want.Draft}
		}
		outputs, err = r.preview(ctx, task, want)
		return outputs, nil, err
	}
	state, err := deploy.Update(ctx, task, want)
	if state == nil {
		return outputs, nil, err
	}
	r.note.next = state
	if old := replaced.State; old != nil && old.Status.Release() == task.Release && isOn(ctx, old, r.connection, cluster) {
		r.note.member.TookOver = old.Instance
		r.h.run.Enter(r.note.member)
	}
	if state.Attempted = nil; err != nil {
		state.Attempted = r.in.attempted()
		partial = &p.InitializationFailed{Reasons: []string{printable(ctx, err.Error())}}
	}
	return stateOutputs(state), partial, err
}

func (r *resourceCall) preview(ctx context.Context, task *release.Task, want *release.Want) (property.Map, error) {
	forecast, err := task.Preview(ctx, want, &r.note.account)
	if err != nil {
		return property.Map{}, err
	}
	if forecast.Moment.Model != nil {
		chart := previewed{r.urn, kube.Fingerprint(r.connection.Server()), r.note.links, want.Draft, forecast.Moment, &forecast.State, forecast.Output}
		r.h.program.locked(func() { r.h.program.previewed = append(r.h.program.previewed, chart) })
	}
	r.note.next = &forecast.State
	r.note.snapshot = forecast.Snapshot
	r.note.unknown = forecast.Unknown
	r.note.drops = forecast.Drops
	r.note.incomplete = forecast.Incomplete
	forecast.Cluster.Server = cmp.Or(forecast.Cluster.Server, r.connection.Server())
	return r.forecastOutputs(forecast), nil
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
