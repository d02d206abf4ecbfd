package check

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// withoutUnknowns returns the faults that hold whatever the unknown inputs are.
func withoutUnknowns(d *draft.Draft, faults []validate.Fault) (known []validate.Fault) {
	for _, f := range faults {
		if isAboutUnknowns(d.Unknown, f) {
			continue
		}
		// A template that picks a placeholder apart tends to get nothing, whichever one it is.
		if f.Missing && d.HasUnknowns() {
			f = f.Unless(apiserver.UnknownInput)
		}
		known = append(known, f)
	}
	return known
}

func isAboutUnknowns(unknown diff.Fields, f validate.Fault) bool {
	isKnown := func(path string) bool { return path == "" || !unknown.HasLike(f.Object, path) }
	switch {
	case unknown.Whole(f.Object):
		return true
	case len(f.Causes) > 0:
		return !slices.ContainsFunc(f.Causes, isKnown)
	}
	return !isKnown(f.Path)
}

// where returns the items that pass a test which may take a request each. After an interruption it has too few, and Run fails.
func where[T any](ctx context.Context, items []T, test func(T) bool) (passed []T) {
	passes := make([]bool, len(items))
	_ = kube.Each(ctx, items, func(i int, item T) error {
		passes[i] = test(item)
		return nil
	})
	for i, item := range items {
		if passes[i] {
			passed = append(passed, item)
		}
	}
	return passed
}

// withoutIdleCRDs leaves out the warnings about CRDs that are known to have no instances.
func withoutIdleCRDs(ctx context.Context, cluster *kube.Client, faults []validate.Fault) []validate.Fault {
	return where(ctx, faults, func(f validate.Fault) bool { return !f.Narrows || !live.HasNoInstances(ctx, cluster, f.Object) })
}
