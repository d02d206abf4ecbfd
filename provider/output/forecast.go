package output

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// Forecast returns a preview's outputs.
func Forecast(in *input.Inputs, forecast *release.Forecast) property.Map {
	outputs := visible(&forecast.State)
	status := outputs.Get("status").AsMap()
	for name, unknown := range map[string]bool{"revision": forecast.UnknownRevision, "name": in.Unknown("name"), "namespace": in.Unknown("namespace")} {
		if unknown {
			status = status.Set(name, props.Unknown)
		}
	}
	outputs = outputs.Set("name", status.Get("name")).Set("namespace", status.Get("namespace"))
	outputs = outputs.Set("exported", withUnknownExports(in.Raw().Get("exports"), outputs.Get("exported").AsMap()))
	for name, unknown := range map[string]bool{
		"resourceNames": forecast.UnknownObjects, "notes": forecast.UnknownNotes, "loadBalancers": forecast.UnknownAddresses,
		"lastApplied": true, Applied: true,
	} {
		if unknown {
			outputs = outputs.Set(name, props.Unknown.WithSecret(outputs.Get(name).Secret()))
		}
	}
	// The engine holds an update to the outputs in its plan, and the update may know more of the cluster.
	provided := outputs.Get("provides").AsMap()
	for _, name := range []string{"cluster", "clusterUid"} {
		if props.Text(provided, name) == "" {
			provided = provided.Set(name, props.Unknown)
		}
	}
	return outputs.Set("status", property.New(status)).Set("provides", property.New(provided).WithSecret(forecast.SecretAPIs))
}

// withUnknownExports adds an unknown value for each export that a forecast lacks.
func withUnknownExports(asked property.Value, exported property.Map) property.Value {
	if asked.IsComputed() {
		return props.Unknown
	}
	if !asked.IsMap() {
		return property.New(exported)
	}
	for name, query := range asked.AsMap().All {
		if _, stays := exported.GetOk(name); !stays && !query.IsNull() {
			exported = exported.Set(name, props.Unknown)
		}
	}
	return property.New(exported)
}

// Unknown returns those of a chart that is not known yet. Its CRDs are taken to stay. prior is nil for a new release.
func Unknown(in *input.Inputs, prior *release.State) property.Map {
	forecast := &release.Forecast{UnknownRevision: true, UnknownObjects: true, UnknownNotes: true, UnknownAddresses: true}
	if prior != nil {
		forecast.State = *prior
	}
	forecast.Status.Name = in.Release.Name
	forecast.Status.Namespace = in.Release.Namespace
	forecast.Drift = nil
	forecast.Exports = nil
	outputs := Forecast(in, forecast)
	status := outputs.Get("status").AsMap()
	for _, name := range []string{"status", "chart", "version", "appVersion"} {
		status = status.Set(name, props.Unknown)
	}
	if prior == nil {
		outputs = outputs.Set("provides", props.Unknown)
	}
	return outputs.Set("status", property.New(status))
}
