package release

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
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
	// Published and Commits are as in source.Chart.
	Published map[string]string `json:"published,omitempty"`
	Commits   []source.Commit   `json:"commits,omitempty"`
	// PostRendered sums up what the post-renderer did. It is nil if there is none, or if that is unknown.
	PostRendered render.Edits `json:"postRendered,omitempty"`
	// Objects and Hooks hold a digest for each ID, and Folder the IDs of crds/.
	Objects map[string]string `json:"objects"`
	Hooks   map[string]string `json:"hooks,omitempty"`
	Folder  []string          `json:"folder,omitempty"`
	// Skeletons holds one for some of those objects and hooks, and any may be missing. It is nil for a revision whose secrets
	// may not be known.
	Skeletons map[string]skeleton.Skeleton `json:"skeletons,omitempty"`
	// Earlier holds the IDs that only the revisions before a failed one have.
	Earlier []string `json:"earlier,omitempty"`
	// Data names the objects that may hold data, but for those that are Kept by their resource policy.
	Data []string `json:"precious,omitempty"`
	Kept []string `json:"kept,omitempty"`
	// These are as in plan.Revision, with IDs for keys. In an earlier version's state, Claims has only the
	// StatefulSets that may delete theirs.
	HasClaims        bool                `json:"hasClaims,omitempty"`
	Claims           map[string][]string `json:"claims,omitempty"`
	GeneratedSecrets []string            `json:"generatedSecrets,omitzero"`
	// PreDelete says that the release has pre-delete hooks, which a destroy that failed may have run.
	PreDelete bool `json:"preDelete,omitempty"`
	// CRDDelete is crdPolicy.delete, for previews in which the engine shows no stored inputs.
	CRDDelete string `json:"crdDelete,omitempty"`
	// Retained is the option retainOnDelete, as the engine stored it with this state. It is nil if an earlier version wrote that.
	Retained *bool `json:"retained,omitempty"`
	// Dropped holds the fields that the API server didn't keep.
	Dropped map[string][]string `json:"dropped,omitempty"`
	// Rewritten holds the fields that admission changed in our own writes.
	Rewritten map[string][]string `json:"rewritten,omitempty"`
	// These keep later messages, and the old side of the next diff, from showing a secret.
	SecretWords []string    `json:"secretWords,omitempty"`
	Secrets     []string    `json:"secrets,omitempty"`
	Masked      diff.Fields `json:"masked,omitempty"`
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

// StatusOf describes a record of a release.
func StatusOf(release object.Release, record *storage.Record) Status {
	status := Status{Name: release.Name, Namespace: release.Namespace, Revision: record.Revision(), Status: record.Status()}
	if chart := record.Helm.Chart; chart != nil && chart.Metadata != nil {
		status.Chart = chart.Metadata.Name
		status.Version = chart.Metadata.Version
		status.AppVersion = chart.Metadata.AppVersion
	}
	return status
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// IDs lists those of the objects and the hooks.
func (s State) IDs() []string {
	return slices.Concat(slices.Collect(maps.Keys(s.Objects)), slices.Collect(maps.Keys(s.Hooks)))
}

// objectIDs lists those of the objects of all revisions in effect.
func (s State) objectIDs() []string { return union(slices.Collect(maps.Keys(s.Objects)), s.Earlier) }

// Deployed identifies the chart that was applied. It is empty for a nil state.
func (s *State) Deployed() source.Deployed {
	if s == nil {
		return source.Deployed{}
	}
	return source.Deployed{Name: s.Status.Chart, Version: s.Status.Version, Digest: s.Inputs.ChartDigest, Published: s.Published, Commits: s.Commits}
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
	for _, o := range object.Stubs(s.objectIDs()) {
		if slices.Contains(s.Data, o.Key().String()) {
			o = plan.DataStub(o.Key())
		} else if slices.Contains(s.Kept, o.Key().ID()) {
			o = o.Keeping()
		}
		revision.Objects = append(revision.Objects, o)
	}
	for _, o := range object.Stubs(slices.Sorted(maps.Keys(s.Hooks))) {
		revision.Hooks = append(revision.Hooks, object.Hook{Object: o})
	}
	return revision
}

// isSettled reports that the cluster is not known to differ from the state's revision.
func (s *State) isSettled() bool {
	return s.Status.Status == storage.Deployed && s.Unsettled == "" && len(s.Drift) == 0
}

// history stands in for the release's records where those can't be listed.
func (s *State) history() storage.History {
	latest := storage.Head{Revision: s.Status.Revision, Status: s.Status.Status, Labels: storage.Labels{
		storage.InputsLabel: storage.Salted(s.Inputs.Digest()), storage.OperationLabel: string(s.Operation),
	}}
	ours := !s.Imported && (s.Unsettled == "" || latest.Status == storage.Failed)
	if ours {
		latest.Labels[storage.RevisionLabel] = strconv.Itoa(latest.Revision)
	}
	if latest.Status != storage.Deployed && s.Operation != plan.Install {
		return storage.History{{Revision: latest.Revision - 1, Status: storage.Deployed}, latest}
	}
	return storage.History{latest}
}
