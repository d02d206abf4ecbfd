package draft

import (
	"bytes"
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
