// Package output makes the outputs of a Release and of its Chart, and reads them back.
package output

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Applied is the output that holds a release.State. It is always secret.
const Applied = "applied"

// Provides is the output of that name.
type Provides struct {
	CRDs       []model.CRD `json:"crds"`
	APIs       []string    `json:"apis"`
	Cluster    string      `json:"cluster"`
	ClusterUID string      `json:"clusterUid"`
	Promised   []string    `json:"promised,omitempty"`
	DependsOn  []string    `json:"dependsOn,omitempty"`
}

// ProvidesOf returns as much of that output as is known.
func ProvidesOf(outputs property.Map) (provided Provides) {
	props.Recode(props.Plain(outputs.Get("provides")), &provided)
	return provided
}

// State reads the output Applied.
func State(outputs property.Map) (*release.State, error) {
	return release.DecodeState(props.Text(outputs, Applied))
}

// Of returns the outputs of a release that has been written to, or read.
func Of(state *release.State) property.Map {
	return visible(state).
		Set("lastApplied", property.New(state.LastApplied.UTC().Format(time.RFC3339))).
		Set(Applied, property.New(release.EncodeState(state)).WithSecret(true))
}

func visible(state *release.State) property.Map {
	lists := func(byName map[string][]string, secret bool) property.Value {
		if byName == nil {
			byName = map[string][]string{}
		}
		return props.From(byName).WithSecret(secret && len(byName) > 0)
	}
	exported := map[string]property.Value{}
	for name, value := range state.Exports {
		exported[name] = property.New(value.Text).WithSecret(value.Secret)
	}
	outputs, _ := props.Shield(property.NewMap(map[string]property.Value{
		"name":          property.New(state.Status.Name),
		"namespace":     property.New(state.Status.Namespace),
		"exported":      property.New(exported),
		"status":        props.From(state.Status),
		"resourceNames": lists(state.ResourceNames, state.SecretNames),
		"notes":         property.New(state.Notes).WithSecret(state.SecretNotes),
		"loadBalancers": lists(state.LoadBalancers, state.SecretNames || state.SecretAddresses),
		"drift":         props.From(append([]string{}, state.Drift...)),
		"provides": props.From(Provides{
			CRDs: append([]model.CRD{}, state.CRDs...), APIs: append([]string{}, state.APIs...),
			Cluster: kube.Fingerprint(state.Cluster.Server), ClusterUID: state.Cluster.UID, Promised: state.Promised,
		}).WithSecret(state.SecretAPIs),
	}))
	return outputs
}

// OfChart returns those of a Chart's Release, with the APIs that the Chart expects and its dependencies added to `provides`.
func OfChart(ofRelease property.Map, expected, dependsOn []string) property.Map {
	outputs := map[string]property.Value{}
	// A Release that has not changed since an earlier version wrote it lacks the outputs that have come since.
	var ofState property.Map
	if _, complete := ofRelease.GetOk("exported"); !complete {
		if state, err := State(ofRelease); err == nil {
			ofState = visible(state)
		}
	}
	for _, output := range spec.ChartOutputs {
		for _, from := range []property.Map{ofState, ofRelease} {
			if value, ok := from.GetOk(output.Name); ok {
				outputs[output.Name] = value
			}
		}
	}
	if own := ofRelease.Get("provides"); own.IsMap() {
		apis := append(append([]string{}, ProvidesOf(ofRelease).APIs...), expected...)
		provided := own.AsMap().Set("apis", props.From(apis)).Set("dependsOn", props.From(append([]string{}, dependsOn...)))
		outputs["provides"] = property.New(provided).WithSecret(own.Secret())
	}
	return property.NewMap(outputs)
}
