package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChartsListsWinOverTheProviders(t *testing.T) {
	t.Parallel()
	quota := []Check{Quota}
	for name, row := range map[string]struct {
		chart, provider Lists
		skipped         bool
		by, remedy      string
	}{
		"neither":                        {},
		"the provider's":                 {provider: Lists{Strict: quota}, by: strictProvider, remedy: `add "quota" to its skipChecks`},
		"the provider's, beside another": {chart: Lists{Strict: []Check{Immutable}}, provider: Lists{Strict: quota}, by: strictProvider, remedy: "add"},
		"both":                           {chart: Lists{Strict: quota}, provider: Lists{Strict: quota}, by: strictBoth, remedy: `move "quota" from`},
		"the Chart accepts it":           {chart: Lists{Skip: quota}, provider: Lists{Strict: quota}, skipped: true},
		"the Chart insists":              {chart: Lists{Strict: quota}, provider: Lists{Skip: quota}, by: strictChart, remedy: `take "quota" out of its strictChecks`},
	} {
		skipped, strict := Combine(row.chart, row.provider)
		assert.Equal(t, row.skipped, len(skipped) > 0, name)
		assert.Equal(t, row.by, strict[Quota], name)

		f := strict.Promote(Fault{Check: Quota, Warning: true, Narrows: true})
		_, errs := Word([]Fault{f})
		assert.Equal(t, row.by != "", len(errs) > 0, name)
		assert.Contains(t, f.Detail, row.by, name)
		assert.Contains(t, strict.Remedy([]Fault{f}), row.remedy, name)
		assert.Empty(t, strict.Remedy([]Fault{{Check: Quota}}), "%s: an error of its own can't be accepted", name)
	}
}
