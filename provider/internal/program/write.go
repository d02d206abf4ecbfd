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

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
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

func (r *resourceCall) connect(ctx context.Context, preview bool) (*kube.Client, error) {
	if preview {
		return r.connection.ForPreview(ctx, r.h.config.PreviewMode)
	}
	return r.connection.Reach(ctx)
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
	cluster, err := r.connect(ctx, preview)
	if err != nil {
		return outputs, nil, err
	}
	account.Cluster = log.Clean(ctx, r.destination())
	var replaced release.Replaced
	if r.prior == nil {
		if err := r.requireRightCluster(ctx, cluster); err != nil {
			return outputs, nil, err
		}
		if replaced, err = r.replaced(ctx, cluster, preview); err != nil {
			return outputs, nil, err
		}
	}
	task, err := r.want(ctx, cluster)
	if err != nil {
		return outputs, nil, err
	}
	defer func() { r.nameBringers(ctx, task, err) }()
	task.Began = began
	task.Deadline = seconds(timeout)
	task.RenderDecides = renderDecides
	task.Replaces = replaced
	if preview {
		outputs, err = r.preview(ctx, task)
		return outputs, nil, err
	}
	state, err := deploy.Update(ctx, task)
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

func (r *resourceCall) preview(ctx context.Context, task release.Spec) (property.Map, error) {
	task.Mode = release.Preview
	_, task.ForReport = r.h.reportDir()
	task.StackInstances = r.h.stackInstances(ctx)
	if before := r.note.previousInputs; r.prior != nil {
		var values draft.Values
		// A file that has changed or gone costs no more than the fields of the objects that it patched.
		values.Patches, _, _ = before.readPatches()
		task.Previous = &release.Previous{Source: r.h.ref(before), Render: before.draft(nil, values)}
	}
	prepared, err := release.Prepare(ctx, task)
	account := &r.note.account
	if prepared.UnknownChart {
		account.NotChecked = []string{r.in.either("the whole chart, since it is not known yet which chart is meant", "all objects, since some files are not known yet")}
		log.Show(ctx, account.Lines())
		r.note.incomplete = true
		return r.blankOutputs(), nil
	}
	reviewed := prepared.Review
	reviewed.Reasons = account.Reasons
	reviewed.Cluster = account.Cluster
	reviewed.Risks = slices.Concat(account.Risks, reviewed.Risks)
	reviewed.Findings = slices.Concat(account.Findings, reviewed.Findings)
	reviewed.NotChecked = slices.Concat(account.NotChecked, reviewed.NotChecked)
	account.Release = reviewed
	account.Objects = prepared.Objects
	prepared.Show(ctx, reviewed, err)
	if err != nil {
		return property.Map{}, err
	}
	forecast := prepared.Forecast
	if forecast.Options.Model != nil {
		chart := previewed{r.urn, kube.Fingerprint(r.connection.Server()), r.note.links, forecast.Input, forecast.Options, &forecast.State, forecast.Output}
		r.h.program.locked(func() { r.h.program.previewed = append(r.h.program.previewed, chart) })
	}
	r.note.next = &forecast.State
	r.note.snapshot = forecast.Snapshot
	r.note.unknown = forecast.Unknown
	r.note.drops = forecast.Drops
	r.note.incomplete = forecast.UnknownAPIs
	forecast.Cluster.Server = cmp.Or(forecast.Cluster.Server, r.connection.Server())
	return r.forecastOutputs(forecast), nil
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// task describes the release that the resource has, or else the one that it asks for.
func (r *resourceCall) task(ctx context.Context, cluster *kube.Client) release.Spec {
	h, stack := r.h, stackOf(r.urn)
	task := release.Spec{
		Settings: r.in.Settings, Release: r.in.Release, Driver: h.config.Driver, Prior: r.prior, Began: time.Now(),
		Cluster: release.Cluster{Client: cluster, Destination: r.destination(), Follows: r.connection.Follows(), Named: h.config.ClusterIdentifier != ""},
		Peers:   journal.Peers{Run: h.run, Cluster: r.connection.Identity(ctx, cluster), Links: r.note.links},
		Owner: release.Owner{
			Name: r.urn.Name() + " in stack " + stack, Resource: object.Digest(r.urn), Stack: object.Digest(stack),
			Provider: object.Digest(h.id), DefaultProvider: h.defaultName(), ProtectData: r.in.ProtectData,
		},
	}
	task.SkipChecks = slices.Concat(h.config.SkipChecks, r.in.SkipChecks)
	task.ServerDryRun = h.config.ServerDryRun
	task.Policy.Consent = r.consent()
	if r.prior != nil {
		task.Release = r.prior.Status.Release()
		task.Driver = r.prior.Driver
		task.Owner.Instance = r.prior.Instance
	}
	task.Owner.Instance = cmp.Or(task.Owner.Instance, strings.ToLower(rand.Text()))
	return task
}

// want is task with what the program asks for.
func (r *resourceCall) want(ctx context.Context, cluster *kube.Client) (release.Spec, error) {
	task := r.task(ctx, cluster)
	values, err := r.in.values()
	if err != nil {
		return task, err
	}
	task.Source = r.h.ref(r.in)
	task.Render = r.in.draft(nil, values)
	if r.prior != nil {
		// An unknown name or namespace is most likely the same as before.
		task.Render.UnknownName = false
	} else {
		task.Release = task.Render.Release
	}
	if task.Inputs, err = r.in.decisive(); err != nil {
		return task, err
	}
	task.Dependencies, err = r.surroundings(cluster)
	return task, err
}

// account is what a preview has to say about a release.
type account struct {
	review.Release
	// Objects is masked YAML.
	Objects []byte
}
