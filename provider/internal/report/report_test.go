package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

type log []string

func (l *log) InfoStatus(message string) { *l = append(*l, "status: "+message) }
func (l *log) Info(message string)       { *l = append(*l, "info: "+message) }
func (l *log) Warning(message string)    { *l = append(*l, "warning: "+message) }
func (l *log) Show(lines []report.Line)  { *l = append(*l, "shown: "+lines[0].Text) }

func TestEveryMessageIsMaskedAndAWarningIsGivenOnce(t *testing.T) {
	t.Parallel()
	var shown log
	ctx := report.To(t.Context(), &shown, &redact.Set{})
	report.Secrets(ctx).Add("hunter2")
	report.Status(ctx, "a %s", "hunter2")
	for range 2 {
		report.Info(ctx, "b %s", "hunter2")
		report.Warn(ctx, "c %s", "hunter2")
	}
	report.Found(ctx, "d hunter2")
	report.Show(ctx, []report.Line{{Text: "e hunter2\x1b"}})
	assert.Equal(t, log{"status: a [secret]", "info: b [secret]", "warning: c [secret]", "info: b [secret]", "warning: d [secret]", `shown: e [secret]\x1b`}, shown)
	assert.Equal(t, []string{"c [secret]"}, report.Warnings(ctx))
}

func TestMutedContextDropsMessagesButSharesSecrets(t *testing.T) {
	t.Parallel()
	var shown log
	ctx := report.To(t.Context(), &shown, &redact.Set{})
	muted := report.Muted(ctx)
	report.Secrets(muted).Add("hunter2")
	report.Status(muted, "dropped")
	report.Info(muted, "dropped")
	report.Warn(muted, "hunter2")
	report.Warn(ctx, "hunter2")
	assert.Equal(t, log{"warning: [secret]"}, shown)
}

func TestListsAreShortenedAndIndented(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "1, 2", report.Some([]int{1, 2}, 2))
	assert.Equal(t, "1, 2 and 1 more", report.Some([]int{1, 2, 3}, 2))
	assert.Equal(t, "\n  a\n  b\n  c", report.Lines([]string{"a\nb", "c"}))
}

func TestALongTextLosesItsMiddleAndNoHalfOfASecretStays(t *testing.T) {
	t.Parallel()
	secrets := &redact.Set{}
	secrets.Add("hunter-two")
	ctx := report.To(t.Context(), nil, secrets)
	assert.Equal(t, "short", report.Shortened(ctx, "short"))
	text := report.Shortened(ctx, strings.Repeat("a", 2048-6)+"hunter-two"+strings.Repeat("é", 1<<20)+"end")
	assert.NotContains(t, text, "hunter")
	assert.Regexp(t, `^a.* \(\d+ bytes left out\) \.\.\. é+end$`, text)
	assert.Less(t, len(text), 4096+50)
}

func TestAHeldMessageIsMaskedByTheSecretsFoundMeanwhile(t *testing.T) {
	t.Parallel()
	var shown log
	ctx := report.To(t.Context(), &shown, &redact.Set{})
	outer, releaseOuter := report.Hold(ctx)
	held, release := report.Hold(outer)
	report.Status(held, "a hunter2")
	report.Info(held, "b hunter2")
	release()
	report.Warn(held, "c hunter2")
	report.Show(held, []report.Line{{Text: "d hunter2"}})
	assert.Empty(t, shown)
	report.Secrets(ctx).Add("hunter2")
	releaseOuter()
	report.Info(held, "e")
	assert.Equal(t, log{"status: a [secret]", "info: b [secret]", "warning: c [secret]", "shown: d [secret]", "info: e"}, shown)
}
