package release

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// State is what one run leaves for the next. It holds secrets, and digests that would let someone test a guess at one.
// Stored stacks contain it, so a field's name and meaning never change.
type State struct {
	Instance string   `json:"instance"`
	Driver   string   `json:"driver"`
	Cluster  Identity `json:"cluster"`
	// Imported says that we have not yet written to the release.
	Imported bool `json:"imported,omitempty"`

	Inputs    Inputs         `json:"inputs"`
	Operation plan.Operation `json:"operation"`
	Status    Status         `json:"status"`
	// Unsettled is why an update is due although the inputs are the same.
	Unsettled string `json:"unsettled,omitempty"`
	// Attempted holds some inputs of a failed update, since Pulumi keeps those of the last good one.
	Attempted json.RawMessage `json:"attempted,omitempty"`
	Drift     []string        `json:"drift,omitempty"`

	Notes           string              `json:"notes"`
	SecretNotes     bool                `json:"secretNotes,omitempty"`
	ResourceNames   map[string][]string `json:"resourceNames"`
	SecretNames     bool                `json:"secretNames,omitempty"`
	CRDs            []model.CRD         `json:"crds"`
	APIs            []string            `json:"apis"`
	SecretAPIs      bool                `json:"secretApis,omitempty"`
	LoadBalancers   map[string][]string `json:"loadBalancers"`
	SecretAddresses bool                `json:"secretAddresses,omitempty"`
	LastApplied     time.Time           `json:"lastApplied"`
	// Promised names those of the APIs that the release doesn't write itself. Declared is a digest of the ones that the user gave.
	Promised []string `json:"promised,omitempty"`
	Declared string   `json:"declared,omitempty"`
	// Exports lacks those that have no value.
	Exports map[string]export.Value `json:"exports,omitempty"`

	// Files holds a hash of each of the chart's files.
	Files map[string]string `json:"files,omitempty"`
	// Published is as in source.Chart.
	Published map[string]string `json:"published,omitempty"`
	// PostRendered sums up what the post-renderer did. Earlier versions didn't store it.
	PostRendered render.Edits `json:"postRendered,omitempty"`
	// Objects and Hooks hold a digest for each ID, and Folder the IDs of crds/.
	Objects map[string]string `json:"objects"`
	Hooks   map[string]string `json:"hooks,omitempty"`
	Folder  []string          `json:"folder,omitempty"`
	// Earlier holds the IDs that only the revisions before a failed one have.
	Earlier []string `json:"earlier,omitempty"`
	// Data names the objects that may hold data, but for those that are Kept by their resource policy.
	Data []string `json:"precious,omitempty"`
	Kept []string `json:"kept,omitempty"`
	// These are as in change.Revision, with IDs for keys. Claims has only the StatefulSets that may delete theirs.
	HasClaims        bool                `json:"hasClaims,omitempty"`
	Claims           map[string][]string `json:"claims,omitempty"`
	GeneratedSecrets []string            `json:"generatedSecrets,omitzero"`
	// PreDelete says that the release has pre-delete hooks, which a destroy that failed may have run.
	PreDelete bool `json:"preDelete,omitempty"`
	// CRDDelete is crdPolicy.delete, for previews in which the engine shows no stored inputs.
	CRDDelete string `json:"crdDelete,omitempty"`
	// Dropped holds the fields that the API server didn't keep.
	Dropped map[string][]string `json:"dropped,omitempty"`
	// These keep later messages, and the old side of the next diff, from showing a secret.
	SecretWords []string    `json:"secretWords,omitempty"`
	Secrets     []string    `json:"secrets,omitempty"`
	Masked      diff.Fields `json:"masked,omitempty"`
}

// Conceals reports whether the state was made knowing of all the secrets among values.
func (s State) Conceals(values draft.Values) bool {
	secrets, found := values.Secrets()
	return (s.SecretNotes || !found) && !slices.ContainsFunc(secrets, func(secret string) bool { return !slices.Contains(s.Secrets, secret) })
}

// Inputs are all that decides an update.
type Inputs struct {
	ChartDigest string          `json:"chartDigest"`
	Values      json.RawMessage `json:"values"`
	// Options holds a digest of each option that affects the record or the render, and is set.
	Options map[string]string `json:"options,omitempty"`
}

// Digest is the same for the same inputs.
func (i Inputs) Digest() string { return object.Digest(i) }

// Status is the release as Helm sees it.
type Status struct {
	Name       string `json:"name"`
	Namespace  string `json:"namespace"`
	Revision   int    `json:"revision"`
	Status     string `json:"status"`
	Chart      string `json:"chart"`
	Version    string `json:"version"`
	AppVersion string `json:"appVersion"`
}

// Release names the release.
func (s Status) Release() object.Release { return object.Release{Namespace: s.Namespace, Name: s.Name} }

// StatusOf describes a record of the release.
func (t *Task) StatusOf(record *storage.Record) Status {
	status := Status{Name: t.Release.Name, Namespace: t.Release.Namespace, Revision: record.Revision(), Status: record.Status()}
	status.Chart, status.Version, status.AppVersion = record.Chart()
	return status
}

// Hide keeps the state's secrets out of ctx's messages.
func (s State) Hide(ctx context.Context) {
	log.Secrets(ctx).Add(s.Secrets...)
	log.Secrets(ctx).AddWords(s.SecretWords...)
}

