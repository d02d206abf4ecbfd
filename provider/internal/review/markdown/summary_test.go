package markdown_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/markdown"
)

func summaryWith(text string) string {
	release := review.Release{
		URN: "a", Name: text, Action: review.Upgrade, Version: text, PreviousVersion: "1", Error: text,
		Reasons: []string{text}, Diff: []string{text}, NotChecked: []string{text},
		Risks: []review.Risk{{Kind: review.Grant, Message: text}, {Kind: review.Image, Message: text, Routine: true}}, Warnings: []string{text},
		Dependencies: []review.Dependency{{URN: "b", Name: text, CRDs: []string{text}}},
	}
	return markdown.Of(review.Summary{Stack: text, Releases: []review.Release{release}, Warnings: []string{text}, Missing: []string{text}})
}

func rendered(t *testing.T, written string) string {
	var page bytes.Buffer
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe())).Convert([]byte(written), &page))
	return page.String()
}

func TestUsersTextAddsNoMarkupToASummary(t *testing.T) {
	t.Parallel()
	tags := regexp.MustCompile(`<[^>]*>`)
	statement := regexp.MustCompile(`^  (n\d+\["[^"<>\x60]*(<br>failed)?"\](:::\w+)?|n\d+ -->\|"[^"|<>\x60]*"\| n\d+|classDef .*)$`)
	for _, text := range []string{
		"<script>alert(1)</script>", "</details></code>", "a | b", `a\|b`, "`a` ``` ````", "```\n# title\n```", "![x](https://example.com/x.png)", "@someone #1 *a* _b_ ~~c~~",
		`"] --> x["`, "%%{init: {}}%%", "<!--", "&amp; \\", " www.example.com `",
	} {
		written := summaryWith(text)
		page := rendered(t, written)
		plain := summaryWith("plain" + strings.Repeat("\nplain", strings.Count(text, "\n")))
		assert.Equal(t, tags.FindAllString(rendered(t, plain), -1), tags.FindAllString(page, -1), text)
		assert.Contains(t, html.UnescapeString(page), "<td><code>"+strings.ReplaceAll(text, "\n", `\n`)+"</code></td>")
		_, drawn, _ := strings.Cut(written, "flowchart LR\n")
		drawn, _, _ = strings.Cut(drawn, "\n```")
		for line := range strings.SplitSeq(drawn, "\n") {
			assert.Regexp(t, statement, line)
		}
	}
}

func TestASummaryOfAnySizeFitsAComment(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 12, 39, 1000} {
		var summary review.Summary
		for i := range count {
			text := strings.Repeat("`|é", 1+i*7%400)
			summary.Releases = append(summary.Releases, review.Release{
				URN: fmt.Sprint(i), Name: fmt.Sprint("chart", i, text), Action: review.Upgrade, Diff: slices.Repeat([]string{"+ " + text}, 16000/count),
				Risks:      slices.Repeat([]review.Risk{{Kind: review.Image, Message: text}, {Kind: review.Hook, Message: text, Routine: true}}, 20),
				NotChecked: []string{text}, Dependencies: []review.Dependency{{URN: fmt.Sprint(i / 2)}},
				Warnings: []string{text, text + "a", text + "b"}, Error: strings.Repeat(text, i%2),
			})
		}
		summary.Releases[count-1].Risks = []review.Risk{{Kind: review.DataLoss, Message: "the claim"}}
		written := markdown.Of(summary)
		assert.LessOrEqual(t, len(written), markdown.LongestSummary, count)
		assert.Contains(t, written, "`the claim`", "the gravest risk is never what is left out")
		assert.Regexp(t, `(?i)and \d+ more`, written)
		assert.Equal(t, strings.Count(written, "<details>"), strings.Count(rendered(t, written), "</details>"))
		assert.Contains(t, written, "```diff", count)
	}
}

