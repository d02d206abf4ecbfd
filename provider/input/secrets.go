package input

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// markCredentials makes secret the inputs that may hold one.
func markCredentials(raw property.Map) property.Map {
	raw = props.MarkSecrets(new(spec.Inputs).Fields(), WithKubeconfigAsText(raw))
	if source.MayHoldSecret(props.Text(raw, "chart")) {
		raw = raw.Set("chart", raw.Get("chart").WithSecret(true))
	}
	if objects, given := raw.GetOk("objects"); given {
		raw = raw.Set("objects", markSecretData(objects))
	}
	key := props.At(raw, "repositoryOpts", "keyFile")
	if source.MayHoldSecret(props.Text(raw, "repositoryOpts", "repo")) || key.IsAsset() && key.AsAsset().Text != "" {
		raw = raw.Set("repositoryOpts", raw.Get("repositoryOpts").WithSecret(true))
	}
	return raw
}

// Secrets returns the texts among the inputs that no message may show. Those of values files are added when they are read.
func Secrets(in *Inputs) (texts []string) {
	var visit func(v property.Value, secret bool)
	visit = func(v property.Value, secret bool) {
		switch secret = secret || v.Secret(); {
		case v.IsString() && secret:
			texts = append(texts, v.AsString())
		case v.IsMap():
			for _, item := range v.AsMap().All {
				visit(item, secret)
			}
		case v.IsArray():
			for _, item := range v.AsArray().All {
				visit(item, secret)
			}
		}
	}
	for _, f := range in.Fields() {
		if !f.Shown {
			visit(in.raw.Get(f.Name), false)
		}
	}
	return texts
}

// Hide keeps the secret inputs out of ctx's messages.
func (in *Inputs) Hide(ctx context.Context) {
	log.Secrets(ctx).AddData(in.secretData...)
	log.Secrets(ctx).Add(Secrets(in)...)
}

// addedByCheck names the inputs that Check works out anew, and one that an earlier version's added. Any other input that
// is not in the table is refused, even if it is stored: it may be an option that has been withdrawn.
var addedByCheck = []string{ChartDigest, ChartVersion, DependencyAPIs, renderedObjects, "postRendererDigest"}

// ToCheck returns the inputs that the engine gives Check as the program meant them, with their credentials secret.
// ignoreChanges may have copied some from old, the stored ones. declared are the Chart's, and nil for a Release on its own.
func ToCheck(given, old property.Map, declared *Inputs) property.Map {
	given = given.Delete(addedByCheck...)
	if declared != nil {
		wasShielded := shieldedIn(old)
		given = props.Unshield(given, func(path []any, v property.Value) bool {
			return wasShielded(path, v) && !props.IsSecretAt(property.New(declared.raw), path)
		})
	}
	return markCredentials(given)
}
