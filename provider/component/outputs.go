package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// removalOutput is an output of a Chart that the CLI doesn't show. A preview that finds the Chart gone can read its outputs,
// but neither its inputs nor its options.
const removalOutput = "__removal"

// removalTerms is the value of removalOutput, which is null if the stack's config says it all.
func removalTerms(run *program.Run, in *input.Inputs, retained bool) property.Value {
	if in.Unknown("protectData") {
		return props.Unknown
	}
	terms := program.TermsFor(run, in, retained)
	if value := props.From(terms); value.AsMap().Len() > 0 {
		return value.WithSecret(len(terms.AllowDataLoss) > 0)
	}
	return property.Value{}
}

func chartOutputs(ofRelease property.Map, in *input.Inputs, chart program.Declaration) property.Map {
	var awaited, dependsOn []string
	if expected, err := in.Expected(); err == nil {
		awaited = expected.Awaited
	}
	for _, link := range chart.Dependencies {
		dependsOn = append(dependsOn, link.ID)
	}
	return output.OfChart(ofRelease, awaited, dependsOn)
}

// complete gives a Chart's outputs to the stack, and to the program.
func complete(ctx context.Context, m *monitor, chart string, outputs property.Map, terms property.Value) (response *rpc.ConstructResponse, err error) {
	response = &rpc.ConstructResponse{Urn: chart, StateDependencies: map[string]*rpc.ConstructResponse_PropertyDependencies{}}
	for _, f := range spec.ChartOutputs {
		response.StateDependencies[f.Name] = &rpc.ConstructResponse_PropertyDependencies{Urns: []string{chart, string(urn.ReleaseOf(urn.URN(chart)))}}
	}
	if response.State, err = props.Marshal(outputs); err != nil {
		return nil, err
	}
	if !terms.IsNull() {
		outputs = outputs.Set(removalOutput, terms)
	}
	stored, err := props.Marshal(outputs)
	if err != nil {
		return nil, err
	}
	_, err = m.RegisterResourceOutputs(ctx, &rpc.RegisterResourceOutputsRequest{Urn: chart, Outputs: stored})
	m.run.Journal.Tree().Finish(chart)
	return response, err
}
