package log_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

type recorder []string

func (l *recorder) InfoStatus(message string) { *l = append(*l, "status: "+message) }
func (l *recorder) Info(message string)       { *l = append(*l, "info: "+message) }
func (l *recorder) Warning(message string)    { *l = append(*l, "warning: "+message) }
func (l *recorder) Show(lines []log.Line)     { *l = append(*l, "shown: "+lines[0].Text) }

func TestEveryMessageIsMaskedAndAWarningIsGivenOnce(t *testing.T) {
	t.Parallel()
	var shown recorder
	ctx := log.To(t.Context(), &shown, &redact.Set{})
	log.Secrets(ctx).Add("hunter2")
	log.Status(ctx, "a %s", "hunter2")
	for range 2 {
		log.Info(ctx, "b %s", "hunter2")
		log.Warn(ctx, "c %s", "hunter2")
	}
	log.Warn(ctx, "d hunter2")
	log.Show(ctx, []log.Line{{Text: "e hunter2\x1b"}})
	assert.Equal(t, recorder{"status: a [secret]", "info: b [secret]", "warning: c [secret]", "info: b [secret]", "warning: d [secret]", `shown: e [secret]\x1b`}, shown)
}

func TestMutedContextDropsMessagesButSharesSecrets(t *testing.T) {
	t.Parallel()
	var shown recorder
	ctx := log.To(t.Context(), &shown, &redact.Set{})
	muted := log.Muted(ctx)
	log.Secrets(muted).Add("hunter2")
	log.Status(muted, "dropped")
	log.Info(muted, "dropped")
	log.Warn(muted, "hunter2")
	log.Warn(ctx, "hunter2")
	assert.Equal(t, recorder{"warning: [secret]"}, shown)
}

func TestListsAreShortenedAndIndented(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "1, 2", log.Some([]int{1, 2}, 2))
	assert.Equal(t, "1, 2 and 1 more", log.Some([]int{1, 2, 3}, 2))
	assert.Equal(t, "\n  a\n  b\n  c", log.Lines([]string{"a\nb", "c"}))
}

func TestALongTextLosesItsMiddleAndNoHalfOfASecretStays(t *testing.T) {
	t.Parallel()
	secrets := &redact.Set{}
	secrets.Add("hunter-two")
	ctx := log.To(t.Context(), nil, secrets)
	assert.Equal(t, "short", log.Shortened(ctx, "short"))
	text := log.Shortened(ctx, strings.Repeat("a", 2048-6)+"hunter-two"+strings.Repeat("é", 1<<20)+"end")
	assert.NotContains(t, text, "hunter")
	assert.Regexp(t, `^a.* \(\d+ bytes left out\) \.\.\. é+end$`, text)
	assert.Less(t, len(text), 4096+50)
}
