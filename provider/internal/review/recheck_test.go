package review

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASummaryHasItsRechecks(t *testing.T) {
	t.Parallel()
	release := func(name string, r Recheck) Release {
		r.KubeVersion = "1.36"
		return Release{Name: name, Action: Unchanged, Recheck: &r}
	}
	sound := release("sound", Recheck{})
	other := release("other", Recheck{Steps: []Step{{}}, Diff: []string{"+ ConfigMap shop/new"}})

	text := Markdown(Summary{Releases: []Release{sound, other, release("old", Recheck{Error: "too new"})}})
	assert.Contains(t, text, "❌ **The next deploy of 1 Chart would fail.** 0 Charts to change, 3 unchanged. The recheck as Kubernetes 1.36 covers 3 Charts.")
	assert.Regexp(t, `(?s)\n### Errors\n.*the next deploy would fail: too new.*\n\+ ConfigMap shop/new\n`, text)
	assert.NotContains(t, text, "The preview failed")

	text = Markdown(Summary{Releases: []Release{sound, other}})
	assert.Contains(t, text, "**1 different render to review.**")
	assert.NotContains(t, text, "### Errors")
	assert.NotContains(t, Markdown(Summary{Releases: []Release{{Name: "plain", Action: Unchanged}}}), "echeck")
}
