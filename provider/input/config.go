package input

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// DecodeConfig returns the provider's settings even if some are not valid.
func DecodeConfig(properties property.Map) (spec.Config, props.Failures) {
	var c spec.Config
	properties = WithKubeconfigAsText(properties)
	decoder := props.Decoder{FromText: true}
	// The engine keeps these two among the provider's own.
	decoder.Decode(c.Fields(), properties.Delete("version", "pluginDownloadURL"))
	c.Kube.Burst = max(c.Kube.Burst, 1)

	d := &decoder.Failures
	checkKubeconfig(d, properties)
	if c.Offline.KubeVersion != "" {
		if _, err := model.Offline(c.Offline.KubeVersion, nil); err != nil {
			d.Add("kubeVersion", "%v", err)
		}
	}
	checkHelmVersion(d, properties, c.Helm)
	if _, err := ParseRecheck(c.Recheck); err != nil {
		d.Add(spec.Recheck, "recheck %v", err)
	}
	checkNotInBoth(d, c.Checks.InBoth())
	checkAPINames(d, "apiVersions", c.Offline.APIVersions)
	for i, permission := range c.Data.AllowLoss {
		if err := permission.Validate(); err != nil {
			d.Add("allowDataLoss", "allowDataLoss[%d] names no object: %v", i, err)
		}
	}
	return c, *d
}

// StackDataSettings reads the settings about data from the stack's present config, which the engine gives every instance
// as JSON. Configure is given only what the last update stored, in a destroy and when the last Chart leaves.
func StackDataSettings(stackConfig string) (spec.DataSettings, error) {
	var texts map[string]string
	if err := json.Unmarshal([]byte(stackConfig), &texts); err != nil {
		return spec.DataSettings{}, errors.New("the stack's config, as the engine passed it in PULUMI_CONFIG, can't be read")
	}
	var properties property.Map
	for _, f := range new(spec.DataSettings).Fields() {
		if text, set := texts[f.Name]; set {
			properties = properties.Set(f.Name, property.New(text))
		}
	}
	config, failures := DecodeConfig(properties)
	return config.Data, failures.Err()
}

// WithKubeconfigAsText turns a kubeconfig that is an object, as the providers of managed clusters give it, into JSON.
func WithKubeconfigAsText(properties property.Map) property.Map {
	kubeconfig := properties.Get("kubeconfig")
	switch {
	case !kubeconfig.IsMap():
		return properties
	case kubeconfig.HasComputed():
		return properties.Set("kubeconfig", props.Unknown.WithSecret(true))
	}
	encoded, _ := json.Marshal(props.Plain(kubeconfig)) // Plain data always encodes.
	return properties.Set("kubeconfig", property.New(string(encoded)).WithSecret(true))
}

// HasEmptyKubeconfig is false for one that is unset.
func HasEmptyKubeconfig(properties property.Map) bool {
	kubeconfig := properties.Get("kubeconfig")
	return kubeconfig.IsString() && strings.TrimSpace(kubeconfig.AsString()) == ""
}
