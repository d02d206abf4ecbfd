package provider

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func (d *decoder) checkHelmVersion(properties property.Map, version engine.Version) {
	given := properties.Get(spec.HelmVersion)
	if !given.IsNull() && !given.IsComputed() && version != engine.Helm3 && version != engine.Helm4 {
		d.fail(spec.HelmVersion, "%s must be 3 or 4", spec.HelmVersion)
	}
}

// settleHelm gives the provider's version of Helm to a Chart that names none. Stored inputs that name none mean Helm 3.
func (h *provider) settleHelm(in *inputs) {
	if h.config.Helm == engine.Helm4 && !in.Literal && in.raw.Get(spec.HelmVersion).IsNull() {
		in.Source.Helm = engine.Helm4
		in.raw = in.raw.Set(spec.HelmVersion, property.New(float64(engine.Helm4)))
	}
}
