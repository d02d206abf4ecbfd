package output

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// long names the outputs that a brief Release leaves to its Chart. The engine encodes the whole state at every step, in a preview too.
var long = []string{"notes", "provides", "resourceNames"}

// leftToChart takes their place. The engine makes it a secret if additionalSecretOutputs names that output.
const leftToChart = "see the Chart"

func brief(outputs property.Map) property.Map {
	for _, name := range long {
		outputs = outputs.Set(name, property.New(leftToChart))
	}
	return outputs
}

// Handover takes the long outputs of each Release to its Chart. They travel in the state, and in a preview, which has none, in here.
type Handover struct{ forecasts sync.Map }

// Brief keeps a preview's outputs for the Chart, and returns those of the Release.
func (h *Handover) Brief(release urn.URN, forecast property.Map) property.Map {
	h.forecasts.Store(release, forecast)
	return brief(forecast)
}

// Whole completes the outputs of a Release: with the long ones if it is brief, and with those that have come since an
// earlier version wrote it.
func (h *Handover) Whole(release urn.URN, outputs property.Map) (property.Map, error) {
	isBrief := outputs.Get("provides").IsString()
	isEarlier := outputs.Get("exported").IsNull() && outputs.Get(Applied).IsString()
	if !isBrief && !isEarlier {
		return outputs, nil
	}
	all, err := h.all(release, outputs)
	for name, value := range all.All {
		if stored := outputs.Get(name); stored.IsNull() || isBrief && slices.Contains(long, name) {
			outputs = outputs.Set(name, value.WithSecret(value.Secret() || stored.Secret()))
		}
	}
	return outputs, err
}

func (h *Handover) all(release urn.URN, outputs property.Map) (property.Map, error) {
	if forecast, found := h.forecasts.LoadAndDelete(release); found {
		return forecast.(property.Map), nil
	}
	state, err := State(outputs)
	if err != nil {
		return property.Map{}, err
	}
	return visible(state), nil
}
