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

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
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

func TestASecretsDataIsMaskedInMessagesUnlessItIsAName(t *testing.T) {
	t.Parallel()
	set := setOf()
	set.AddNames("shop-postgres", "db-primary.shop")
	set.AddData("postgres", "true", "require", "secret", "p@ss w0rd", "mysql://app:s3cr3t-Pw@db-primary.shop:3306/app",
		strings.Repeat("# padding\n", 2000)+"timeout: 5s\ntoken: 'ab/cd+EF=='\nphrase: correcthorsebattery\n")
	for text, want := range map[string]string{
		`denied: "p@ss w0rd" is weak`:                `denied: "[secret]" is weak`,
		"got " + encode("p@ss w0rd"):                 "got [secret]",
		"Deployment shop-postgres is not ready":      "Deployment shop-postgres is not ready",
		"mode require: required value, true":         "mode [secret]: required value, true",
		"can't reach app:s3cr3t-Pw@db-primary.shop.": "can't reach [secret].",
		"login root:s3cr3t-Pw@db-primary.shop":       "login root:[secret]@db-primary.shop",
		"password s3cr3t-... is too short":           "password [secret]... is too short",
		"timeout for token (ab/cd+EF==)":             "timeout for token ([secret])",
		"phrase=correcthorsebattery":                 "phrase=[secret]",
		"other-Pw1 and [secret]":                     "other-Pw1 and [secret]",
	} {
		assert.Equal(t, want, set.Clean(text))
		assert.Equal(t, want, set.Clean(want), "cleaning twice")
		assert.Equal(t, text, set.CleanName(text))
	}
}

func TestAFieldsValueIsMaskedWhereItCopiesASecretsData(t *testing.T) {
	t.Parallel()
	set := setOf("hunter2")
	set.AddNames("postgres")
	set.AddData("postgres", "true", "image: app:1.2.3\nport: 80")
	assert.Equal(t, "[secret] [secret] true app:1.2.3", set.CleanValue("postgres hunter2 true app:1.2.3"))
	set.AddData("db://app:s3cr3t-Pw@db")
	assert.Equal(t, "password=[secret]", set.CleanValue("password=s3cr3t-Pw"))
}

func TestWhatIsPublicIsNotMaskedAsDataButStillAsASecret(t *testing.T) {
	t.Parallel()
	set := setOf("marked-1")
	set.AddData("whole-1", "whole-2", "a: piece-1\nb: piece-2")
	set.AddPublic(func(text string) bool { return strings.HasSuffix(text, "-1") })
	assert.Equal(t, "[secret] whole-1 [secret] piece-1 [secret]", set.Clean("marked-1 whole-1 whole-2 piece-1 piece-2"))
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
