package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// plainWord matches what a shell takes as it is.
var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// ConfigCommand sets a key of the stack that this run is about.
func (f Flags) ConfigCommand(key, value string) string {
	words := slices.Concat([]string{"pulumi", "config", "set"}, f.Stack, []string{spec.Package + ":" + key, value})
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
