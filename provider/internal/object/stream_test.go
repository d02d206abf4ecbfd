package object

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestAStreamReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const clean = "a: |\n  é\n  two\n---\nb: 1\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":           clean,
		"byte order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"empty documents": "# note\n---\n---\n" + clean + "...\n---\n",
		"indented":        "  a: |\n    é\n    two\n--- # next\n  b: 1",
		"JSON lines":      `{"a": "\u00e9\ntwo\n"}` + "\nnull\n" + `{"b": 1}`,
	} {
		documents, err := ReadStream([]byte(text))
		assert.NoError(t, err, name)
		assert.Equal(t, []any{map[string]any{"a": "é\ntwo\n"}, map[string]any{"b": int64(1)}}, documents, name)
	}
	for text, cause := range map[string]string{"a: 1\nb: [\n": "line 2", "a: .inf": "quote it", `{"a": 1} {"b"`: "invalid YAML"} {
		_, err := ReadStream([]byte(text))
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestAnyTextComesBackFromAManifestAsItWent(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"\n", "\n---\n", "\n...", " ", "\t", "\r", "#", ": ", "- ", "'", `"`, `\`, "{{ .x }}", "no", "null", "~", "0644", "1e3", "12:30", "2024-01-15",
		"<<", "=", "é", "\u00a0", "\u0085", "\u2028", "\ufeff", "\x1b", "a",
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 3000 {
		content := ParseID("ConfigMap ns/c").Stub().Object
		content["z"] = map[string]any{text(): []any{text(), map[string]any{text(): text()}}}
		encoded, err := Encode(content)
		require.NoError(t, err)
		objects, err := Parse(Split("test", encoded+"\n---\n"+encoded))
		require.NoError(t, err, "%q", encoded)
		require.Len(t, objects, 2, "%q", encoded)
		for _, o := range objects {
			require.Equal(t, content, o.Object, "%q", encoded)
		}
	}
}

func TestAWholeNumberIsWrittenWithoutAnExponent(t *testing.T) {
	t.Parallel()
	encoded, err := Encode(map[string]any{"sizes": []any{21600000.0, 0.5}})
	require.NoError(t, err)
	assert.Equal(t, "sizes:\n- 21600000\n- 0.5", encoded)
}
