package redact

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// among returns a set with a few secrets and data, and some number of others of each.
func among(others int) *Set {
	var s Set
	for i := range others {
		s.Add(fmt.Sprint("other-secret-", i))
		s.AddData(fmt.Sprint("other-data-", i))
	}
	s.Add("hunter2", "hunter2-and-more", "sixsix", "pin")
	s.AddData("postgres", "s3cr3t-token")
	s.AddNames("postgres")
	return &s
}

func TestManySecretsAreMaskedAsFewAre(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                             "",
		"nothing but hunter":           "nothing but hunter",
		"sixsix":                       Mask,
		"it ends in xhunter2":          "it ends in x" + Mask,
		"hunter2-and-more, or hunter2": Mask + ", or " + Mask,
		"aHVudGVyMg==":                 Mask,
		"the pin":                      "the " + Mask,
		"spinning":                     "spinning",
		"postgres":                     "postgres",
		"postgres has xs3cr3t-tokenx":  "postgres has x" + Mask + "x",
	} {
		for _, others := range []int{0, fewForms} {
			assert.Equal(t, want, among(others).Clean(text), "among %d", others)
		}
	}
	assert.Equal(t, "x"+Mask, among(fewForms).CleanValue("xs3cr3t-token"))
}

func TestATextWithoutSecretsIsNotSearchedForEach(t *testing.T) {
	t.Parallel()
	f := &among(fewForms).forms
	searches := 0
	f.mask("other-secret-like text", func(text, _ string) string {
		searches++
		return text
	})
	assert.Len(t, f.short, searches)
}

func BenchmarkAValueAmongSecrets(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := among(count)
			for b.Loop() {
				s.CleanValue("example.invalid/app")
			}
		})
	}
}
