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
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Masking a word shorter than this would hide revisions and counts.
const shortestWord = 4

// HasSecrets reports whether the templates were given a secret value, or looked up a Secret.
func (d *Draft) HasSecrets() bool {
	_, found := d.Input.Values.Secrets()
	return found || d.lookups.ReadSecrets || d.Input.Values.Public != nil
}

// renderAltered renders with every secret value, and the data of every Secret that is looked up, changed.
func (d *Draft) renderAltered(ctx context.Context, checkSchema bool) (*storage.Record, error) {
	return d.render(ctx, variant{standIn: d.variant.standIn, altered: true}, func(_ *render.Chart, options *render.Options) {
		options.SkipSchema = !checkSchema
		options.Lookups = d.lookups.Altering(alterText)
	})
}

// sited is an error that can say where it arose without quoting any value.
type sited interface {
	error
	Site() string
}

// withoutSecrets masks the parts of a render's error that change with the secrets, in whatever form they show.
func (d *Draft) withoutSecrets(ctx context.Context, failure error) string {
	text := failure.Error()
	if !d.HasSecrets() {
		return text
	}
	_, aboutSchema := errors.AsType[*engine.SchemaError](failure)
	switch _, other := d.renderAltered(ctx, aboutSchema); {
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

// findSecrets renders with other secrets. Whatever changes depends on one, however it was encoded.
// If that render fails, every field counts as secret, and so does every word that neither the chart nor a plain value has.
func (d *Draft) findSecrets(ctx context.Context) {
	other, err := d.renderAltered(ctx, false)
	texts, others := textsOf(d.Record.All()), map[string]bool{}
	if err != nil {
		d.Masked[diff.Everything] = []string{""}
	} else {
		for _, changed := range d.Masked.Add(d.Record.All(), other.All()) {
			// The API server's messages may quote such a value, and a name shows in paths.
			d.Derived = append(d.Derived, changed.Renamed)
			if text, ok := changed.Old.(string); ok && changed.New != nil {
				d.Derived = append(d.Derived, text)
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
		secret.dropFrom([]byte(text))
	}
	keys := d.Input.Values.secretKeys()
	maps.Copy(secret, d.wordsOfKeys(keys))
	d.dropPublic(secret, keys)

	// A whole value also covers the punctuation and the short words in it.
	d.Derived = append(d.Derived, slices.DeleteFunc(texts, func(text string) bool { return !secret.areIn(text) })...)
	d.Derived = slices.DeleteFunc(d.Derived, func(text string) bool { return !isQuotable(text) })
	d.Derived = slices.Compact(slices.Sorted(slices.Values(d.Derived)))
	d.SecretWords = slices.DeleteFunc(slices.Sorted(maps.Keys(secret)), func(word string) bool { return len(word) < shortestWord })
	log.Secrets(ctx).Add(d.Derived...)
	log.Secrets(ctx).AddWords(d.SecretWords...)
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
func (d *Draft) wordsOfKeys(keys []string) words {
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
	for _, o := range d.Record.All() {
		if len(secret) > 0 {
			visit(o.Object, false)
		}
	}
	return secret
}

// dropPublic removes the words that anyone who can read the program and the chart knows.
func (d *Draft) dropPublic(secret words, secretKeys []string) {
	secret.drop(d.Input.Release.String(), "Helm", "namespace", d.at.Model.Version.GitVersion)
	hidden := map[string]bool{}
	for _, key := range secretKeys {
		hidden[key] = true
	}
	d.Input.Values.walk(func(key string) {
		if !hidden[key] {
			secret.drop(key)
		}
	}, func(leaf any) {
		if _, hidden := leaf.(Secret); !hidden {
			secret.drop(fmt.Sprint(leaf))
		}
	})
	for _, text := range d.Input.Chart.Texts() {
		secret.dropFrom(text)
	}
}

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

// dropFrom is drop for a text that is unlikely to have any of the words.
func (w words) dropFrom(text []byte) {
	if w.mayBeIn(text) {
		w.drop(string(text))
	}
}

// mayBeIn spares splitting a large file into words, as long as there are few to search for.
func (w words) mayBeIn(text []byte) bool {
	const few = 64
	if len(w) > few {
		return true
	}
	for word := range w {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

func (w words) areIn(text string) bool {
	return slices.ContainsFunc(redact.Words(text), func(word string) bool { return w[word] })
}
