package check

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// withoutUnknowns returns the faults that hold whatever the unknown inputs are.
func withoutUnknowns(d *draft.Draft, faults []validate.Fault) (known []validate.Fault) {
	for _, f := range faults {
		if isAboutUnknowns(d.Unknown, f) {
			continue
		}
		// A template that picks a placeholder apart tends to get nothing, whichever one it is.
		if f.Missing && d.HasUnknowns() {
			f = f.Unless(apiserver.UnknownInput)
		}
		known = append(known, f)
	}
	return known
}

func isAboutUnknowns(unknown diff.Fields, f validate.Fault) bool {
	isKnown := func(path string) bool { return path == "" || !unknown.HasLike(f.Object, path) }
	switch {
	case unknown.Whole(f.Object):
		return true
	case len(f.Causes) > 0:
		return !slices.ContainsFunc(f.Causes, isKnown)
	}
	return !isKnown(f.Path)
}

// withoutIdleCRDs leaves out the warnings about CRDs that are known to have no instances.
func withoutIdleCRDs(ctx context.Context, cluster *kube.Client, faults []validate.Fault) []validate.Fault {
	return slices.DeleteFunc(faults, func(f validate.Fault) bool { return f.Narrows && live.HasNoInstances(ctx, cluster, f.Object) })
}

// quotedValue matches the value at the start of a fault's detail.
var quotedValue = regexp.MustCompile(`^((?:[a-z ]+: )?[a-z ]+ )("[^"]*"|-?\d[\d.e+]*)`)

// amount matches a quantity, which the server's messages give in another form than the chart does.
var amount = regexp.MustCompile(` \d[\d.]*[a-zA-Z]*\b`)

// masked returns a fault without the values of secret fields.
func masked(secret diff.Fields, f validate.Fault) validate.Fault {
	if f.Path != "" && secret.HasLike(f.Object, f.Path) {
		f.Detail = quotedValue.ReplaceAllString(f.Detail, "${1}"+redact.Mask)
		// A parser's complaint may quote a part of the value.
		for _, word := range redact.Words(f.Value) {
			f.Detail = maskWord(f.Detail, word)
		}
	}
	quotesAmounts := f.Check == validate.Quota || f.Check == validate.LimitRange
	if quotesAmounts && slices.ContainsFunc(append(slices.Clip(f.By), f.Object), func(key object.Key) bool { return hasSecretAmounts(secret, key) }) {
		f.Detail = amount.ReplaceAllString(f.Detail, " "+redact.Mask)
	}
	return f
}

func hasSecretAmounts(secret diff.Fields, key object.Key) bool {
	if key.GroupKind == object.Quota || key.GroupKind == object.LimitRange {
		return secret.Has(key, "spec")
	}
	return secret[diff.Everything] != nil || slices.ContainsFunc(secret[key.ID()], func(path string) bool { return strings.Contains(path, "resources") })
}

func maskWord(text, word string) string {
	if !strings.Contains(text, word) {
		return text
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).ReplaceAllLiteralString(text, redact.Mask)
}
