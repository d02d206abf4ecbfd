package input

import (
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// Decisive gathers all that decides whether there is a new revision.
func Decisive(in *Inputs) (release.Inputs, error) {
	values, err := in.Values()
	if err != nil {
		return release.Inputs{}, err
	}
	merged, err := values.Merged()
	if err != nil {
		return release.Inputs{}, err
	}
	encoded, err := json.Marshal(merged)
	return release.Inputs{ChartDigest: in.Text(ChartDigest), Values: encoded, Options: Options(in)}, err
}

// Options digests each set option that affects the render or the record. A path, a credential or a wait never does.
func Options(in *Inputs) map[string]string {
	options := map[string]string{}
	for _, f := range in.Fields() {
		switch {
		case f.Revises == nil:
		case in.Unknown(f.Name):
			options[f.Name] = "unknown"
		case f.Revises() != nil:
			options[f.Name] = object.Digest(f.Revises())
		}
	}
	// A patch may be in a file. Check has reported one that can't be read.
	if values, _ := in.Values(); in.Unknown("patches") {
		options["patches"] = "unknown"
	} else if len(values.Patches) > 0 {
		options["patches"] = object.Digest(values.KnownPatches())
	}
	return options
}

// Attempted encodes the inputs that count even if their update fails.
func Attempted(in *Inputs) json.RawMessage {
	plain := map[string]any{}
	for _, f := range in.Fields() {
		if f.Attempted {
			plain[f.Name] = props.Plain(in.raw.Get(f.Name))
		}
	}
	encoded, _ := json.Marshal(plain) // Plain data always encodes.
	return encoded
}

// WithAttempted lays the result of Attempted over stored inputs.
func WithAttempted(stored property.Map, attempted json.RawMessage) property.Map {
	var plain map[string]any
	props.Recode(attempted, &plain)
	for name, value := range plain {
		stored = stored.Set(name, props.From(value))
	}
	return stored
}
