package draft

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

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

func (w words) areIn(text string) bool {
	return slices.ContainsFunc(redact.Words(text), func(word string) bool { return w[word] })
}
