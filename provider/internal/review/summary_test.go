package review_test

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
)

func summaryWith(text string) string {
	release := review.Release{
		URN: "a", Name: text, Action: review.Upgrade, Version: text, PreviousVersion: "1", Error: text,
		Reasons: []string{text}, Diff: []string{text}, NotChecked: []string{text},
		Risks: []review.Risk{{Kind: review.Grant, Message: text}}, Warnings: []string{text},
		Dependencies: []review.Dependency{{URN: "b", Name: text, CRDs: []string{text}}},
	}
	return review.Summary{Stack: text, Releases: []review.Release{release}, Warnings: []string{text}, Missing: []string{text}}.Markdown()
}

func rendered(t *testing.T, markdown string) string {
	var page bytes.Buffer
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe())).Convert([]byte(markdown), &page))
	return page.String()
}

func TestUsersTextAddsNoMarkupToASummary(t *testing.T) {
	t.Parallel()
	tags := regexp.MustCompile(`<[^>]*>`)
	statement := regexp.MustCompile(`^  (n\d+\["[^"<>\x60]*(<br>failed)?"\](:::\w+)?|n\d+ -->\|"[^"|<>\x60]*"\| n\d+|classDef .*)$`)
	plain := tags.FindAllString(rendered(t, summaryWith("plain")), -1)
	for _, text := range []string{
		"<script>alert(1)</script>", "</details></code>", "a | b", `a\|b`, "`a` ``` ````", "```\n# title\n```", "![x](https://example.com/x.png)", "@someone #1 *a* _b_ ~~c~~",
		`"] --> x["`, "%%{init: {}}%%", "<!--", "&amp; \\", " www.example.com `",
	} {
		markdown := summaryWith(text)
		page := rendered(t, markdown)
		assert.Equal(t, plain, tags.FindAllString(page, -1), text)
		assert.Contains(t, html.UnescapeString(page), "<td><code>"+strings.ReplaceAll(text, "\n", `\n`)+"</code></td>")
		_, drawn, _ := strings.Cut(markdown, "flowchart LR\n")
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
				Risks: slices.Repeat([]review.Risk{{Kind: review.Image, Message: text}}, 20), Dependencies: []review.Dependency{{URN: fmt.Sprint(i / 2)}},
				Warnings: []string{text}, Error: strings.Repeat(text, i%2),
			})
		}
		summary.Releases[count-1].Risks = []review.Risk{{Kind: review.DataLoss, Message: "the claim"}}
		markdown := summary.Markdown()
		assert.LessOrEqual(t, len(markdown), review.LongestSummary, count)
		assert.Contains(t, markdown, "`the claim`", "the gravest risk is never what is left out")
		assert.Regexp(t, `(?i)and \d+ more`, markdown)
		assert.Equal(t, strings.Count(markdown, "<details>"), strings.Count(rendered(t, markdown), "</details>"))
		assert.Contains(t, markdown, "<details>", count)
	}
}
