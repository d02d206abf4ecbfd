package program

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// offer tells the run which APIs a Chart brings.
func offer(run *Run, res *resource, brought *dependency.Link) {
	if brought.Digest == "" || brought.Secret {
		return
	}
	o := dependency.Offer{
		Name: res.urn.Name(), Release: brought.Release, Cluster: brought.Cluster, CRDs: brought.Model.CRDs, APIs: brought.Model.APIs,
		Installed: res.stored.state != nil,
	}
	for _, link := range dependency.Closure(res.chart.Dependencies) {
		o.After = append(o.After, link.Release)
	}
	run.Journal.Offer(o)
}

// nameBringers adds to a failure for want of APIs which Charts of the program have them.
func nameBringers(ctx context.Context, c Call, s release.Spec, failure error) {
	missing, is := errors.AsType[*draft.MissingAPIs](failure)
	if !is || len(missing.APIs) == 0 {
		return
	}
	offers := append(laterOffers(log.Muted(ctx), c, s.Dependencies, groupsOf(missing.APIs)), c.run.Journal.Offers()...)
	for _, offer := range dependency.Unrelated(offers, s.Release, kube.Fingerprint(c.connection.Server()), s.Dependencies.Links) {
		if brought := slices.DeleteFunc(slices.Clone(missing.APIs), func(name string) bool { return !offer.Brings(name) }); len(brought) > 0 {
			missing.Bringers = append(missing.Bringers, fmt.Sprintf("Chart %s of this program brings %s: add it to dependsOn.", offer.Name, log.Some(brought, 8)))
		}
	}
	slices.Sort(missing.Bringers)
	missing.Bringers = slices.Compact(missing.Bringers)
}

// groupsOf takes APIs, and CRDs, which are named by their plural and their group.
func groupsOf(apis []string) []string {
	groups := make([]string, len(apis))
	for i, name := range apis {
		if group, _, versioned := strings.Cut(name, "/"); versioned {
			groups[i] = group
		} else {
			_, groups[i], _ = strings.Cut(name, ".")
		}
	}
	return groups
}

// laterOffers renders the Charts that have not had their turn and may bring some groups, since the run ends with the failure.
func laterOffers(ctx context.Context, c Call, on dependency.Set, groups []string) (offers []dependency.Offer) {
	base, err := on.Base(ctx)
	if err != nil {
		return nil
	}
	for key, value := range c.run.waiting.Range {
		name, in := key.(urn.URN), value.(*input.Inputs)
		if name == c.resource.urn || in.Kubeconfig != c.in.Kubeconfig {
			continue
		}
		render, ok := in.Draft(ctx)
		if !ok || !render.Mentions(groups) && render.Declared.Digest() == "" {
			continue
		}
		// One that fails to render still has its crds/.
		if d, _ := draft.Make(ctx, render, dependency.FirstInstall(model.New(base, nil))); d != nil {
			offer := dependency.Offer{Name: name.Name()}
			offer.CRDs, offer.APIs = d.Provides()
			offers = append(offers, offer)
		}
	}
	return offers
}
