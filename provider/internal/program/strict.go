package program

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// strictOf returns what is strict for a Chart of this provider.
func strictOf(run *Run, in *input.Inputs) validate.Strict {
	_, strict := validate.Combine(in.Checks, run.Config.Checks)
	return strict
}

// ChecksImages reports whether registries are asked about a Chart's images.
func ChecksImages(run *Run, in *input.Inputs) bool {
	return run.Config.CheckImages || strictOf(run, in).Has(validate.Images)
}

// StrictTerms are the lists of checks under which a Chart was last deployed.
type StrictTerms struct {
	Chart    validate.Lists `json:"chart"`
	Provider validate.Lists `json:"provider"`
	// ProviderURN is a digest.
	ProviderURN string `json:"providerUrn"`
}

// strictTerms is nil if no risk could stop the Chart's removal.
func strictTerms(run *Run, in *input.Inputs) *StrictTerms {
	if !review.HasStrictRisks(strictOf(run, in)) {
		return nil
	}
	return &StrictTerms{Chart: in.Checks, Provider: run.Config.Checks, ProviderURN: object.Digest(run.Provider.URN)}
}

// strictOfRemoved is strictOf for a Release that has left the program, whose provider may be another.
func strictOfRemoved(run *Run, name urn.URN) validate.Strict {
	terms := run.Stack().termsOf(name).Strict
	if terms == nil {
		return nil
	}
	provider := terms.Provider
	if terms.ProviderURN == object.Digest(run.Provider.URN) {
		provider = run.Config.Checks
	}
	_, strict := validate.Combine(terms.Chart, provider)
	return strict
}

// refuseRiskyRemoval fails for the strict risks of a release that leaves the program. A destroy is the user's own word
// that it is to go, and an uninstall that has begun must be able to finish.
func refuseRiskyRemoval(run *Run, strict validate.Strict, uninstall plan.Change, masks review.Masks, leftovers []review.Risk) error {
	if run.Flags.Destroys || uninstall.Request.Progress.Removing || !review.HasStrictRisks(strict) {
		return nil
	}
	described := review.Release{Risks: slices.Clone(leftovers)}
	review.Review{Change: uninstall, Masks: masks}.Describe(&described)
	faults := review.StrictRisks(described.Risks, strict, nil)
	if len(faults) == 0 {
		return nil
	}
	_, errs := validate.Word(faults)
	return fmt.Errorf("release %s is not uninstalled, for its risks:%s\nTo accept that, remove it with `pulumi destroy --target '**Chart**::NAME'`, which strictChecks never stops",
		uninstall.Request.Release, log.Lines(errs))
}

// replacementRisks are those of uninstalling a release in order to install another on cluster, which is nil offline.
func replacementRisks(ctx context.Context, c Call, cluster *kube.Client, uninstall plan.Change) (risks []review.Risk, notChecked []string) {
	masks := review.Masks{Texts: log.Secrets(ctx)}
	whole := review.Risk{Kind: review.Recreated, Message: log.Clean(ctx, fmt.Sprintf("the whole release: %s is uninstalled", uninstall.Request.Release))}
	left, notChecked := leftByReplacement(ctx, c, cluster, uninstall, masks)
	return slices.Concat(review.Review{Change: uninstall, Masks: masks}.DataRisks(), []review.Risk{whole}, left), notChecked
}

// refuseRiskyReplacement fails for the strict ones among those, by the inputs of the new release.
func refuseRiskyReplacement(ctx context.Context, c Call, cluster *kube.Client, uninstall plan.Change) error {
	strict := strictOf(c.run, c.in)
	if uninstall.Request.Progress.Removing || !review.HasStrictRisks(strict) {
		return nil
	}
	risks, _ := replacementRisks(ctx, c, cluster, uninstall)
	faults := review.StrictRisks(risks, strict, nil)
	if len(faults) == 0 {
		return nil
	}
	_, errs := validate.Word(faults)
	return fmt.Errorf("the release is not replaced, for its risks:%s%s", log.Lines(errs), strict.Remedy(faults))
}
