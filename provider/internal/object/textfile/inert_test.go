package textfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

func TestInertSpellsOutWhatATerminalWouldObey(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"plain\tcafé 日本\nnext": "plain\tcafé 日本\nnext",
		"a\r\nb\rc":            "a\nb\\rc",
		"\x1b[2J\a\b\x00\x7f":  `\x1b[2J\a\b\x00\x7f`,
		"\u009b2J":             `\u009b2J`,
		"\u202eexe\u2028":      `\u202eexe\u2028`,
		"\xff":                 "\ufffd",
	} {
		assert.Equal(t, want, textfile.Inert(text))
		assert.Equal(t, want, textfile.Inert(want))
	}
	assert.Equal(t, `a\nb`, textfile.OneLine("a\nb"))
}
