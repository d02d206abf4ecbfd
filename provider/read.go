package provider

import (
	"context"
	"fmt"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// read refreshes a Release, or imports one. Status and drift go in the outputs, since a refresh clears a resource's errors.
func (h *provider) read(ctx context.Context, request p.ReadRequest) (response p.ReadResponse, err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	h.reporting.refreshing.Store(true)
	if request.Properties.Get(appliedOutput).IsNull() {
		return h.importRelease(ctx, request)
	}
	r, err := h.stored(ctx, request.Urn, request.Inputs, request.Properties)
	if err != nil {
		return response, err
	}
	if _, how := h.excludedBy(request.Urn, textAt(r.in.raw, parentInput)); how == certainly {
		return p.ReadResponse{ID: request.ID, Inputs: request.Inputs, Properties: request.Properties}, nil
	}
	cluster, err := r.connection.Reach(ctx)
	if err != nil {
		return response, r.unlessAbandoned(ctx, err)
	}
	task := r.task(ctx, cluster)
	task.Source = h.ref(r.in)
	task.Render = r.in.draft(nil, draft.Values{})
	state, err := release.Refresh(ctx, task)
	if err != nil || state == nil {
		return response, r.unlessAbandoned(ctx, err)
	}
	return p.ReadResponse{ID: request.ID, Inputs: request.Inputs, Properties: stateOutputs(state)}, nil
}

func (h *provider) importRelease(ctx context.Context, request p.ReadRequest) (response p.ReadResponse, err error) {
	namespace, name, ok := strings.Cut(request.ID, "/")
	if !ok || namespace == "" || name == "" {
		return response, fmt.Errorf("%q is not a release's ID: write it as namespace/name", request.ID)
	}
	r, err := h.resource(ctx, request.Urn, request.Inputs, property.Map{})
	if err != nil {
		return response, err
	}
	cluster, err := r.connection.Reach(ctx)
	if err != nil {
		return response, err
	}
	task := r.task(ctx, cluster)
	task.Release = object.Release{Namespace: namespace, Name: name}
	state, values, err := release.Import(ctx, task)
	if err != nil {
		return response, err
	}
	// A record doesn't say where its chart came from, or which of its values are secret.
	inputs := map[string]property.Value{
		"name": property.New(name), "namespace": property.New(namespace),
		"chart": property.New(state.Status.Chart), "version": property.New(state.Status.Version),
	}
	if len(values) > 0 {
		inputs["values"] = importedValues(task.Release)
	}
	if kubeconfig, ok := request.Inputs.GetOk("kubeconfig"); ok {
		inputs["kubeconfig"] = kubeconfig.WithSecret(true)
	}
	r.note.imported = true
	return p.ReadResponse{ID: request.ID, Inputs: property.NewMap(inputs), Properties: stateOutputs(state)}, nil
}
