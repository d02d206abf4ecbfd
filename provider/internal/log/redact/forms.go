package redact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Up to this many forms, searching a text for each costs less than looking up each of its places.
const fewForms = 200

// forms holds the spellings of some secrets.
type forms struct {
	all    map[string]bool
	sorted []string
	// byStart holds each form under its first bytes, but for the short ones.
	byStart map[string][]string
	short   []string
}

func (f *forms) add(secret string) {
	if f.all == nil {
		f.all = map[string]bool{}
		f.byStart = map[string][]string{}
	}
	for _, form := range formsOf(secret) {
		switch {
		case f.all[form]:
		case len(form) < shortest:
			f.short = append(f.short, form)
		default:
			f.byStart[form[:shortest]] = append(f.byStart[form[:shortest]], form)
		}
		f.all[form] = true
	}
}

// mask has each form masked in turn. maskOne must leave alone a text that lacks the form.
func (f *forms) mask(text string, maskOne func(text, form string) string) string {
	// A report cleans every key and value, and nearly all hold no secret.
	changes := func(form string) bool { return maskOne(text, form) != text }
	if len(f.all) > fewForms && !slices.ContainsFunc(f.short, changes) && !slices.ContainsFunc(f.longIn(text), changes) {
		return text
	}
	for _, form := range f.longestFirst() {
		text = maskOne(text, form)
	}
	return text
}

// longIn returns the forms that a text has, but for the short ones.
func (f *forms) longIn(text string) []string {
	found := map[string]bool{}
	for ; len(text) >= shortest; text = text[1:] {
		for _, form := range f.byStart[text[:shortest]] {
			if strings.HasPrefix(text, form) {
				found[form] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// longestFirst is the order in which to mask them, so that no tail of a secret that holds another is left.
func (f *forms) longestFirst() []string {
	if len(f.sorted) != len(f.all) {
		f.sorted = slices.SortedFunc(maps.Keys(f.all), func(a, b string) int {
			return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
		})
	}
	return f.sorted
}
