package provider

import (
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

// carriers are the inputs whose own texts and numbers may become a Secret's data.
var carriers = []string{"values", "objects", "patches", "postRenderer"}

// forState returns checked inputs as Pulumi is to print and store them: with a Secret's data secret, marked or not.
// old is what the state holds.
func (h *provider) forState(ctx context.Context, urn resource.URN, in *inputs, old property.Map) property.Map {
	flags, wasData, isNew := cliFlags(), shieldedTexts(old), !rendersAlike(in.raw, old)
	// Only a chart with something to hide is rendered for this.
	isData := sync.OnceValue(func() func(string) bool { return h.dataTest(ctx, in) })
	stored := shieldInputs(in.raw, func(path []any, v property.Value) bool {
		text := scalarText(v)
		if text == "" || v.Secret() || !slices.Contains(carriers, path[0].(string)) {
			return false
		}
		// A plan holds the update to what its preview made secret, which may not have known what the chart renders.
		return isNew && isData()(text) || wasData[text] || flags.SavesPlan || flags.FollowsPlan
	})
	if flags.SavesPlan && property.New(in.raw).HasComputed() {
		// What is unknown now may add to the list.
		stored = stored.Set(shieldedInput, unknownValue)
	}
	h.note(urn).checked = stored
	return stored
}

// shieldedTexts returns the texts and numbers that are shielded in some inputs.
func shieldedTexts(stored property.Map) map[string]bool {
	texts, isShielded := map[string]bool{}, shieldedIn(stored)
	mapValues(nil, property.New(stored), func(path []any, v property.Value) (property.Value, bool) {
		if isShielded(path, v) {
			texts[scalarText(v)] = true
		}
		return v, v.Secret()
	})
	return texts
}

// rendersAlike reports stored inputs that have been searched for data, and have the same chart and values.
func rendersAlike(now, stored property.Map) bool {
	before := unshieldInputs(stored)
	return stored.Get(chartDigest).Secret() && !slices.ContainsFunc(slices.Concat(carriers, valueInputs, []string{chartDigest}), func(name string) bool {
		return !now.Get(name).Equals(before.Get(name))
	})
}

// dataTest renders the chart's Secrets, and notes their data in the inputs. If that fails, any text may be their data.
func (h *provider) dataTest(ctx context.Context, in *inputs) func(text string) bool {
	anything := func(string) bool { return true }
	values, err := in.values()
	chart, _ := h.fetch(ctx, in)
	base, offline := model.Offline(h.config.Offline.KubeVersion, h.config.Offline.APIVersions)
	if err != nil || chart == nil || offline != nil {
		return anything
	}
	if in.secretData, err = in.draft(chart, values).SecretData(log.Muted(ctx), model.New(base, nil)); err != nil {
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

func scalarText(v property.Value) string {
	switch {
	case v.IsString():
		return v.AsString()
	case v.IsNumber():
		return strconv.FormatFloat(v.AsNumber(), 'f', -1, 64)
	}
	return ""
}

// asDeclared undoes the shield of what ignoreChanges has copied from the state, unless the Chart has a secret there too.
func (h *provider) asDeclared(urn resource.URN, given, old property.Map) property.Map {
	var declared *inputs
	h.program.locked(func() { declared = h.program.waiting[urn] })
	if declared == nil {
		return given
	}
	wasShielded := shieldedIn(old)
	return unshield(given, func(path []any, v property.Value) bool {
		return wasShielded(path, v) && !isSecretAt(property.New(declared.raw), path)
	})
}

// isSecretAt reports a path that leads to a secret, or through one.
func isSecretAt(v property.Value, path []any) bool {
	if v.Secret() || len(path) == 0 {
		return v.HasSecrets()
	}
	switch step := path[0].(type) {
	case string:
		return v.IsMap() && isSecretAt(v.AsMap().Get(step), path[1:])
	case float64:
		return v.IsArray() && int(step) < v.AsArray().Len() && isSecretAt(v.AsArray().Get(int(step)), path[1:])
	}
	return false
}
