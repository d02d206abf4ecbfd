package typed

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/props"
)

const repositoryOpts = "repositoryOpts"

// ChartInputs turns the inputs of a typed class into those of the Chart that it stands for.
func (p Parameter) ChartInputs(given property.Map) property.Map {
	values := overlay(p.Spelling.Restore(given.Get("values")), given.Get(ExtraValues))
	given = given.Delete("values", ExtraValues)
	if !values.IsNull() {
		given = given.Set("values", values)
	}
	inputs := props.From(p.Defaults).AsMap()
	// Another address, such as a mirror's, is whole. The version still holds, since the types are for it.
	if chart := given.Get("chart"); !chart.IsNull() && !chart.Equals(inputs.Get("chart")) {
		inputs = inputs.Delete(repositoryOpts)
	}
	for name, value := range given.All {
		inputs = inputs.Set(name, overlay(inputs.Get(name), value))
	}
	return inputs
}

// overlay is merge for an input, where null means that it was left out.
func overlay(under, over property.Value) property.Value {
	if over.IsNull() {
		return under
	}
	return merge(under, over)
}

// merge goes by key, as Helm does with values, and keeps a null. Two maps give a secret if either is one.
func merge(under, over property.Value) property.Value {
	secret := under.Secret() || over.Secret()
	switch {
	case over.IsMap() && under.IsComputed():
		return under.WithSecret(secret || over.HasSecrets())
	case over.IsMap() && under.IsMap():
		merged := under.AsMap().AsMap()
		for key, value := range over.AsMap().All {
			merged[key] = merge(merged[key], value)
		}
		return property.New(merged).WithSecret(secret)
	}
	return over
}