// Describes reports whether a render has the very objects and hooks that the state has digests of.
func (s State) Describes(record *storage.Record) bool {
	return maps.Equal(s.Objects, digests(record.Objects)) && maps.Equal(s.Hooks, digests(runnable(record.Hooks)))
}

// InheritSecrets adds the secrets of a revision that is still in effect.
func (s *State) InheritSecrets(earlier State) {
	s.Secrets = union(s.Secrets, earlier.Secrets)
	s.SecretWords = union(s.SecretWords, earlier.SecretWords)
	masked := diff.Fields{}
	maps.Copy(masked, s.Masked)
	for id, paths := range earlier.Masked {
		masked[id] = union(masked[id], paths)
	}
	s.Masked = masked
}

// keepSpared adds the earlier secret fields that ignoreDrift may leave in the cluster.
func (s *State) keepSpared(earlier State, rules drift.Rules) {
	spared := diff.Fields{}
	for id, paths := range earlier.Masked {
		for _, path := range paths {
			if rules.Exempt(object.ParseID(id), path) || id == diff.Everything && len(rules) > 0 {
				spared[id] = append(spared[id], path)
			}
		}
	}
	if len(spared) > 0 {
		s.InheritSecrets(State{Masked: spared})
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Describe fills in what a record says of a release. ctx must know the release's secrets.
func (s *State) Describe(ctx context.Context, record *storage.Record, folder []object.Object, promise draft.Promise) {
	s.Notes = record.Notes()
	s.SecretNotes = s.SecretNotes || log.Secrets(ctx).Clean(s.Notes) != s.Notes
	s.CRDs, s.APIs = draft.Provides(slices.Concat(promise.CRDs, folder), record.All())
	s.APIs = append(s.APIs, promise.APIs...)
	s.Promised = promise.Names()
	s.Objects = digests(record.Objects)
	s.Hooks = digests(runnable(record.Hooks))
	s.ResourceNames = map[string][]string{}
	s.Folder, s.Earlier, s.Data, s.Kept = nil, nil, nil, nil
	s.HasClaims, s.Claims, s.GeneratedSecrets = false, map[string][]string{}, nil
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
		s.SecretAPIs = s.SecretAPIs || s.definesSecretAPI(o)
	}
	for _, crd := range promise.CRDs {
		s.SecretAPIs = s.SecretAPIs || s.Masked.Has(object.ParseID(crd.Source), "data") || s.Masked.Has(object.ParseID(crd.Source), "binaryData")
	}
}

func (s *State) definesSecretAPI(o object.Object) bool {
	if o.Kind() != object.CRD && o.Kind() != object.APIService {
		return false
	}
	// These are what the summary of a CRD and its digest are made from.
	summarized := []string{"metadata.labels", "metadata.annotations", "spec.group", "spec.names", "spec.version", "spec.versions"}
	return slices.ContainsFunc(summarized, func(path string) bool { return s.Masked.Has(o.Key(), path) })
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

// idsOf is never nil.
func idsOf(keys []object.Key) []string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = key.ID()
	}
	slices.Sort(ids)
	return ids
}

func (s *State) noteData(o object.Object) {
	s.HasClaims = s.HasClaims || plan.HasClaims(o)
	if plan.MayDeleteClaims(o) {
		s.Claims[o.Key().ID()] = idsOf(plan.Claims(o))
	}
	if object.Kept(o) {
		s.Kept = append(s.Kept, o.Key().ID())
	} else if plan.MayHoldData(o) {
		s.Data = append(s.Data, o.Key().String())
	}
}

// IDs lists those of the objects and the hooks.
func (s State) IDs() []string {
	return slices.Concat(slices.Collect(maps.Keys(s.Objects)), slices.Collect(maps.Keys(s.Hooks)))
}

// revision stands in for the release's records where those are gone or can't be read. Its objects are little more than names.
func (s State) revision() plan.Revision {
	revision := plan.Revision{Deployed: true, NamesOnly: true, HasClaims: s.HasClaims, Claims: map[object.Key][]object.Key{}}
	for set, claims := range s.Claims {
		revision.Claims[object.ParseID(set)] = object.Keys(object.Stubs(claims))
	}
	if s.GeneratedSecrets != nil {
		revision.GeneratedSecrets = map[object.Key]bool{}
	}
	for _, id := range s.GeneratedSecrets {
		revision.GeneratedSecrets[object.ParseID(id)] = true
	}
	for _, o := range object.Stubs(union(slices.Collect(maps.Keys(s.Objects)), s.Earlier)) {
		// An earlier version wrote no Kept, and listed neither CRDs nor volumes as Data.
		unlisted := o.Kind() == object.CRD || o.Kind() == object.Volume
		if slices.Contains(s.Data, o.Key().String()) {
			o = plan.DataStub(o.Key())
		} else if slices.Contains(s.Kept, o.Key().ID()) || plan.MayHoldData(o) && !unlisted {
			o = o.Keeping()
		}
		revision.Objects = append(revision.Objects, o)
	}
	for _, o := range object.Stubs(slices.Sorted(maps.Keys(s.Hooks))) {
		revision.Hooks = append(revision.Hooks, object.Hook{Object: o})
	}
	return revision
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

// isSettled reports that the cluster is not known to differ from the state's revision.
func (s *State) isSettled() bool {
	return s.Status.Status == storage.Deployed && s.Unsettled == "" && len(s.Drift) == 0
}
