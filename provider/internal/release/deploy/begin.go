package deploy

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// begin writes the record that says what is under way, and whose it is.
func begin(ctx context.Context, records store.Store, p *release.Prepared, state *release.State) error {
	s := p.Spec
	changes := ownerLabels(p, hasSecretNames(ctx, p, state))
	// Whoever updates a release has given up destroying it.
	maps.Copy(changes, storage.NewDestroy(""))
	if p.Action == release.Keep {
		maps.Copy(changes, p.Record.Labels().Unsalted())
		return records.Label(ctx, p.Record, changes)
	}
	changes[storage.InputsLabel] = storage.Salted(s.Inputs.Digest())
	changes[storage.OperationLabel] = string(p.Operation)
	maps.Copy(p.Record.Labels(), s.Labels)
	p.Record.Labels().Apply(changes)
	p.Record.Labels().InheritLeaving(p.History.Latest().Labels)
	p.Record.NoteExisted(p.Change.Existed())
	p.Record.SetStatus(storage.Pending(p.Operation), title(p.Operation)+" under way")
	if p.Action == release.Resume {
		log.Info(ctx, "resuming the %s of revision %d, which was left %s", p.Operation, p.Revision, p.History.Latest().Status)
		return records.Save(ctx, p.Record)
	}
	p.Record.Follow(p.Earlier, s.Render.Chart.Helm)
	return records.Create(ctx, p.Record)
}

// ownerLabels returns the changes that say whose release it is, and what the preview of a destroy must know without a state.
func ownerLabels(p *release.Prepared, secretNames bool) storage.Labels {
	owner := p.Spec.Owner
	changes := storage.Labels{
		storage.OwnerLabel: owner.Resource, storage.StackLabel: owner.Stack, storage.InstanceLabel: owner.Instance,
		storage.ProviderLabel: owner.Provider, storage.DefaultProviderLabel: owner.DefaultProvider,
		storage.CRDDeleteLabel: p.Spec.Policy.CRDs.Delete, storage.NamesLabel: storage.PlainNames, storage.ProtectDataLabel: "",
		storage.RetainedLabel: "",
	}
	if owner.Retained {
		changes[storage.RetainedLabel] = "true"
	}
	if owner.ProtectData != nil {
		changes[storage.ProtectDataLabel] = strconv.FormatBool(*owner.ProtectData)
	}
	if secretNames {
		changes[storage.NamesLabel] = ""
	}
	adoptsNow := p.Adopts || p.Action != release.Keep && p.Change.Inherits()
	if adoptsNow || p.History.Marks()[storage.AdoptedLabel] != "" {
		changes[storage.AdoptedLabel] = "true"
	}
	return changes
}

// hasSecretNames reports whether the name of an object of this revision, or of the one before, was made from a secret.
func hasSecretNames(ctx context.Context, p *release.Prepared, state *release.State) bool {
	isSecret := func(key object.Key) bool { return log.Secrets(ctx).CleanName(key.Path()) != key.Path() }
	return state.SecretNames || p.Spec.Before().SecretNames || slices.ContainsFunc(object.Keys(p.Record.All()), isSecret)
}

func title(operation plan.Operation) string {
	return strings.ToUpper(string(operation[:1])) + string(operation[1:])
}
