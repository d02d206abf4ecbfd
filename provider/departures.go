package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chain"
	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// The engine waits 5 seconds for a plugin that it is about to close.
const (
	closingTime = 4 * time.Second
	readingTime = 3 * time.Second
)

// reportDepartures warns of the data of releases that a preview deletes. The engine makes no call about those,
// so this runs as it closes the plugin, when the whole program has been seen.
func (h *provider) reportDepartures(ctx context.Context, idle bool) {
	ctx, cancel := context.WithTimeout(ctx, closingTime)
	defer cancel()
	members := h.run.Members()
	switch {
	case slices.ContainsFunc(members, func(m chain.Member) bool { return m.Failed }):
		// The program may have stopped short.
	case h.reporter.Load():
		h.reportRemoved(ctx)
	case idle && len(members) == 0 && !h.run.HasReporter() && h.id != "":
		h.reportInstalled(ctx)
	}
}

// reportRemoved is for the Releases that the state has and the program doesn't.
func (h *provider) reportRemoved(ctx context.Context) {
	stored := h.monitor.Load().releases(ctx)
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(urn resource.URN) bool { return h.run.IsDeclared(object.Digest(urn)) })
	reading, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	_ = kube.Each(ctx, removed, func(_ int, urn resource.URN) error {
		r, err := h.resource(ctx, urn, property.Map{}, stored[urn])
		if err != nil {
			return err
		}
		uninstall := r.foreseeRemoval(reading)
		for _, warning := range review.Losses("removing "+urn.Name()+" from the program deletes", uninstall) {
			report.Warn(ctx, "%s", warning)
		}
		departure := r.departure()
		if len(departure.Members) > 0 {
			// The engine shows no stored inputs here, and so not when the resource was last seen.
			departure.Seen = h.run.Began() - 1
		}
		status := r.prior.Status
		removal := review.Release{URN: reportedURN(urn), Name: urn.Name(), Chart: status.Chart, Version: status.Version, Revision: status.Revision}
		if err := departure.Allows(uninstall); err != nil {
			warning := report.Clean(ctx, fmt.Sprintf("the update will stop at %s, unless that has allowDestructiveReplace: %v", urn.Name(), err))
			removal.Findings = append(removal.Findings, review.Finding{Severity: review.Warning, Message: warning})
			report.Warn(ctx, "%s", warning)
		}
		h.fileRemoval(ctx, removal, uninstall, review.Masks{Secret: []diff.Fields{r.prior.Masked}, Texts: report.Secrets(ctx)})
		return nil
	})
}

// foreseeRemoval goes by the cluster if that is the provider's own and answers in time, and otherwise by the state.
func (r *resourceCall) foreseeRemoval(ctx context.Context) change.Change {
	cluster, _ := r.connect(report.Muted(ctx), true)
	if !isOn(ctx, r.prior, r.connection, cluster) {
		cluster = nil
	}
	task := r.task(ctx, cluster)
	task.Policy = change.Policy{CRDs: change.CRDPolicy{Delete: r.prior.CRDDelete}}
	uninstall, err := task.ForeseeUninstall(ctx)
	if err != nil {
		task.Cluster = nil
		uninstall, _ = task.ForeseeUninstall(ctx) // With no cluster, nothing can fail.
	}
	request := uninstall.Request
	request.Rivals = map[object.Key]change.Rival{}
	for _, step := range uninstall.Losses() {
		// Deletions come last, so whoever wants the object has it by then.
		if heir, wanted := task.Peers.Heir(step.Key(), task.Release); wanted {
			request.Rivals[step.Key()] = change.Rival{Release: heir, Precedes: true}
		}
	}
	if len(request.Rivals) == 0 {
		return uninstall
	}
	return change.Plan(request)
}

// reportInstalled is for a run in which the program has no Chart at all, as in a destroy. The engine then shows no
// state, so the releases are found by the labels of their records.
func (h *provider) reportInstalled(ctx context.Context) {
	connection := chain.NewConnection(h.config.Kube)
	cluster, _ := connection.ForPreview(report.Muted(ctx), h.config.PreviewMode)
	const unchecked = "not checked: what data is deleted with any release that this provider has, since %s"
	if cluster == nil {
		report.Warn(ctx, unchecked, "there is no cluster to read")
		return
	}
	histories := map[release.Reader]release.History{}
	for _, driver := range []string{"secret", "configmap"} {
		reader, wanted := release.Reader{Cluster: cluster, Driver: driver}, release.Labels{release.StackLabel: object.Digest(stackOf(h.urn))}
		heads, err := reader.Find(ctx, wanted)
		if target, _ := connection.Target(); err != nil {
			// Credentials for one namespace can list no more than that.
			reader.Release.Namespace = cmp.Or(h.config.Namespace, target.Namespace)
			heads, _ = reader.Find(ctx, wanted)
		}
		for _, head := range heads {
			reader.Release = head.Release
			histories[reader] = append(histories[reader], head)
		}
	}
	maps.DeleteFunc(histories, func(_ release.Reader, history release.History) bool {
		return len(history.Alive()) == 0 || h.writerOf(history) == release.OtherProvider
	})
	if len(histories) == 0 {
		report.Info(ctx, unchecked, "no record of one was found on its own cluster")
	}
	_ = kube.Each(ctx, slices.Collect(maps.Keys(histories)), func(_ int, reader release.Reader) error {
		return h.reportUninstall(ctx, &lifecycle.Task{Cluster: cluster, Release: reader.Release, Driver: reader.Driver}, histories[reader])
	})
}

func (h *provider) writerOf(history release.History) release.Writer {
	return history.Marks().WriterBeside(object.Digest(h.id), h.defaultName())
}

func (h *provider) reportUninstall(ctx context.Context, task *lifecycle.Task, history release.History) error {
	var uninstall change.Change
	err := task.Recall(ctx, history)
	if err == nil {
		uninstall, err = task.ForeseeUninstall(ctx)
	}
	if err != nil {
		report.Warn(ctx, "not checked: what data uninstalling release %s deletes, since the cluster could not be read in time", task.Release)
		return err
	}
	names := &redact.Set{}
	for _, step := range uninstall.Steps() {
		// What a controller makes is often named after the object that asked for it.
		for _, key := range append(slices.Clone(step.Contents), step.Key()) {
			if task.Prior.SecretNames && key.Name != task.Release.Name {
				names.Add(key.Name)
			}
		}
	}
	what := fmt.Sprintf("uninstalling release %s deletes", task.Release)
	if h.writerOf(history) == release.OtherVersion {
		what = "unless it belongs to a stack of this name in another backend, " + what
	}
	for _, warning := range review.Losses(what, uninstall) {
		report.Warn(ctx, "%s", names.Clean(warning))
	}
	// Without the state, nothing says which fields are secret.
	masks := review.Masks{Secret: []diff.Fields{{diff.Everything: {""}}}, Texts: names}
	h.fileRemoval(ctx, review.Release{Name: task.Release.String()}, uninstall, masks)
	return nil
}
