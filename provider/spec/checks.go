package spec

import (
	checks "github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

var check = enum("Check", "A check that a preview and an update make before anything is written, or a kind of risk.", checkChoices()...)

func checkChoices() (choices []Choice) {
	for _, c := range checks.All {
		choices = append(choices, Choice{string(c.Name), c.Doc})
	}
	for _, risk := range review.RiskKinds {
		choices = append(choices, Choice{string(risk.Kind), "(risk) " + risk.Doc})
	}
	return choices
}
