// Package storage reads Helm's release records, and the labels that say whose they are. Package store writes them.
package storage

import (
	"maps"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Helm's statuses of a revision.
const (
	Deployed     = string(common.StatusDeployed)
	Failed       = string(common.StatusFailed)
	Superseded   = string(common.StatusSuperseded)
	Uninstalling = string(common.StatusUninstalling)
	Uninstalled  = string(common.StatusUninstalled)
)

// Pending is the status of a revision while an operation runs.
func Pending(operation plan.Operation) string { return "pending-" + string(operation) }

// Record is one revision of a release.
type Record struct {
	helm *content
	// Objects and Hooks are placed in their namespaces.
	Objects []object.Object
	Hooks   []object.Hook
	// After a render, Unmatched names the patches that found no object, and Draws holds the results of random functions.
	Unmatched, Draws []string
	// GeneratedSecrets holds the Secrets that have values which the chart made up. It is nil if the record doesn't say.
	GeneratedSecrets map[object.Key]bool
}

// content is what a record holds. Helm 3 and Helm 4 each read what the other writes.
type content struct {
	helmrelease.Release
	// Chart hides the field of Release, which is in the types of Helm 4's engine.
	Chart *engine.Chart `json:"chart,omitempty"`
}

// NewRecord makes the record of a render.
func NewRecord(release object.Release, revision int, rendered *render.Result) (_ *Record, err error) {
	now := time.Now()
	r := &Record{Objects: rendered.Objects, Unmatched: rendered.Unmatched, Draws: rendered.Draws, helm: &content{Chart: rendered.Chart, Release: helmrelease.Release{
		Name: release.Name, Namespace: release.Namespace, Version: revision,
		Config: rendered.Values, Manifest: rendered.Text, Hooks: engine.Convert[[]*helmrelease.Hook](rendered.Hooks),
		Info: &helmrelease.Info{Notes: rendered.Notes, FirstDeployed: now, LastDeployed: now},
	}}}
	r.Hooks, err = parseHooks(r.helm)
	return r, err
}

// Again returns a copy of the record as a later revision.
func (r *Record) Again(revision int) *Record {
	info := *r.helm.Info
	info.LastDeployed = time.Now()
	info.RollbackRevision = 0
	helm := *r.helm
	helm.Version = revision
	helm.Info = &info
	helm.Labels = maps.Clone(helm.Labels)
	return &Record{helm: &helm, Objects: r.Objects, Hooks: r.Hooks, GeneratedSecrets: r.GeneratedSecrets}
}

// KeepFirstDeployed carries the time of the first install over from an earlier revision.
func (r *Record) KeepFirstDeployed(earlier *Record) {
	r.helm.Info.FirstDeployed = earlier.helm.Info.FirstDeployed
}

// ServerSide reports whether the Helm 4 CLI goes on from this revision with server-side apply.
func (r *Record) ServerSide() bool {
	return r.helm.ApplyMethod == string(helmrelease.ApplyMethodServerSideApply)
}

// SetServerSide makes ServerSide true.
func (r *Record) SetServerSide() { r.helm.ApplyMethod = string(helmrelease.ApplyMethodServerSideApply) }

// Revision is the record's number.
func (r *Record) Revision() int { return r.helm.Version }

// Namespace is the one that the revision was deployed to. The record itself may be kept in another.
func (r *Record) Namespace() string { return r.helm.Namespace }

// Status is Helm's status of the revision.
func (r *Record) Status() string { return string(r.helm.Info.Status) }

// SetStatus changes the status, and the description that `helm history` shows.
func (r *Record) SetStatus(status, description string) {
	r.helm.Info.Status = common.Status(status)
	r.helm.Info.Description = description
}

// Description is what `helm history` shows.
func (r *Record) Description() string { return r.helm.Info.Description }

// Started is when the revision was made.
func (r *Record) Started() time.Time { return r.helm.Info.LastDeployed }

// Notes is the rendered NOTES.txt.
func (r *Record) Notes() string { return r.helm.Info.Notes }

// Mentions reports whether the manifest, a hook or the notes have a text.
func (r *Record) Mentions(text string) bool {
	inHook := func(hook *helmrelease.Hook) bool { return strings.Contains(hook.Manifest, text) }
	return strings.Contains(r.helm.Manifest, text) || strings.Contains(r.Notes(), text) || slices.ContainsFunc(r.helm.Hooks, inHook)
}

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
	run := helmrelease.HookExecution{StartedAt: started, CompletedAt: time.Now(), Phase: helmrelease.HookPhaseFailed}
	if succeeded {
		run.Phase = helmrelease.HookPhaseSucceeded
	}
	r.helm.Hooks[hook.Index].LastRun = run
}

// All returns the objects of the hooks and of the manifest.
func (r *Record) All() []object.Object { return append(object.HookObjects(r.Hooks), r.Objects...) }

// Parse fills in the objects and hooks of a record that was loaded.
func (r *Record) Parse(scopes object.Scopes) (err error) {
	r.Objects, err = object.ParseManifest(r.helm.Manifest)
	if err != nil {
		return err
	}
	r.Hooks, err = parseHooks(r.helm)
	if err != nil {
		return err
	}
	all := r.All()
	object.Place(all, r.helm.Namespace, scopes.With(all))
	r.readGenerated()
	return nil
}
