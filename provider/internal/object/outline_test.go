package object

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// agrees fails unless the outline gives up, or reads what Kubernetes' clients read. It reports which.
func agrees(t require.TestingT, text string) (read bool) {
	got, read := readOutline(text)
	if !read {
		return false
	}
	var want map[string]any
	data, err := yaml.YAMLToJSON([]byte(text + "\n"))
	require.NoError(t, err, "%q", text)
	require.NoError(t, json.Unmarshal(data, &want))
	require.Equal(t, want, got, "%q", text)
	return true
}

var outlines = []struct {
	name, text string
	read       bool
}{
	{"nested maps and lists", "# head\na:\n  b: c\n\n  d:\n  - e\n  -   f: g\n      h:\n        - i\n# between\nj:", true},
	{"a text over several lines", "a: one  \n  two\n   - three\n  # no part of it\nb: x", true},
	{"a text with a blank line", "a: one\n\n  two", true},
	{"a text on the next line", "a:\n  one two\nb: c", true},
	{"comments after values", "a: b # c\nd: # e\n  f: g#h", true},
	{"literal blocks", "a: |\n  one\n\n    two\t\n     \n  # three\n\n # no part of it\nb: |-\n  x\n", true},
	{"other blocks", "a: >-\n  one\n  two\nb: |+\n  x\n\nc: |2\n    x\nd: |\ne: |\n\n  x", true},
	{"quotes", "a: 'b: c'\nd: \"\"\ne: 'it''s'\nf: \"\\n\"\ng: 'one\n  two'\n\"h i\": j", true},
	{"other scalars", "a: 1\nb: 0x1f\nc: No\nd: ~\ne: 1e3\nf: 2001-02-03\ng: -x\nh: !!str 1", true},
	{"flows", "a: {}\nb: [1,\n  2]\nc:\n- []\n- - d\n-\n- ", true},
	{"a tagged list at its key's indentation", "a: !!seq\n- b\nc: d", true},
	{"a quoted text that is not indented", "a: 'one\ntwo: three'", false},
	{"an alias of another entry", "a: &x 1\nb: *x", false},
	{"an alias within an entry", "a: [&x 1, *x]", false},
	{"a merge", "a:\n  b: c\n  <<: {d: e}", false},
	{"a repeated key", "a: b\na: c", false},
	{"a key that is no text", "a: b\non: c", false},
	{"an explicit key", "a: b\n? c\n: d", false},
	{"the end of a document", "a: b\n...\nc: d", false},
	{"a second colon", "a: b: c", false},
	{"a key below a text", "a: b\n  c: d", false},
	{"an item after a text", "a: b\n- c", false},
	{"uneven indentation", "a:\n    b: c\n  d: e", false},
	{"less indentation than the first line", "  a: b\nc: d", false},
	{"a tab as indentation", "a:\n\tb: c", false},
	{"Windows line ends", "a: b\r\nc: d", false},
	{"a line separator", "a: b\u2028c", false},
	{"a control character", "a: b # \x01", false},
	{"mostly blank lines", "a: b" + strings.Repeat("\n", 2000), false},
	{"a list", "- a", false},
	{"only a comment", "# a", false},
}

func TestAnOutlineReadsCommonFormsAndLeavesTheRest(t *testing.T) {
	t.Parallel()
	for _, row := range outlines {
		assert.Equal(t, row.read, agrees(t, row.text), row.name)
	}
}

// The pieces of a line. The first few of each are common, so that many documents are valid.
var (
	lineStarts = []string{"a: ", "b: ", "c:", "d:", "- ", "- e: ", "", "", "f: ", "- g:", "-", "'q': ", "on: ", "? ", ": ", "- - ", "<<: ", "h i: ", "1: ", "\t"}
	lineRests  = []string{
		"", "", "x", "x y ", "|", "|-", "# c", "'s'", `"s"`, "1", "|+", ">", "|1", "x # c", "x:", "x: y", "'s", "s'", `"s\`, `s"`, "[", "]", "{}", "no", "é",
		"&x", "*x", "!!str", "---", "...", "%x", "x\t", "\tx", "\t", " ",
	}
)

func lineOf(indent, start, rest int) string {
	return strings.Repeat(" ", indent) + lineStarts[start%len(lineStarts)] + lineRests[rest%len(lineRests)]
}

func TestAnOutlineNeverDiffersFromTheParser(t *testing.T) {
	t.Parallel()
	read := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			lines := []string{"z: " + rapid.SampledFrom(lineRests).Draw(t, "first")}
			for range rapid.IntRange(1, 5).Draw(t, "lines") {
				lines = append(lines, lineOf(rapid.IntRange(0, 4).Draw(t, "indent"),
					rapid.IntRange(0, len(lineStarts)-1).Draw(t, "start"), rapid.IntRange(0, len(lineRests)-1).Draw(t, "rest")))
			}
			if agrees(t, strings.Join(lines, "\n")) {
				read++
			}
		}
	})
	assert.Greater(t, read, 100, "too few documents were compared")
}

// FuzzOutline tries the bytes as a document, and as a choice of pieces.
func FuzzOutline(f *testing.F) {
	for _, row := range outlines {
		f.Add(row.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		agrees(t, text)
		lines := []string{"z:"}
		for ; len(text) >= 3; text = text[3:] {
			lines = append(lines, lineOf(int(text[0]%7), int(text[1]), int(text[2])))
		}
		agrees(t, strings.Join(lines, "\n"))
	})
}
