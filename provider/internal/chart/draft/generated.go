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

// keepGenerated returns a record in which the values that the chart generates into Secrets have their stored form.
// The chart is rendered again with its random functions made to return what is stored, so all that it derives from that agrees.
func keepGenerated(ctx context.Context, r renderer, record *storage.Record, earlier []object.Object) (*storage.Record, error) {
	secrets := slices.DeleteFunc(record.All(), func(o object.Object) bool { return !generated.Lasts(o) })
	var places []generated.Place
	if len(secrets) > 0 && len(record.Draws) > 0 {
		stored, err := storedValues(ctx, r, earlier, secrets)
		if err != nil {
			return nil, err
		}
		if record, places, err = replay(ctx, r, record, stored); err != nil {
			log.Secrets(ctx).Add(slices.AppendSeq(slices.Collect(maps.Values(stored.Recorded)), maps.Values(stored.Live))...)
			return nil, fmt.Errorf("the chart doesn't render with the generated values that its Secrets hold: %s", withoutSecrets(ctx, r, err))
		}
	}
	record.GeneratedSecrets = map[object.Key]bool{}
	for _, key := range object.Keys(secrets) {
		// A chart that looks up its own Secret does so to keep what it generated earlier.
		if r.lookups.AskedFor(key) || slices.ContainsFunc(places, func(place generated.Place) bool { return place.Secret == key }) {
			record.GeneratedSecrets[key] = true
		}
	}
	return record, nil
}

// storedValues reads the revisions in effect, and the cluster's copies of some Secrets.
func storedValues(ctx context.Context, r renderer, earlier, secrets []object.Object) (generated.Stored, error) {
	stored := generated.Stored{Recorded: generated.ValuesOf(earlier)}
	if r.options.Model.Offline() || r.in.UnknownName {
		return stored, nil
	}
	// An update that can't read one of them fails later, with the others that it can't read.
	found, err := live.Whole(ctx, r.options.Model.Cluster, secrets)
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
func replay(ctx context.Context, r renderer, record *storage.Record, stored generated.Stored) (*storage.Record, []generated.Place, error) {
	fresh := generated.ValuesOf(record.All())
	places := generated.Find(record.Draws, fresh)
	draws := maps.Collect(slices.All(record.Draws))
	if recovered := generated.Recover(places, fresh, stored); len(recovered) > 0 {
		maps.Copy(draws, recovered)
		replayed, err := renderDrawing(ctx, r, draws, nil)
		if err != nil {
			return nil, nil, err
		}
		record = replayed
		fresh = generated.ValuesOf(record.All())
	}
	if len(stored.Recorded)+len(stored.Live) == 0 && !slices.ContainsFunc(record.Objects, plan.HasClaims) {
		// There is nothing to keep, and no data that could depend on it.
		return record, places, nil
	}
	derived := derivedValues(ctx, r, record, draws, places)
	derivedPlaces := generated.Find(derived, fresh)
	if recovered := generated.Recover(derivedPlaces, fresh, stored); len(recovered) > 0 {
		replayed, err := renderDrawing(ctx, r, draws, generated.Replacements(derived, recovered, fresh))
		if err != nil {
			return nil, nil, err
		}
		record = replayed
	}
	return record, append(places, derivedPlaces...), nil
}

// derivedValues returns what the Secrets hold that was made from the draws which are nowhere to be found.
func derivedValues(ctx context.Context, r renderer, record *storage.Record, draws map[int]string, places []generated.Place) []string {
	fresh := generated.ValuesOf(record.All())
	settled := maps.Clone(draws)
	maps.DeleteFunc(settled, func(i int, text string) bool {
		inSecret := slices.ContainsFunc(places, func(place generated.Place) bool { return place.Text == i })
		// A private key could only be kept line by line, and would not survive that.
		isKey := strings.Contains(text, "\n")
		// A text that stands elsewhere, as a token in a client's settings does, must go on fitting its hash.
		standsElsewhere := len(text) >= generated.ShortestPart && record.Mentions(text)
		return !inSecret && !isKey && !standsElsewhere
	})
	if len(settled) == len(draws) {
		return nil
	}
	// A probe that fails shows nothing.
	withOthers, err := renderDrawing(ctx, r, settled, nil)
	if err != nil || maps.Equal(fresh, generated.ValuesOf(withOthers.All())) {
		return nil
	}
	// This one comes last, so that a time which has changed for the other has changed for it too.
	withSame, err := renderDrawing(ctx, r, draws, nil)
	if err != nil {
		return nil
	}
	return generated.Derived(fresh, generated.ValuesOf(withOthers.All()), generated.ValuesOf(withSame.All()))
}

func renderDrawing(ctx context.Context, r renderer, draws map[int]string, replacements []string) (*storage.Record, error) {
	return r.probe(ctx, func(_ *render.Chart, options *render.Options) {
		options.Draws = draws
		options.Replacements = replacements
	})
}
