package provider

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

const (
	// appliedOutput holds a lifecycle.State as "FORMAT:" and the base64 of its gzipped JSON. It is always secret.
	appliedOutput = "applied"
)

var unknownValue = property.New(property.Computed)

// provides is the output of that name.
type provides struct {
	CRDs       []model.CRD `json:"crds"`
	APIs       []string    `json:"apis"`
	Cluster    string      `json:"cluster"`
	ClusterUID string      `json:"clusterUid"`
	Promised   []string    `json:"promised,omitempty"`
	DependsOn  []string    `json:"dependsOn,omitempty"`
}

func stateOutputs(state *release.State) property.Map {
	return visibleOutputs(state).
		Set("lastApplied", property.New(state.LastApplied.UTC().Format(time.RFC3339))).
		Set(appliedOutput, property.New(release.EncodeState(state)).WithSecret(true))
}

func visibleOutputs(state *release.State) property.Map {
	lists := func(byName map[string][]string, secret bool) property.Value {
		if byName == nil {
			byName = map[string][]string{}
		}
		return toProperty(byName).WithSecret(secret && len(byName) > 0)
	}
	exported := map[string]property.Value{}
	for name, value := range state.Exports {
		exported[name] = property.New(value.Text).WithSecret(value.Secret)
	}
	outputs, _ := shield(property.NewMap(map[string]property.Value{
		"name":          property.New(state.Status.Name),
		"namespace":     property.New(state.Status.Namespace),
		"exported":      property.New(exported),
		"status":        toProperty(state.Status),
		"resourceNames": lists(state.ResourceNames, state.SecretNames),
		"notes":         property.New(state.Notes).WithSecret(state.SecretNotes),
		"loadBalancers": lists(state.LoadBalancers, state.SecretNames || state.SecretAddresses),
		"drift":         toProperty(append([]string{}, state.Drift...)),
		"provides": toProperty(provides{
			CRDs: append([]model.CRD{}, state.CRDs...), APIs: append([]string{}, state.APIs...),
			Cluster: kube.Fingerprint(state.Cluster.Server), ClusterUID: state.Cluster.UID, Promised: state.Promised,
		}).WithSecret(state.SecretAPIs),
	}))
	return outputs
}

func (r *resourceCall) forecastOutputs(forecast *release.Forecast) property.Map {
	outputs := visibleOutputs(&forecast.State)
	status := outputs.Get("status").AsMap()
	for name, unknown := range map[string]bool{"revision": forecast.UnknownRevision, "name": r.in.unknown(&r.in.Release.Name), "namespace": r.in.unknown(&r.in.Release.Namespace)} {
		if unknown {
			status = status.Set(name, unknownValue)
		}
	}
	outputs = outputs.Set("name", status.Get("name")).Set("namespace", status.Get("namespace")).Set("exported", r.withUnknownExports(outputs.Get("exported").AsMap()))
	for name, unknown := range map[string]bool{
		"resourceNames": forecast.UnknownObjects, "notes": forecast.UnknownNotes, "loadBalancers": forecast.UnknownAddresses,
		"lastApplied": true, appliedOutput: true,
	} {
		if unknown {
			outputs = outputs.Set(name, unknownValue.WithSecret(outputs.Get(name).Secret()))
		}
	}
	// The engine holds an update to the outputs in its plan, and the update may know more of the cluster.
	provided := outputs.Get("provides").AsMap()
	for _, name := range []string{"cluster", "clusterUid"} {
		if textAt(provided, name) == "" {
			provided = provided.Set(name, unknownValue)
		}
	}
	return outputs.Set("status", property.New(status)).Set("provides", property.New(provided).WithSecret(forecast.SecretAPIs))
}

// withUnknownExports adds an unknown value for each export that a forecast lacks.
func (r *resourceCall) withUnknownExports(exported property.Map) property.Value {
	asked := r.in.raw.Get("exports")
	if asked.IsComputed() {
		return unknownValue
	}
	if !asked.IsMap() {
		return property.New(exported)
	}
	for name, query := range asked.AsMap().All {
		if _, stays := exported.GetOk(name); !stays && !query.IsNull() {
			exported = exported.Set(name, unknownValue)
		}
	}
	return property.New(exported)
}

// blankOutputs are for a chart that is not known yet. Its CRDs are taken to stay.
func (r *resourceCall) blankOutputs() property.Map {
	forecast := &release.Forecast{UnknownRevision: true, UnknownObjects: true, UnknownNotes: true, UnknownAddresses: true}
	if r.prior != nil {
		forecast.State = *r.prior
	}
	forecast.Status.Name, forecast.Status.Namespace, forecast.Drift = r.in.Release.Name, r.in.Release.Namespace, nil
	forecast.Exports = nil
	outputs := r.forecastOutputs(forecast)
	status := outputs.Get("status").AsMap()
	for _, name := range []string{"status", "chart", "version", "appVersion"} {
		status = status.Set(name, unknownValue)
	}
	if r.prior == nil {
		outputs = outputs.Set("provides", unknownValue)
	}
	return outputs.Set("status", property.New(status))
}

func decodeState(outputs property.Map) (*release.State, error) {
	return release.DecodeState(textAt(outputs, appliedOutput))
}
