// Package release reads Helm's release records, and the labels that say whose they are. Package store writes them.
package release

import (
	"maps"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/render"
)

// Helm's statuses of a revision.
const (
	Deployed     = string(helmrelease.StatusDeployed)
	Failed       = string(helmrelease.StatusFailed)
	Superseded   = string(helmrelease.StatusSuperseded)
	Uninstalling = string(helmrelease.StatusUninstalling)
	Uninstalled  = string(helmrelease.StatusUninstalled)
)

// Pending is the status of a revision while an operation runs.
func Pending(operation change.Operation) string { return "pending-" + string(operation) }

// Record is one revision of a release.
type Record struct {
	helm *helmrelease.Release
	// Objects and Hooks are placed in their namespaces.
	Objects []object.Object
	Hooks   []object.Hook
	// Unmatched, after a render, names the patches that found no object.
	Unmatched []string
}

// NewRecord makes the record of a render.
func NewRecord(rendered *render.Result) *Record {
	now := helmtime.Now()
	rendered.Record.Info.FirstDeployed, rendered.Record.Info.LastDeployed = now, now
	return &Record{helm: rendered.Record, Objects: rendered.Objects, Hooks: rendered.Hooks, Unmatched: rendered.Unmatched}
}

// Again returns a copy of the record as a later revision.
func (r *Record) Again(revision int) *Record {
	helm, info := *r.helm, *r.helm.Info
	info.LastDeployed = helmtime.Now()
	helm.Version, helm.Info, helm.Labels = revision, &info, maps.Clone(helm.Labels)
	return &Record{helm: &helm, Objects: r.Objects, Hooks: r.Hooks}
}

// Follows carries the time of the first install over from an earlier revision.
func (r *Record) Follows(earlier *Record) {
	r.helm.Info.FirstDeployed = earlier.helm.Info.FirstDeployed
}

// Helm is the record as Helm's drivers store it.
func (r *Record) Helm() *helmrelease.Release { return r.helm }

// Revision is the record's number.
func (r *Record) Revision() int { return r.helm.Version }

// Status is Helm's status of the revision.
func (r *Record) Status() string { return string(r.helm.Info.Status) }

// SetStatus changes the status, and the description that `helm history` shows.
func (r *Record) SetStatus(status, description string) {
	r.helm.Info.Status, r.helm.Info.Description = helmrelease.Status(status), description
}

// Description is what `helm history` shows.
func (r *Record) Description() string { return r.helm.Info.Description }

// Started is when the revision was made.
func (r *Record) Started() time.Time { return r.helm.Info.LastDeployed.Time }

// Notes is the rendered NOTES.txt.
func (r *Record) Notes() string { return r.helm.Info.Notes }

// Values are those that the user gave.
func (r *Record) Values() map[string]any { return r.helm.Config }

// Chart identifies the revision's chart.
func (r *Record) Chart() (name, version, appVersion string) {
	if r.helm.Chart == nil || r.helm.Chart.Metadata == nil {
		return "", "", ""
	}
	metadata := r.helm.Chart.Metadata
	return metadata.Name, metadata.Version, metadata.AppVersion
}

// Labels returns the record's labels, for reading and changing.
func (r *Record) Labels() Labels {
	if r.helm.Labels == nil {
		r.helm.Labels = map[string]string{}
	}
	return r.helm.Labels
}

// HookRan notes a hook's outcome, as `helm get hooks` and `helm status` expect.
func (r *Record) HookRan(hook object.Hook, started time.Time, succeeded bool) {
	run := helmrelease.HookExecution{StartedAt: helmtime.Time{Time: started}, CompletedAt: helmtime.Now(), Phase: helmrelease.HookPhaseFailed}
	if succeeded {
		run.Phase = helmrelease.HookPhaseSucceeded
	}
	r.helm.Hooks[hook.Index].LastRun = run
}

// BrokenHooks lists the hooks that Hooks leaves out.
func (r *Record) BrokenHooks() []render.BrokenHook { return render.BrokenHooks(r.helm) }

// All returns the objects of the hooks and of the manifest.
func (r *Record) All() []object.Object { return append(object.HookObjects(r.Hooks), r.Objects...) }

// Parse fills in the objects and hooks of a record that was loaded.
func (r *Record) Parse(scopes object.Scopes) (err error) {
	if r.Objects, err = object.ParseManifest(r.helm.Manifest); err != nil {
		return err
	}
	if r.Hooks, err = render.Hooks(r.helm); err != nil {
		return err
	}
	all := r.All()
	object.Place(all, r.helm.Namespace, scopes.With(all))
	return nil
}
