package draft

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/generated"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// keepGenerated gives the values that the chart has generated into Secrets their stored form, and notes those Secrets.
// The chart is rendered again with its random functions made to return what is stored, so all that it derives from that agrees.
func (d *Draft) keepGenerated(ctx context.Context, earlier []object.Object) error {
	secrets := slices.DeleteFunc(d.Record.All(), func(o object.Object) bool { return !generated.Lasts(o) })
	var places []generated.Place
	if len(secrets) > 0 && len(d.Record.Draws) > 0 {
		stored, err := d.storedValues(ctx, earlier, secrets)
		if err != nil {
			return err
		}
		if places, err = d.replay(ctx, stored); err != nil {
			log.Secrets(ctx).Add(slices.AppendSeq(slices.Collect(maps.Values(stored.Recorded)), maps.Values(stored.Live))...)
			return fmt.Errorf("the chart doesn't render with the generated values that its Secrets hold: %s", d.withoutSecrets(ctx, err))
		}
	}
	d.Record.GeneratedSecrets = map[object.Key]bool{}
	for _, key := range object.Keys(secrets) {
		// A chart that looks up its own Secret does so to keep what it generated earlier.
		if d.lookups.AskedFor(key) || slices.ContainsFunc(places, func(place generated.Place) bool { return place.Secret == key }) {
			d.Record.GeneratedSecrets[key] = true
		}
	}
	return nil
}

// storedValues reads the revisions in effect, and the cluster's copies of some Secrets.
func (d *Draft) storedValues(ctx context.Context, earlier, secrets []object.Object) (generated.Stored, error) {
	stored := generated.Stored{Recorded: generated.ValuesOf(earlier)}
	if d.at.Model.Offline() || d.Input.UnknownName {
		return stored, nil
	}
	// An update that can't read one of them fails later, with the others that it can't read.
	found, err := live.Whole(ctx, d.at.Model.Cluster, secrets)
	var present []object.Object
	for _, entry := range found {
		if secret := entry.Whole(); secret != nil {
			present = append(present, object.Object{Unstructured: secret})
		}
	}
	stored.Live = generated.ValuesOf(present)
	return stored, err
}

// replay renders the record again as it would be with the stored values, and returns where it has generated ones.
func (d *Draft) replay(ctx context.Context, stored generated.Stored) ([]generated.Place, error) {
	fresh := generated.ValuesOf(d.Record.All())
	places := generated.Find(d.Record.Draws, fresh)
	draws := maps.Collect(slices.All(d.Record.Draws))
	if recovered := generated.Recover(places, fresh, stored); len(recovered) > 0 {
		maps.Copy(draws, recovered)
		record, err := d.renderDrawing(ctx, draws, nil)
		if err != nil {
			return nil, err
		}
		d.Record, fresh = record, generated.ValuesOf(record.All())
	}
	if len(stored.Recorded)+len(stored.Live) == 0 && !slices.ContainsFunc(d.Record.Objects, plan.HasClaims) {
		// There is nothing to keep, and no data that could depend on it.
		return places, nil
	}
	derived := d.derivedValues(ctx, fresh, draws, places)
	derivedPlaces := generated.Find(derived, fresh)
	if recovered := generated.Recover(derivedPlaces, fresh, stored); len(recovered) > 0 {
		record, err := d.renderDrawing(ctx, draws, generated.Replacements(derived, recovered, fresh))
		if err != nil {
			return nil, err
		}
		d.Record = record
	}
	return append(places, derivedPlaces...), nil
}

// derivedValues returns what the Secrets hold that was made from the draws which are nowhere to be found.
func (d *Draft) derivedValues(ctx context.Context, fresh generated.Values, draws map[int]string, places []generated.Place) []string {
	settled := maps.Clone(draws)
	maps.DeleteFunc(settled, func(i int, text string) bool {
		inSecret := slices.ContainsFunc(places, func(place generated.Place) bool { return place.Text == i })
		// A private key could only be kept line by line, and would not survive that.
		isKey := strings.Contains(text, "\n")
		// A text that stands elsewhere, as a token in a client's settings does, must go on fitting its hash.
		return !inSecret && !isKey && (len(text) < generated.ShortestPart || !d.Record.Mentions(text))
	})
	if len(settled) == len(draws) {
		return nil
	}
	// A probe that fails shows nothing.
	withOthers, err := d.renderDrawing(ctx, settled, nil)
	if err != nil || maps.Equal(fresh, generated.ValuesOf(withOthers.All())) {
		return nil
	}
	// This one comes last, so that a time which has changed for the other has changed for it too.
	withSame, err := d.renderDrawing(ctx, draws, nil)
	if err != nil {
		return nil
	}
	return generated.Derived(fresh, generated.ValuesOf(withOthers.All()), generated.ValuesOf(withSame.All()))
}

func (d *Draft) renderDrawing(ctx context.Context, draws map[int]string, replacements []string) (*storage.Record, error) {
	return d.render(ctx, d.variant, func(_ *render.Chart, options *render.Options) {
		options.Draws, options.Replacements = draws, replacements
	})
}
