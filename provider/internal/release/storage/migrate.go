package storage

import "strings"

// The labels of the first version's records differ from today's in three ways, and only this file knows of them.

// twinLabel held an unsalted digest of the values. It is removed, and never read.
const twinLabel = labelPrefix + "twin"

// UnknownProvider reports a record that doesn't say which provider instance wrote it.
func (l Labels) UnknownProvider() bool { return l[ProviderLabel] == "" }

// inputs returns InputsLabel in today's form, which has a salt.
func (l Labels) inputs() string {
	if label := l[InputsLabel]; label == "" || strings.Contains(label, ".") {
		return label
	}
	return Salted(l[InputsLabel])
}

// Unsalted returns the changes that take the plain digests out of a record. Each write of one applies them.
func (l Labels) Unsalted() Labels {
	changes := Labels{}
	if salted := l.inputs(); salted != l[InputsLabel] {
		changes[InputsLabel] = salted
	}
	if l[twinLabel] != "" {
		changes[twinLabel] = ""
	}
	return changes
}
