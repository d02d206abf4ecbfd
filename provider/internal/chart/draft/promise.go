package draft

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/carried"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Promise is the APIs that a release brings without writing their CRDs itself, as when its Job or its operator does.
type Promise struct {
	CRDs []object.Object
	APIs []string
	// Unknown says that there may be more.
	Unknown bool
}

// Names returns the "group/version" and "group/version/Kind" names of all its APIs.
func (p Promise) Names() []string { return append(model.APINames(p.CRDs), p.APIs...) }

// Digest is empty if nothing is promised.
func (p Promise) Digest() string {
	if len(p.CRDs)+len(p.APIs) == 0 {
		return ""
	}
	summaries, _ := Provides(p.CRDs, nil)
	return object.Digest(summaries, p.APIs)
}

// carriedCRDs returns those that the chart's Jobs are given.
func carriedCRDs(ctx context.Context, record *storage.Record, policy plan.Policy) []object.Object {
	hooks := record.Hooks
	if policy.DisableHooks {
		hooks = nil
	}
	found := carried.In(record.Objects, hooks)
	for _, err := range found.Unread {
		log.Warn(ctx, "not looking for CRDs in %v. If a Job installs some from there, declare them in providesApis or providesCrds", err)
	}
	return found.CRDs
}

// NeedsOutstanding reports whether the chart should wait for the APIs that its dependencies have promised and the cluster
// doesn't serve yet: whether it has an object of such a kind, or would render differently with them.
func NeedsOutstanding(ctx context.Context, in Input, at Options) bool {
	quiet := log.Muted(ctx)
	now, failure := Make(quiet, in, at)
	at.Model = at.Model.AsPromised()
	then, laterFailure := Make(quiet, in, at)
	switch {
	case now == nil || then == nil:
		return false
	case len(then.renderer.lookups.Unanswered()) > 0:
		// It asks for a CRD of which only the name is known.
		return true
	case failure != nil:
		return laterFailure == nil || laterFailure.Error() != failure.Error()
	case laterFailure != nil:
		return false
	}
	have := now.Model().APIs
	coming := then.FolderModel
	return !then.Matches(quiet, now.Record) || slices.ContainsFunc(then.Record.All(), func(o object.Object) bool {
		_, served := have.Find(o.GroupVersionKind())
		_, promised := coming.APIs.Find(o.GroupVersionKind())
		isComing := promised || coming.APIs.ServesUnknownKinds(o.GroupVersionKind().GroupVersion())
		return isComing && !served
	})
}
