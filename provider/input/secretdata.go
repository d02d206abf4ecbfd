package input

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// carriers are the inputs whose own texts and numbers may become a Secret's data.
var carriers = []string{"values", "objects", "patches", "postRenderer"}

// ForState returns checked inputs as Pulumi is to print and store them: with a Secret's data secret, marked or not.
// old is what the state holds.
func ForState(ctx context.Context, in *Inputs, old property.Map, flags cli.Flags, offline dependency.Offline) property.Map {
	wasData := shieldedTexts(old)
	isNew := !rendersAlike(in.raw, old)
	// A plan holds the update to what its preview made secret, which may not have known what the chart renders.
	isPlanned := flags.SavesPlan || flags.FollowsPlan
	// Only a chart with something to hide is rendered for this.
	isData := sync.OnceValue(func() func(string) bool { return dataTest(ctx, in, offline) })
	in.stored = Shield(in.raw, func(path []any, v property.Value) bool {
		text := props.ScalarText(v)
		if text == "" || v.Secret() || !slices.Contains(carriers, path[0].(string)) {
			return false
		}
		return isNew && isData()(text) || wasData[text] || isPlanned
	})
	if flags.SavesPlan && property.New(in.raw).HasComputed() {
		// What is unknown now may add to the list.
		in.stored = in.stored.Set(shieldedInput, props.Unknown)
	}
	return in.stored
}

// shieldedTexts returns the texts and numbers that are shielded in some inputs.
func shieldedTexts(stored property.Map) map[string]bool {
	texts, isShielded := map[string]bool{}, shieldedIn(stored)
	props.Convert(nil, property.New(stored), func(path []any, v property.Value) (property.Value, bool) {
		if isShielded(path, v) {
			texts[props.ScalarText(v)] = true
		}
		return v, v.Secret()
	})
	return texts
}

// rendersAlike reports stored inputs that have been searched for data, and have the same chart and values.
func rendersAlike(now, stored property.Map) bool {
	before := unshield(stored)
	return stored.Get(ChartDigest).Secret() && !slices.ContainsFunc(slices.Concat(carriers, ValueInputs, []string{ChartDigest}), func(name string) bool {
		return !now.Get(name).Equals(before.Get(name))
	})
}

// dataTest renders the chart's Secrets, and notes their data in the inputs. If that fails, any text may be their data.
func dataTest(ctx context.Context, in *Inputs, offline dependency.Offline) func(text string) bool {
	anything := func(string) bool { return true }
	render, ok := in.Draft(ctx)
	base, err := model.Offline(offline.KubeVersion, offline.APIVersions)
	if !ok || err != nil {
		return anything
	}
	in.secretData, err = render.SecretData(log.Muted(ctx), model.New(base, nil))
	if err != nil {
		return anything
	}
	return sharesWith(in.secretData)
}

// sharesWith returns a test for whether a text is one of some values, is part of one or holds one, in any common encoding.
func sharesWith(data []string) func(text string) bool {
	// A shorter text is part of any file by chance.
	const shortestPart = 4
	var whole redact.Set
	whole.AddData(data...)
	all := strings.Join(data, "\n")
	return func(text string) bool {
		var part redact.Set
		if len(text) >= shortestPart && all != "" {
			part.Add(text)
		}
		decoded, _ := base64.StdEncoding.DecodeString(text)
		isOne := slices.Contains(data, text) || len(decoded) > 0 && slices.Contains(data, string(decoded))
		return isOne || whole.CleanValue(text) != text || part.Clean(all) != all
	}
}
