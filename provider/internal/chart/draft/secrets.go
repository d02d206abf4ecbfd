package draft

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Masking a word shorter than this would hide revisions and counts.
const shortestWord = 4

// renderAltered renders with every secret value, and the data of every Secret that is looked up, changed.
func renderAltered(ctx context.Context, r renderer, checkSchema bool) (*storage.Record, error) {
	r.variant.altered = true
	return r.probe(ctx, func(_ *render.Chart, options *render.Options) {
		options.SkipSchema = !checkSchema
		options.Lookups = r.lookups.Altering(alterText)
	})
}

// sited is an error that can say where it arose without quoting any value.
type sited interface {
	error
	Site() string
}

// withoutSecrets masks the parts of a render's error that change with the secrets, in whatever form they show.
func withoutSecrets(ctx context.Context, r renderer, failure error) string {
	text := failure.Error()
	if !r.hasSecrets() {
		return text
	}
	_, aboutSchema := errors.AsType[*engine.SchemaError](failure)
	switch _, other := renderAltered(ctx, r, aboutSchema); {
	case other != nil:
		return redact.Differences(text, other.Error())
	case aboutSchema:
		// It quotes values as they are, which is masked anyway.
		return text
	}
	var site string
	if located, ok := errors.AsType[sited](failure); ok {
		site = located.Site()
	}
	return cmp.Or(site, "rendering failed") + ": " + redact.Mask + " (the message depends on a secret)"
}

// secrets is what depends on a chart's secrets: fields, the short texts that a message might quote, and words.
type secrets struct {
	fields       diff.Fields
	texts, words []string
}

// findSecrets renders with other secrets. Whatever changes depends on one, however it was encoded.
// If that render fails, every field counts as secret, and so does every word that neither the chart nor a plain value has.
func findSecrets(ctx context.Context, r renderer, record *storage.Record, known []string) secrets {
	found := secrets{fields: diff.Fields{}, texts: slices.Clone(known)}
	other, err := renderAltered(ctx, r, false)
	texts := textsOf(record.All())
	others := map[string]bool{}
	if err != nil {
		found.fields[diff.Everything] = []string{""}
	} else {
		for _, changed := range found.fields.Add(record.All(), other.All()) {
			// The API server's messages may quote such a value, and a name shows in paths.
			found.texts = append(found.texts, changed.Renamed)
			if text, ok := changed.Old.(string); ok && changed.New != nil {
				found.texts = append(found.texts, text)
			}
		}
		for _, text := range textsOf(other.All()) {
			others[text] = true
		}
	}
	// Most texts are in both, and none of their words is secret.
	texts = slices.DeleteFunc(texts, func(text string) bool { return others[text] })
	secret := wordsOf(texts)
	for text := range others {
		secret.drop(text)
	}
	keys := r.in.Values.secretKeys()
	maps.Copy(secret, wordsOfKeys(record, keys))
	dropPublic(r, secret, keys)

	// A whole value also covers the punctuation and the short words in it.
	found.texts = append(found.texts, slices.DeleteFunc(texts, func(text string) bool { return !secret.areIn(text) })...)
	found.texts = slices.DeleteFunc(found.texts, func(text string) bool { return !isQuotable(text) })
	found.texts = slices.Compact(slices.Sorted(slices.Values(found.texts)))
	found.words = slices.DeleteFunc(slices.Sorted(maps.Keys(secret)), func(word string) bool { return len(word) < shortestWord })
	return found
}

// isQuotable reports a text that a message might quote whole, and that is too long to turn up there by chance.
func isQuotable(text string) bool {
	return len(text) >= 6 && len(text) <= 256 && !strings.Contains(text, "\n") && utf8.ValidString(text)
}

// textsOf returns the keys and scalars of objects. A Secret's data is decoded, and left out where it is a whole file.
func textsOf(objects []object.Object) (texts []string) {
	const longestData = 1 << 10
	add := func(text string) { texts = append(texts, text) }
	for _, o := range objects {
		var content any = o.Object
		if o.Kind() == object.Secret {
			content = o.Object["metadata"]
			texts = append(texts, slices.DeleteFunc(object.SecretData(o.Unstructured), func(data string) bool { return len(data) > longestData })...)
		}
		walk(content, add, func(leaf any) {
			if _, isBool := leaf.(bool); !isBool && leaf != nil {
				add(fmt.Sprint(leaf))
			}
		})
	}
	return texts
}

// wordsOfKeys returns the words of a secret map's keys, such as the names of users. Those that name a field of some object,
// as `memory` does, are the API's own.
func wordsOfKeys(record *storage.Record, keys []string) words {
	secret := wordsOf(keys)
	var visit func(value any, freeForm bool)
	visit = func(value any, freeForm bool) {
		switch v := value.(type) {
		case map[string]any:
			for key, item := range v {
				if !freeForm {
					secret.drop(key)
				}
				visit(item, slices.Contains([]string{"data", "stringData", "binaryData", "labels", "annotations"}, key))
			}
		case []any:
			for _, item := range v {
				visit(item, false)
			}
		}
	}
	for _, o := range record.All() {
		if len(secret) > 0 {
			visit(o.Object, false)
		}
	}
	return secret
}

// dropPublic removes the words that anyone who can read the program and the chart knows.
func dropPublic(r renderer, secret words, secretKeys []string) {
	secret.drop(r.in.Release.String(), "Helm", "namespace", r.options.Model.Version.GitVersion)
	hidden := map[string]bool{}
	for _, key := range secretKeys {
		hidden[key] = true
	}
	r.in.Values.walk(func(key string) {
		if !hidden[key] {
			secret.drop(key)
		}
	}, func(leaf any) {
		if _, hidden := leaf.(Secret); !hidden {
			secret.drop(fmt.Sprint(leaf))
		}
	})
	for _, text := range r.in.Chart.Texts() {
		if secret.mayBeIn(text) {
			secret.drop(string(text))
		}
	}
}

// words is a set of the words that package redact splits a text into.
type words map[string]bool

func wordsOf(texts []string) words {
	all := words{}
	for _, text := range texts {
		for _, word := range redact.Words(text) {
			all[word] = true
		}
	}
	return all
}

func (w words) drop(texts ...string) {
	for _, text := range texts {
		for _, word := range redact.Words(text) {
			delete(w, word)
		}
	}
}

// mayBeIn spares splitting megabytes into words, as long as searching for each of the set is quicker.
func (w words) mayBeIn(text []byte) bool {
	const mostSearches = 32
	isIn := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return len(w) > mostSearches || slices.ContainsFunc(slices.Collect(maps.Keys(w)), isIn)
}

func (w words) areIn(text string) bool {
	return slices.ContainsFunc(redact.Words(text), func(word string) bool { return w[word] })
}
