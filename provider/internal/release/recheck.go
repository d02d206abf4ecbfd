package release

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Recheck previews a new revision with the same inputs, as if that wrote every object and replaced every pod.
// With a kubeVersion, the cluster is taken to run that. It tells the run's other releases nothing.
func Recheck(ctx context.Context, s Spec, kubeVersion string) *review.Recheck {
	ctx = log.Muted(ctx)
	s.Mode = Preview
	s.recheck = true
	s.Races = nil
	s.Dependencies.AsVersion = kubeVersion
	p, err := Prepare(ctx, s)

	r := &review.Recheck{KubeVersion: kubeVersion}
	if err != nil {
		r.Error = log.Clean(ctx, err.Error())
	}
	masks := masksOf(ctx, *p)
	for _, finding := range p.Checked.Findings {
		r.Findings = append(r.Findings, masks.Finding(finding))
	}
	texts := notChecked(*p, err != nil)
	if kubeVersion != "" && p.Record != nil {
		texts = append(texts, compareVersions(ctx, *p, r)...)
	}
	for _, text := range texts {
		r.NotChecked = append(r.NotChecked, log.Clean(ctx, text))
	}
	return r
}

// compareVersions renders the chart for the cluster as it is, and notes what the assumed version changes.
func compareVersions(ctx context.Context, p Prepared, r *review.Recheck) (notChecked []string) {
	s := p.Spec
	s.Dependencies.AsVersion = ""
	today, err := renderRevision(ctx, s, p.Observed)
	if err != nil || today.Record == nil {
		return []string{"whether it would render differently, since it doesn't render for the cluster's own version"}
	}
	if diff.Same(today.Record.All(), p.Record.All(), nil) {
		return nil
	}
	masks := review.Masks{Secret: []diff.Fields{today.Draft.Masked, p.Draft.Masked}, Texts: log.Secrets(ctx)}
	r.Compare(masks, steady(ctx, today.Draft, p.Draft), steady(ctx, p.Draft, today.Draft))
	return nil
}

// steady returns a draft's objects without what differs from another's by chance.
func steady(ctx context.Context, d, other *draft.Draft) (objects []object.Object) {
	for _, o := range d.Record.All() {
		if !d.Generated(ctx).Whole(o.Key()) {
			objects = append(objects, other.Generated(ctx).Omit(d.Generated(ctx).Omit(o)))
		}
	}
	return objects
}
