package drift

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Rule exempts objects, or some of their fields.
type Rule struct {
	object.Selector
	Paths []string `json:"paths"`
}

// Rules are a chart's exemptions.
type Rules []Rule

// Exempt reports whether a change at path doesn't count. The empty path stands for the object's deletion.
func (rules Rules) Exempt(key object.Key, path string) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool {
		return rule.Matches(key) && (len(rule.Paths) == 0 || path != "" && slices.ContainsFunc(rule.Paths, func(pattern string) bool {
			expression := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(pattern, ".")), `\*`, ".*")
			return regexp.MustCompile("^" + expression + `($|[.\[])`).MatchString(path)
		}))
	})
}

// For returns Exempt for the fields of one object, or nil if no rule is about it.
func (rules Rules) For(key object.Key) func(path string) bool {
	if !slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Matches(key) }) {
		return nil
	}
	return func(path string) bool { return rules.Exempt(key, path) }
}
