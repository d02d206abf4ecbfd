package spec

import checks "github.com/helmchain/pulumi-helmchain/provider/internal/check"

var check = enum("Check", "A check that a preview and an update make before anything is written.", checkChoices()...)

func checkChoices() (choices []Choice) {
	for _, c := range checks.All {
		choices = append(choices, Choice{string(c.Name), c.Doc})
	}
	return choices
}
