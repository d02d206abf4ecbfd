package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	p "github.com/pulumi/pulumi-go-provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func (h *provider) checkConfig(ctx context.Context, request p.CheckRequest) (p.CheckResponse, error) {
	// recheck is for one preview. In the provider's inputs, the engine would show it as a change and store it.
	lasting := request.Inputs.Delete(spec.Recheck)
	if !h.run.Flags.Previews {
		request.Inputs = lasting
	}
	config, failures := input.DecodeConfig(request.Inputs)
	h.run.AskRecheck(request.Urn, config.Recheck)
	h.run.ReportTo(config.ReportDir, stackReportDir())
	if err := program.FileBadConfig(h.run, request.Urn, failures); err != nil {
		h.display(ctx, request.Urn).Warning(err.Error())
	}
	settings := props.MarkSecrets(config.Fields(), input.WithKubeconfigAsText(lasting))
	return p.CheckResponse{Inputs: settings, Failures: withoutSecretsIn(ctx, config.Fields(), failures)}, nil
}

// stackReportDir is the folder in the stack's config, which an explicit provider is not configured with.
func stackReportDir() string {
	var config map[string]string
	_ = json.Unmarshal([]byte(os.Getenv("PULUMI_CONFIG")), &config) // Configure reports one that can't be read.
	return config[spec.Package+":reportDir"]
}

func (h *provider) configure(ctx context.Context, request p.ConfigureRequest) error {
	config, failures := input.DecodeConfig(request.Args)
	if len(failures) > 0 {
		return failures.Err()
	}
	var ofStack *spec.DataSettings
	if stackConfig := os.Getenv("PULUMI_CONFIG"); stackConfig != "" {
		settings, err := input.StackDataSettings(stackConfig)
		if err != nil {
			return err
		}
		ofStack = &settings
	}
	raw := ctx.Value(rawRequest{}).(*rpc.ConfigureRequest)
	h.run.Configure(program.Provider{URN: urn.URN(raw.GetUrn()), ID: raw.GetId(), SecretContext: request.Args.Get("context").Secret()}, config, ofStack)
	return nil
}

// diffConfig reports every known change, since the engine goes on with the old config after "no change".
// Only a move to another cluster is a replacement.
func (h *provider) diffConfig(ctx context.Context, request p.DiffRequest) (p.DiffResponse, error) {
	if request.Inputs.HasComputed() {
		// With an unknown setting the engine skips every Chart, and previews their releases as deleted.
		h.display(ctx, request.Urn).Warning("the provider's config is not known yet, so this preview uses the previous one. " +
			"If the cluster changes, the update will replace its releases.")
		return p.DiffResponse{}, nil
	}
	was := request.OldInputs
	if was.Len() == 0 {
		was = request.State
	}
	changes := map[string]p.PropertyDiff{}
	for _, f := range append([]spec.Field{{Name: "version"}}, new(spec.Config).Fields()...) {
		if before, after := was.Get(f.Name), request.Inputs.Get(f.Name); fmt.Sprint(props.Plain(before)) != fmt.Sprint(props.Plain(after)) {
			changes[f.Name] = p.PropertyDiff{Kind: props.DiffKind(before, after), InputDiff: true}
		}
	}
	before, _ := input.DecodeConfig(was)
	after, _ := input.DecodeConfig(request.Inputs)
	moved, err := program.ProviderMoves(ctx, before, after)
	if moved {
		h.display(ctx, request.Urn).Warning("this provider now leads to another cluster, or to one that can't be shown to be the same. " +
			"Its releases are replaced: the update installs them there, and uninstalls them from the old cluster if that is another.")
	}
	for _, name := range []string{"clusterIdentifier", "kubeconfig", "context"} {
		if change, ok := changes[name]; ok && moved {
			changes[name] = p.PropertyDiff{Kind: change.Kind + "&replace", InputDiff: true}
		}
	}
	return p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes}, err
}
