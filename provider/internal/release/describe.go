package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// StateAfter describes the release once its Change has been carried out.
func (p *Prepared) StateAfter(ctx context.Context) *State {
	s := p.Spec
	prior := s.Before()
	state := prior
	if d := p.Draft; d != nil && p.Record != nil {
		secrets, _ := s.Render.Values.Secrets()
		state = State{
			Files: s.Render.Chart.Files(), Published: s.Render.Chart.Published, Commits: s.Render.Chart.Commits, PostRendered: d.Passage.Edits(),
			LoadBalancers: prior.LoadBalancers, Dropped: prior.Dropped, Rewritten: prior.Rewritten,
			Secrets: union(secrets, d.Derived), SecretWords: d.SecretWords, Masked: d.Masked, SecretNotes: d.HasSecrets(),
		}
		state.keepSpared(prior, s.Policy.IgnoreDrift)
		state.Describe(ctx, p.Record, d.Folder.Objects, d.Promise)
		state.Skeletons = skeletons(s.Render, p.Record.Objects, runnable(p.Record.Hooks))
	}
	if p.Record != nil {
		state.Status = StatusOf(s.Release, p.Record)
	}
	state.Status.Status = storage.Deployed
	state.Instance = s.Owner.Instance
	state.Driver = p.Storage.Driver
	state.Cluster = p.Identity
	state.Inputs = s.Inputs
	state.Operation = p.Operation
	state.Declared = s.Render.Declared.Digest()
	state.Exports = export.Current(prior.Exports, s.Exports)
	state.CRDDelete = s.Policy.CRDs.Delete
	state.Imported = false
	state.Unsettled = ""
	state.Drift = nil
	return &state
}

// Describe fills in what a record says of a release. ctx must know the release's secrets.
func (s *State) Describe(ctx context.Context, record *storage.Record, folder []object.Object, promise draft.Promise) {
	s.Notes = record.Helm.Info.Notes
	s.SecretNotes = s.SecretNotes || log.Secrets(ctx).Clean(s.Notes) != s.Notes
	s.CRDs, s.APIs = draft.Provides(slices.Concat(promise.CRDs, folder), record.All())
	s.APIs = append(s.APIs, promise.APIs...)
	s.Promised = promise.Names()
	s.Objects = digests(record.Objects)
	s.Hooks = digests(runnable(record.Hooks))
	s.ResourceNames = map[string][]string{}
	s.Skeletons = nil
	s.Folder = nil
	s.Earlier = nil
	s.Data = nil
	s.Kept = nil
	s.HasClaims = false
	s.Claims = map[string][]string{}
	s.GeneratedSecrets = nil
	if record.GeneratedSecrets != nil {
		s.GeneratedSecrets = idsOf(slices.Collect(maps.Keys(record.GeneratedSecrets)))
	}
	s.PreDelete = len(object.HooksFor(record.Hooks, "pre-delete")) > 0
	for _, o := range folder {
		s.Folder = append(s.Folder, o.Key().ID())
	}
	index := object.Index(record.Objects)
	for _, key := range slices.SortedFunc(maps.Keys(index), object.Compare) {
		kind := key.GroupKind.String() + "/" + index[key].GetAPIVersion()
		s.ResourceNames[kind] = append(s.ResourceNames[kind], key.Path())
		s.SecretNames = s.SecretNames || s.Masked.Has(key, "metadata.name")
		s.noteData(index[key])
	}
	for _, service := range object.Keys(live.LoadBalancers(record.Objects)) {
		// An address may be asked for in a field or an annotation.
		s.SecretAddresses = s.SecretAddresses || s.Masked.Has(service, "")
	}
	for _, o := range record.All() {
		s.SecretAPIs = s.SecretAPIs || definesSecretAPI(o, s.Masked)
	}
	for _, crd := range promise.CRDs {
		s.SecretAPIs = s.SecretAPIs || s.Masked.Has(object.ParseID(crd.Source), "data") || s.Masked.Has(object.ParseID(crd.Source), "binaryData")
	}
}

func definesSecretAPI(o object.Object, masked diff.Fields) bool {
	if o.Kind() != object.CRD && o.Kind() != object.APIService {
		return false
	}
	// These are what the summary of a CRD and its digest are made from.
	summarized := []string{"metadata.labels", "metadata.annotations", "spec.group", "spec.names", "spec.version", "spec.versions"}
	return slices.ContainsFunc(summarized, func(path string) bool { return masked.Has(o.Key(), path) })
}

// Describes reports whether a render has the very objects and hooks that the state has digests of.
func (s State) Describes(record *storage.Record) bool {
	return maps.Equal(s.Objects, digests(record.Objects)) && maps.Equal(s.Hooks, digests(runnable(record.Hooks)))
}

// AddEarlier notes the objects of revisions that a failure has left in effect.
func (s *State) AddEarlier(records []*storage.Record) {
	for _, record := range records {
		for _, o := range record.Objects {
			if _, current := s.Objects[o.Key().ID()]; !current && !slices.Contains(s.Earlier, o.Key().ID()) {
				s.Earlier = append(s.Earlier, o.Key().ID())
				s.noteData(o)
				if record.GeneratedSecrets[o.Key()] && s.GeneratedSecrets != nil {
					s.GeneratedSecrets = append(s.GeneratedSecrets, o.Key().ID())
				}
			}
		}
	}
}

func (s *State) noteData(o object.Object) {
	s.HasClaims = s.HasClaims || plan.HasClaims(o)
	if o.Kind() == object.StatefulSet {
		s.Claims[o.Key().ID()] = idsOf(plan.Claims(o))
	}
	if object.Kept(o) {
		s.Kept = append(s.Kept, o.Key().ID())
	} else if plan.MayHoldData(o) {
		s.Data = append(s.Data, o.Key().String())
	}
}

// idsOf is never nil.
func idsOf(keys []object.Key) []string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = key.ID()
	}
	slices.Sort(ids)
	return ids
}

func digests(objects []object.Object) map[string]string {
	all := make(map[string]string, len(objects))
	for _, o := range objects {
		all[o.Key().ID()] = object.Digest(o.Object)
	}
	return all
}

// runnable leaves out test hooks, which often have random names.
func runnable(hooks []object.Hook) []object.Object {
	return object.HookObjects(slices.DeleteFunc(slices.Clone(hooks), object.Hook.IsTest))
}
