package redact_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
)

func setOf(secrets ...string) *redact.Set {
	set := &redact.Set{}
	set.Add(secrets...)
	return set
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestCleanMasksEachEncoding(t *testing.T) {
	t.Parallel()
	const secret = `p@ss "w/rd" 2`
	for _, form := range []string{
		secret, encode(secret), hex.EncodeToString([]byte(secret)), url.QueryEscape(secret), url.PathEscape(secret), strings.Trim(strconv.Quote(secret), `"`),
	} {
		assert.Equal(t, "a[secret]b [secret]", setOf(secret).Clean("a"+form+"b "+form))
		assert.Equal(t, form, setOf("another").Clean(form))
	}
}

func TestCleanMasksASecretAtAnyOffsetOfLongerBase64(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"hunter2", "hunter22", "hunter222"} {
		for _, prefix := range []string{"me:", "you:", "user:"} {
			text := encode(prefix + secret + "@host")
			before, after, masked := strings.Cut(setOf(secret).Clean(text), redact.Mask)
			require.True(t, masked, text)
			// Only the characters that the secret shares with its neighbours may stay.
			assert.GreaterOrEqual(t, len(text)-len(before+after), len(secret)*4/3-1)
		}
	}
}

func TestCleanMasksIndentedLinesOfASecret(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "key: |\n  [secret]\n  [secret]", setOf("first line\nsecond line\n").Clean("key: |\n  first line\n  second line"))
}

func TestCleanMasksAShortSecretOnlyAsAWord(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "[secret]: apply to webapp, app2 and my-[secret]", setOf("app").Clean("app: apply to webapp, app2 and my-app"))
}

func TestCleanLeavesNoTailOfASecretThatHoldsAnother(t *testing.T) {
	t.Parallel()
	set := setOf("hunter2")
	assert.Equal(t, "[secret]-tail", set.Clean("hunter2-tail"))
	set.Add("hunter2-tail")
	assert.Equal(t, "[secret]", set.Clean("hunter2-tail"))
}

func TestBlankSecretsMaskNothing(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "a b\n", setOf("", " ", "\n").Clean("a b\n"))
}

func TestPossibleSecretsAreMaskedOnlyInValues(t *testing.T) {
	t.Parallel()
	set := setOf("hunter2")
	set.AddPossible("postgres", "true")
	assert.Equal(t, "postgres [secret] true", set.Clean("postgres hunter2 true"))
	assert.Equal(t, "[secret] [secret] true", set.CleanValue("postgres hunter2 true"))
}

func TestDifferencesMasksTheWordsThatDependOnASecret(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "bad key", redact.Differences("bad key", "bad key"))
	assert.Equal(t, "bad key [secret] in app", redact.Differences("bad key OPEN SESAME in app", "bad key XXXX in app"))
}

func TestAWordIsMaskedOnlyWhereItStandsAlone(t *testing.T) {
	t.Parallel()
	set := setOf()
	set.AddWords("hunter2", "secret")
	cleaned := set.Clean(`name "db-hunter2.x", not hunter22`)
	assert.Equal(t, `name "db-[secret].x", not hunter22`, cleaned)
	assert.Equal(t, cleaned, set.Clean(cleaned))
}
