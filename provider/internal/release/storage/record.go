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
	// Helm is what is stored.
	Helm *Content
	// Objects and Hooks are placed in their namespaces.
	Objects []object.Object
	Hooks   []object.Hook
	// After a render, Unmatched names the patches that found no object, and Draws holds the results of random functions.
	Unmatched, Draws []string
	// GeneratedSecrets holds the Secrets that have values which the chart made up. It is nil if the record doesn't say.
	GeneratedSecrets map[object.Key]bool
}

// Content is what a record holds. Helm 3 and Helm 4 each read what the other writes.
type Content struct {
	helmrelease.Release
	// Chart hides the field of Release, which is in the types of Helm 4's engine.
	Chart *engine.Chart `json:"chart,omitempty"`
}

// NewRecord makes the record of a render.
func NewRecord(release object.Release, revision int, rendered *render.Result) (_ *Record, err error) {
	now := time.Now()
	r := &Record{Objects: rendered.Objects, Unmatched: rendered.Unmatched, Draws: rendered.Draws, Helm: &Content{Chart: rendered.Chart, Release: helmrelease.Release{
		Name: release.Name, Namespace: release.Namespace, Version: revision,
		Config: rendered.Values, Manifest: rendered.Text, Hooks: engine.Convert[[]*helmrelease.Hook](rendered.Hooks),
		Info: &helmrelease.Info{Notes: rendered.Notes, FirstDeployed: now, LastDeployed: now},
	}}}
	r.Hooks, err = parseHooks(r.Helm)
	return r, err
}

// Again returns a copy of the record as a later revision.
func (r *Record) Again(revision int) *Record {
	info := *r.Helm.Info
	info.LastDeployed = time.Now()
	info.RollbackRevision = 0
	helm := *r.Helm
	helm.Version = revision
	helm.Info = &info
	helm.Labels = maps.Clone(helm.Labels)
	return &Record{Helm: &helm, Objects: r.Objects, Hooks: r.Hooks, GeneratedSecrets: r.GeneratedSecrets}
}

// Follow makes a new record the successor of those in effect. As in the Helm 4 CLI, a release that has server-side apply keeps it.
func (r *Record) Follow(earlier []*Record, helm engine.Version) {
	if len(earlier) > 0 {
		r.Helm.Info.FirstDeployed = earlier[0].Helm.Info.FirstDeployed
	}
	if helm == engine.Helm4 || slices.ContainsFunc(earlier, (*Record).ServerSide) {
		r.Helm.ApplyMethod = string(helmrelease.ApplyMethodServerSideApply)
	}
	for key := range r.GeneratedSecrets {
		r.Labels()[generatedLabel(r, key)] = "true"
	}
	r.Labels()[generatedListed] = "true"
}

// ServerSide reports whether the Helm 4 CLI goes on from this revision with server-side apply.
func (r *Record) ServerSide() bool {
	return r.Helm.ApplyMethod == string(helmrelease.ApplyMethodServerSideApply)
}

// Revision is the record's number.
func (r *Record) Revision() int { return r.Helm.Version }

// Status is Helm's status of the revision.
func (r *Record) Status() string { return string(r.Helm.Info.Status) }

// SetStatus changes the status, and the description that `helm history` shows.
func (r *Record) SetStatus(status, description string) {
	r.Helm.Info.Status = common.Status(status)
	r.Helm.Info.Description = description
}

// Mentions reports whether the manifest, a hook or the notes have a text.
func (r *Record) Mentions(text string) bool {
	inHook := func(hook *helmrelease.Hook) bool { return strings.Contains(hook.Manifest, text) }
	return strings.Contains(r.Helm.Manifest, text) || strings.Contains(r.Helm.Info.Notes, text) || slices.ContainsFunc(r.Helm.Hooks, inHook)
}

// Labels returns the record's labels, for reading and changing.
func (r *Record) Labels() Labels {
	if r.Helm.Labels == nil {
		r.Helm.Labels = map[string]string{}
	}
	return r.Helm.Labels
}

// HookRan notes a hook's outcome, as `helm get hooks` and `helm status` expect.
func (r *Record) HookRan(hook object.Hook, started time.Time, succeeded bool) {
	run := helmrelease.HookExecution{StartedAt: started, CompletedAt: time.Now(), Phase: helmrelease.HookPhaseFailed}
	if succeeded {
		run.Phase = helmrelease.HookPhaseSucceeded
	}
	r.Helm.Hooks[hook.Index].LastRun = run
}

// All returns the objects of the hooks and of the manifest.
func (r *Record) All() []object.Object { return append(object.HookObjects(r.Hooks), r.Objects...) }
