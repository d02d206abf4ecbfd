package provider

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
)

// staleExportReasons are for the exports that something other than the chart has changed, or is about to.
// They make no revision.
func (r *resourceCall) staleExportReasons(ctx context.Context) (reasons []reason) {
	values := export.Volatile(export.Current(r.prior.Exports, r.in.Exports))
	// The engine also diffs during a refresh, which has just read them.
	if len(values) == 0 || r.note.inputs == nil {
		return nil
	}
	if names := dependency.UpstreamOf(r.note.links).Threatens(values, r.in.Exports); r.note.preview && len(names) > 0 {
		return []reason{because("a dependency may change exports: " + log.Some(names, 10))}
	}
	cluster := r.glimpse(ctx, r.connection)
	if cluster == nil {
		return nil
	}
	if !r.note.preview && len(r.note.links) > 0 {
		// A dependency may have changed the versions at which a kind is served. If this fails, so does the reading.
		_, _ = cluster.Rediscover(ctx)
	}
	task := r.task(ctx, cluster)
	if r.note.preview {
		task.Mode = release.Preview
	}
	if names := release.StaleExports(ctx, task, values); len(names) > 0 {
		return []reason{because("exports are out of date: " + log.Some(names, 10))}
	}
	return nil
}
