package shape

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// These keep a Doc to what an editor's tooltip can show.
const (
	longestText  = 2000
	longestValue = 80
	mostChoices  = 30
)

// doc describes a key, in the schema's words or else in those of its comment.
func (e evidence) doc(comment string, kind Kind) string {
	parts := []string{log.Clipped(cmp.Or(e.rule.description, comment, e.purpose()), longestText)}
	var choices []string
	for _, value := range e.rule.enum[:min(len(e.rule.enum), mostChoices+1)] {
		if spelt := code(value); spelt != "" && !slices.Contains(choices, spelt) {
			choices = append(choices, spelt)
		}
	}
	if len(choices) > 0 && len(e.rule.enum) <= mostChoices {
		parts = append(parts, "One of "+strings.Join(choices, ", ")+".")
	}
	if kind != Object && !isEmpty(e.byDefault) {
		if spelt := code(e.byDefault); spelt != "" {
			parts = append(parts, "Default: "+spelt+".")
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// purpose describes the keys that Helm itself gives a meaning.
func (e evidence) purpose() string {
	if e.chart != nil {
		return strings.TrimSpace("The values of the sub-chart " + e.chart.Name() + ". " + e.chart.Metadata.Description)
	}
	for _, node := range e.nodes {
		if slices.ContainsFunc(node.Uses, func(use reads.Use) bool { return use.By == reads.Enabling }) {
			return "Turns a sub-chart on or off."
		}
	}
	return ""
}

// code spells a value as Markdown code. It gives nothing for null, or for a value that is too long to help.
func code(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if value == nil || encoder.Encode(value) != nil || text.Len() > longestValue || strings.Contains(text.String(), "`") {
		return ""
	}
	return "`" + strings.TrimSpace(text.String()) + "`"
}
