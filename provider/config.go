package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func decodeConfig(properties property.Map) (spec.Config, []p.CheckFailure) {
	var c spec.Config
	d := decoder{fromText: true}
	properties = withKubeconfigAsText(properties)
	// The engine keeps these two among the provider's own.
	d.decode(c.Fields(), properties.Delete("version", "pluginDownloadURL"))
	c.Kube.Burst = max(c.Kube.Burst, 1)
	d.refuseEmptyKubeconfig(properties)
	if c.Offline.KubeVersion != "" {
		if _, err := model.Offline(c.Offline.KubeVersion, nil); err != nil {
			d.fail("kubeVersion", "%v", err)
		}
	}
	d.checkHelmVersion(properties, c.Helm)
	d.checkAPINames("apiVersions", c.Offline.APIVersions)
	for i, permission := range c.Data.AllowLoss {
		if err := permission.Validate(); err != nil {
			d.fail("allowDataLoss", "allowDataLoss[%d] names no object: %v", i, err)
		}
	}
	return c, d.failures
}

// withKubeconfigAsText turns a kubeconfig that is an object, as the providers of managed clusters give it, into JSON.
func withKubeconfigAsText(properties property.Map) property.Map {
	kubeconfig := properties.Get("kubeconfig")
	switch {
	case !kubeconfig.IsMap():
		return properties
	case kubeconfig.HasComputed():
		return properties.Set("kubeconfig", unknownValue.WithSecret(true))
	}
	encoded, _ := json.Marshal(known(kubeconfig)) // Plain data always encodes.
	return properties.Set("kubeconfig", property.New(string(encoded)).WithSecret(true))
}

// refuseEmptyKubeconfig keeps an unset CI variable from sending charts to whichever cluster is current.
func (d *decoder) refuseEmptyKubeconfig(properties property.Map) {
	if isBlank(properties.Get("kubeconfig")) {
		d.fail("kubeconfig", "kubeconfig is empty: leave it unset to use the default one")
	}
}

func isBlank(value property.Value) bool {
	return value.IsString() && strings.TrimSpace(value.AsString()) == ""
}

func (h *provider) checkConfig(ctx context.Context, request p.CheckRequest) (p.CheckResponse, error) {
	c, failures := decodeConfig(request.Inputs)
	if err := h.fileRefusal(request.Urn, c, refusalOf(failures)); err != nil {
		p.GetLogger(ctx).Warning(literal(err.Error(), colors.Reset))
	}
	return p.CheckResponse{Inputs: markSecrets(c.Fields(), withKubeconfigAsText(request.Inputs)), Failures: withoutSecretsIn(ctx, c.Fields(), failures)}, nil
}

// refusalOf names the settings that are wrong. The reasons may quote secret ones.
func refusalOf(failures []p.CheckFailure) error {
	var names []string
	for _, failure := range failures {
		names = append(names, failure.Property)
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("the provider's settings are not valid: %s", strings.Join(names, ", "))
}

func (h *provider) configure(_ context.Context, request p.ConfigureRequest) error {
	var failures []p.CheckFailure
	h.config, failures = decodeConfig(request.Args)
	h.secretContext = request.Args.Get("context").Secret()
	if len(failures) > 0 {
		return asError(failures)
	}
	isDefault := providers.IsDefaultProvider(h.urn)
	if isDefault {
		// That is all there is for a plugin which was started by hand.
		h.stackData = h.config.Data
	} else {
		h.explicitData = h.config.Data
	}
	if stackConfig := os.Getenv("PULUMI_CONFIG"); stackConfig != "" {
		var err error
		if h.stackData, err = stackDataSettings(stackConfig); err != nil {
			return err
		}
	}
	h.config.Data = withStackSettings(h.config.Data, h.stackData, isDefault)
	return nil
}

func asError(failures []p.CheckFailure) error {
	var errs []error
	for _, failure := range failures {
		errs = append(errs, errors.New(failure.Reason))
	}
	return errors.Join(errs...)
}

// diffConfig reports every known change, since the engine goes on with the old config after "no change".
// Only a move to another cluster is a replacement.
func diffConfig(ctx context.Context, request p.DiffRequest) (p.DiffResponse, error) {
	if request.Inputs.HasComputed() {
		// With an unknown setting the engine skips every Chart, and previews their releases as deleted.
		p.GetLogger(ctx).Warning("the provider's config is not known yet, so this preview uses the previous one. " +
			"If the cluster changes, the update will replace its releases.")
		return p.DiffResponse{}, nil
	}
	was := request.OldInputs
	if was.Len() == 0 {
		was = request.State
	}
	changes := map[string]p.PropertyDiff{}
	for _, f := range append([]spec.Field{{Name: "version"}}, new(spec.Config).Fields()...) {
		if before, after := was.Get(f.Name), request.Inputs.Get(f.Name); fmt.Sprint(known(before)) != fmt.Sprint(known(after)) {
			changes[f.Name] = p.PropertyDiff{Kind: diffKind(before, after), InputDiff: true}
		}
	}
	before, _ := decodeConfig(was)
	after, _ := decodeConfig(request.Inputs)
	moved, err := movesCluster(ctx, before, after)
	if moved {
		p.GetLogger(ctx).Warning("this provider now leads to another cluster, or to one that can't be shown to be the same. " +
			"Its releases are replaced: the update installs them there, and uninstalls them from the old cluster if that is another.")
	}
	for _, name := range []string{"clusterIdentifier", "kubeconfig", "context"} {
		if change, ok := changes[name]; ok && moved {
			changes[name] = p.PropertyDiff{Kind: change.Kind + "&replace", InputDiff: true}
		}
	}
	return p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes}, err
}

func diffKind(before, after property.Value) p.DiffKind {
	switch {
	case before.IsNull() && !after.IsNull():
		return p.Add
	case after.IsNull() && !before.IsNull():
		return p.Delete
	}
	return p.Update
}

// movesCluster errs towards yes. Replacing a release on its own cluster only relabels it.
func movesCluster(ctx context.Context, before, after spec.Config) (bool, error) {
	if before.ClusterIdentifier != "" && after.ClusterIdentifier != "" {
		return before.ClusterIdentifier != after.ClusterIdentifier, nil
	}
	if before.Kube.Kubeconfig == after.Kube.Kubeconfig && before.Kube.Context == after.Kube.Context {
		return false, nil
	}
	old, now := kube.NewConnection(before.Kube), kube.NewConnection(after.Kube)
	if err := now.Malformed(); err != nil {
		return false, err
	}
	// With no kubeconfig, as in an offline preview, nothing shows a move.
	if now.Server() == "" || now.Server() == old.Server() {
		return false, nil
	}
	// The engine doesn't say whether this is a preview.
	if after.PreviewMode == kube.NeverConnect {
		return true, nil
	}
	uid := now.UID(ctx)
	return uid == "" || uid != old.UID(ctx), nil
}
