package markdown

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func TestASummaryHasItsRechecks(t *testing.T) {
	t.Parallel()
	release := func(name string, r review.Recheck) review.Release {
		r.KubeVersion = "1.36"
		return review.Release{Name: name, Action: review.Unchanged, Recheck: &r}
	}
	sound := release("sound", review.Recheck{})
	other := release("other", review.Recheck{Steps: []review.Step{{}}, Diff: []string{"+ ConfigMap shop/new"}})

	text := Of(review.Summary{Releases: []review.Release{sound, other, release("old", review.Recheck{Error: "too new"})}})
	assert.Contains(t, text, "❌ **The next deploy of 1 Chart would fail.** 0 Charts to change, 3 unchanged. The recheck as Kubernetes 1.36 covers 3 Charts.")
	assert.Regexp(t, `(?s)\n### Errors\n.*the next deploy would fail: too new.*\n\+ ConfigMap shop/new\n`, text)
	assert.NotContains(t, text, "The preview failed")

	text = Of(review.Summary{Releases: []review.Release{sound, other}})
	assert.Contains(t, text, "**1 different render to review.**")
	assert.NotContains(t, text, "### Errors")
	assert.NotContains(t, Of(review.Summary{Releases: []review.Release{{Name: "plain", Action: review.Unchanged}}}), "echeck")
}
