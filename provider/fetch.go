package provider

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// prefetch gets what Check is going to ask for, so that charts are fetched side by side.
func (h *provider) prefetch(ctx context.Context, urn resource.URN, in *inputs) error {
	chart, err := h.fetch(ctx, in)
	if chart == nil || !chart.Cached {
		return err
	}
	if state, isRead := h.storedState(ctx, urn); isRead {
		_, err = h.fetchUnless(ctx, in, h.trustedDigest(state.Deployed()))
	}
	return err
}

// trustedDigest is that of the chart which may come from the cache. After a refresh none may.
func (h *provider) trustedDigest(deployed source.Deployed) string {
	if h.reporting.refreshing.Load() {
		return ""
	}
	return deployed.Digest
}

// checkChart fetches the chart for Check, and says where it may not be the one that was meant.
func (h *provider) checkChart(ctx context.Context, in *inputs, deployed source.Deployed) (*source.Chart, error) {
	chart, err := h.fetchUnless(ctx, in, h.trustedDigest(deployed))
	if chart == nil {
		return nil, err
	}
	for _, warning := range chart.Warnings {
		log.Warn(ctx, "%s", warning)
	}
	switch names := chart.Republished(deployed); {
	case chart.Unconfirmed != nil && in.accessUnknown():
		// The update will be able to ask.
		if len(names) > 0 {
			return nil, nil
		}
	case chart.Unconfirmed != nil && len(names) > 0:
		return nil, fmt.Errorf("the cached copy of %s is not the one that was deployed under that version, and may be out of date. "+
			"Try again once its source answers: %w", log.Some(names, 5), chart.Unconfirmed)
	case chart.Unconfirmed != nil:
		log.Warn(ctx, "the cached copy is used, since its source could not confirm it: %v", chart.Unconfirmed)
	case len(names) > 0:
		log.Warn(ctx, "the source has other content for %s than was deployed under that version, as when it is published again. "+
			"As in Helm, an update takes what the source has now. To hold the content, use a local copy or an oci:// digest.", log.Some(names, 5))
	}
	return chart, nil
}

// deployed goes by the state, which also knows of an update that failed. An older engine shows Check only the inputs.
func (n *note) deployed() source.Deployed {
	if n.previous == nil && n.previousInputs != nil {
		return source.Deployed{Version: textAt(n.previousInputs.raw, chartVersion), Digest: textAt(n.previousInputs.raw, chartDigest)}
	}
	return n.previous.Deployed()
}

func (h *provider) fetch(ctx context.Context, in *inputs) (*source.Chart, error) {
	return h.ref(in).Get(ctx)
}

func (h *provider) fetchUnless(ctx context.Context, in *inputs, digest string) (*source.Chart, error) {
	return h.ref(in).Confirm(ctx, digest)
}

func (h *provider) ref(in *inputs) fetch.Ref {
	ref := fetch.Ref{Via: h.fetcher, Digest: textAt(in.raw, chartDigest), Unknown: in.chartUnknown(), UnknownAccess: in.accessUnknown()}
	if in.Literal {
		ref.Manifests, ref.Err = in.manifests()
	} else {
		ref.Spec, ref.Err = in.source()
	}
	return ref
}