func TestTheVerdictIsGreenOnlyIfNothingNeedsALook(t *testing.T) {
	t.Parallel()
	type release = review.Release
	image := review.Risk{Kind: review.Image, Routine: true}
	for want, r := range map[string]release{
		"✅ **Nothing needs a second look.** 1 Chart to change, 0 unchanged.\n":  {Action: review.Upgrade, Risks: []review.Risk{image}},
		"✅ **Nothing needs a second look.** 0 Charts to change, 1 unchanged.\n": {Action: review.Unchanged},
		"0 unchanged. 1 thing could not be checked.\n":                          {Action: review.Upgrade, NotChecked: []string{"a"}},
		"⚠️ **1 risk to review.**":                                              {Action: review.Upgrade, Risks: []review.Risk{{Kind: review.Grant}, image}},
		"⚠️ **2 warnings to review.**":                                          {Action: review.Unchanged, Warnings: []string{"a", "b"}},
		"⚠️ **Some Charts could not be previewed.**":                            {Action: review.Unknown},
		"❌ **The preview failed** at 1 resource":                                {Action: review.Upgrade, Error: "no", Warnings: []string{"a"}},
		"❌ **The removal of 1 Chart will be refused":                            {Action: review.Uninstall, Error: "no"},
	} {
		written := markdown.Of(review.Summary{Releases: []release{r}})
		assert.Contains(t, written, want)
		assert.Equal(t, r.Error != "", strings.Contains(written, "\n### Errors\n"), want)
	}
	assert.NotContains(t, markdown.Of(review.Summary{Missing: []string{"a"}}), "✅")
	assert.NotContains(t, markdown.Of(review.Summary{Unfinished: true}), "✅")
}

func TestWhatNeedsALookComesFirstAndWholeAndTheRestIsFolded(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("cause ", 300) + "and remedy"
	routine := []review.Risk{
		{Kind: review.Image, Message: "an image", Routine: true}, {Kind: review.Restart, Objects: make([]review.Ref, 2), Routine: true},
	}
	written := markdown.Of(review.Summary{Releases: []review.Release{
		{Name: "a", Action: review.Upgrade, Risks: routine, NotChecked: []string{"the quota"}, Warnings: []string{strings.Repeat("x", 70_000), "shared"}},
		{Name: "b", Action: review.Upgrade, Risks: append(routine, review.Risk{Kind: review.Hook, Message: "risk " + long}), NotChecked: []string{"the quota"}},
		{Name: "c", Action: review.Upgrade, Error: strings.Repeat(long, 9) + " of the error", Warnings: []string{"first\n  " + long, "shared"}},
	}})
	open, folds, _ := strings.Cut(written, "<details>")
	assert.Regexp(t, `(?s)### Errors.*remedy of the error.*### Risks.*### Warnings.*And 1 more warning.*### Charts`, open)
	assert.Contains(t, open, "`risk "+long+"`")
	assert.Contains(t, open, "- `c`: `first`<br>`"+long+"`\n- `c`, `a`: `shared`\n")
	assert.NotContains(t, open, "image")
	assert.Contains(t, folds, "<b>Routine</b>: 2 images, 4 restarts</summary>")
	assert.Contains(t, folds, "- `b`, `a`: `the quota`\n")
	assert.Equal(t, 1, strings.Count(written, "the quota"))
}

func TestOnlyTheDirectDependenciesAroundAChangeAreDrawn(t *testing.T) {
	t.Parallel()
	node := regexp.MustCompile(`(n\d+)\["(\w)`)
	edge := regexp.MustCompile(`(n\d+) --> (n\d+)`)
	// Each word is a Chart, a capital if it changes, and then its dependencies.
	for charts, want := range map[string]string{
		"A B C":          "",
		"a ba C":         "",
		"A BA CAB DABC":  "AB BC CD",
		"A BA CA DABC":   "AB AC BD CD",
		"a ba Cab dCa e": "bC Cd",
		"a ba cb Dac":    "cD",
		"Ax BAx":         "xA AB",
	} {
		var summary review.Summary
		for word := range strings.FieldsSeq(charts) {
			r := review.Release{URN: word[:1], Name: word[:1], Action: review.Unchanged}
			if r.Name == strings.ToUpper(r.Name) {
				r.Action = review.Upgrade
			}
			for _, name := range strings.Split(word[1:], "") {
				r.Dependencies = append(r.Dependencies, review.Dependency{URN: name, Name: name})
			}
			summary.Releases = append(summary.Releases, r)
		}
		written := markdown.Of(summary)
		names := map[string]string{}
		for _, match := range node.FindAllStringSubmatch(written, -1) {
			names[match[1]] = match[2]
			assert.Contains(t, want, match[2], charts)
		}
		var drawn []string
		for _, match := range edge.FindAllStringSubmatch(written, -1) {
			drawn = append(drawn, names[match[1]]+names[match[2]])
		}
		assert.ElementsMatch(t, strings.Fields(want), drawn, charts)
		assert.Equal(t, want != "", strings.Contains(written, "mermaid"), charts)
	}
}
