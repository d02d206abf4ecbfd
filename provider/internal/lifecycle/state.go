package lifecycle

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// State is what one run leaves for the next. It holds secrets, and digests that would let someone test a guess at one.
// Stored stacks contain it, so a field's name and meaning never change.
type State struct {
	Instance string   `json:"instance"`
	Driver   string   `json:"driver"`
	Cluster  Identity `json:"cluster"`
	// Imported says that we have not yet written to the release.
	Imported bool `json:"imported,omitempty"`

	Inputs    Inputs            `json:"inputs"`
	Operation release.Operation `json:"operation"`
	Status    Status            `json:"status"`
	// Unsettled is why an update is due although the inputs are the same.
	Unsettled string `json:"unsettled,omitempty"`
	// Attempted holds some inputs of a failed update, since Pulumi keeps those of the last good one.
	Attempted json.RawMessage `json:"attempted,omitempty"`
	Drift     []string        `json:"drift,omitempty"`

	Notes         string              `json:"notes"`
	SecretNotes   bool                `json:"secretNotes,omitempty"`
	ResourceNames map[string][]string `json:"resourceNames"`
	SecretNames   bool                `json:"secretNames,omitempty"`
	CRDs          []model.CRD         `json:"crds"`
	APIs          []string            `json:"apis"`
	LoadBalancers map[string][]string `json:"loadBalancers"`
	LastApplied   time.Time           `json:"lastApplied"`

	// Files holds a hash of each of the chart's files.
	Files map[string]string `json:"files,omitempty"`
	// Objects and Hooks hold a digest for each ID, and Folder the IDs of crds/.
	Objects map[string]string `json:"objects"`
	Hooks   map[string]string `json:"hooks,omitempty"`
	Folder  []string          `json:"folder,omitempty"`
	// Precious names the objects whose deletion loses data.
	Precious []string `json:"precious,omitempty"`
	// Dropped holds the fields that the API server didn't keep.
	Dropped map[string][]string `json:"dropped,omitempty"`
	// Secrets and Masked keep the old side of the next diff from showing a secret.
	Secrets []string    `json:"secrets,omitempty"`
	Masked  diff.Fields `json:"masked,omitempty"`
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

func (t *Task) statusOf(record *release.Record) Status {
	status := Status{Name: t.Release.Name, Namespace: t.Release.Namespace, Revision: record.Revision(), Status: record.Status()}
	status.Chart, status.Version, status.AppVersion = record.Chart()
	return status
}

// describe fills in what a record says of a release. clean masks secrets, which shows where there are any.
func (s *State) describe(record *release.Record, folder []object.Object, clean func(string) string) {
	s.Notes = record.Notes()
	s.SecretNotes = s.SecretNotes || clean(s.Notes) != s.Notes
	s.CRDs, s.APIs = draft.Provides(folder, record.All())
	s.Objects, s.Hooks = digests(record.Objects), digests(runnable(record.Hooks))
	s.ResourceNames, s.Folder, s.Precious = map[string][]string{}, nil, nil
	for _, o := range folder {
		s.Folder = append(s.Folder, o.Key().ID())
	}
	index := object.Index(record.Objects)
	for _, key := range slices.SortedFunc(maps.Keys(index), object.Compare) {
		kind := key.GroupKind.String() + "/" + index[key].GetAPIVersion()
		s.ResourceNames[kind] = append(s.ResourceNames[kind], key.Path())
		s.SecretNames = s.SecretNames || s.Masked.Whole(key)
		if precious(index[key]) {
			s.Precious = append(s.Precious, key.String())
		}
	}
}

func digests(objects []object.Object) map[string]string {
	all := make(map[string]string, len(objects))
	for _, o := range objects {
		all[o.Key().ID()] = object.Digest(o.Object)
	}
	return all
}

// runnable leaves out test hooks, which we never run and which often have random names.
func runnable(hooks []object.Hook) []object.Object {
	return object.HookObjects(slices.DeleteFunc(slices.Clone(hooks), func(hook object.Hook) bool {
		return !slices.ContainsFunc(hook.Events, func(event string) bool { return event != "test" })
	}))
}

func precious(o object.Object) bool {
	return !object.Kept(o) && (o.Kind() == object.VolumeClaim || o.Kind() == object.Namespace || !object.BuiltIn(o.Kind().Group) ||
		object.Field[string](o.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete")
}

// stubs stand in for objects of which only the IDs are known. They are enough to read or delete them.
func stubs(ids []string) []object.Object {
	var objects []object.Object
	for _, id := range ids {
		objects = append(objects, object.ParseID(id).Stub())
	}
	return objects
}
