package values

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type dict = map[string]any

func TestParseReadsFilesAsPeopleWriteThem(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want dict
	}{
		"empty":            {"", dict{}},
		"only comments":    {"# nothing\n", dict{}},
		"mark and CRLF":    {"\uFEFFa: |\r\n  x\r\n  y\r\n", dict{"a": "x\ny\n"}},
		"UTF-16":           {"\xFF\xFEa\x00:\x00 \x001\x00", dict{"a": 1.0}},
		"documents":        {"---\na: {x: 1, z: 1}\n---\n# none\n---\na: {z: null}\n...\n", dict{"a": dict{"x": 1.0, "z": nil}}},
		"anchors":          {"a: &a {x: 1}\nb: {<<: *a, z: 2}\n", dict{"a": dict{"x": 1.0}, "b": dict{"x": 1.0, "z": 2.0}}},
		"JSON":             {"{\n\t\"a\": [1, 0.5, \"\\ud83d\\ude00\", null]}", dict{"a": []any{1.0, 0.5, "😀", nil}}},
		"empty values":     {`{a: [], b: {}, c: "", d: 0, e: false}`, dict{"a": []any{}, "b": dict{}, "c": "", "d": 0.0, "e": false}},
		"null as a word":   {`a: ["null", "~", null, ~, NULL]`, dict{"a": []any{"null", "~", nil, nil, nil}}},
		"keys of any type": {"80: a\ntrue: b\n1.5: c\n", dict{"80": "a", "true": "b", "1.5": "c"}},
	} {
		got, err := Parse(File{Data: []byte(test.text)})
		require.NoError(t, err, name)
		assert.Equal(t, test.want, got, name)
	}
}

func TestLargeIntegersKeepEveryDigit(t *testing.T) {
	const list = "[9007199254740992, 9007199254740993, -9007199254740993, 18446744073709551615, 123456789012345678901, 1e30]"
	want := dict{"a": []any{
		float64(1 << 53), int64(9007199254740993), int64(-9007199254740993), uint64(18446744073709551615), "123456789012345678901", 1e30,
	}}
	for _, text := range []string{"a: " + list, `{"a": ` + list + "}"} {
		got, err := Parse(File{Data: []byte(text)})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBrokenFileIsNamedWithItsLineAndNeverQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"a: hunter2: x\n":                  "line 1: invalid YAML: mapping values",
		"a: 1\nb:\n\tc: hunter2\n":         "line 3: invalid YAML: found character",
		"a:\n  b: 1\n c: hunter2\nd: 1\n":  "line 3: invalid YAML: did not find expected key",
		"a: 1\n---\nb: 1\nc: hunter2: x\n": "line 4: invalid YAML",
		"a: 1\nb: *hunter2\nc: 1\n":        "line 2: an alias names no anchor",
		"a: 1\nb: &hunter2 [*hunter2]\n":   "line 2: an anchor contains itself",
		"a: 1\nb: 2\nc: !!int hunter2\n":   "line 3: a value does not fit",
		"a: 1\nb: {{ hunter2 }}\nc: 1\n":   "line 2: a map or list is used as a key",
		"a: 1\nnull: hunter2\n":            "line 2: a key must be",
		"a: hunter2\nb: .inf\n":            "line 2: a number is infinite",
		"# secret\nhunter2\n":              "line 2: values must be a map",
		"a: 1\n---\n- hunter2\n":           "line 3: values must be a map",
		"a: 1\nb: hunter2\x07\n":           "line 2: invalid YAML: control characters",
		"a: 1\nb: hunter2\xE9\n":           "line 2 is not UTF-8",
	} {
		_, err := Parse(File{Name: "prod.yaml", Data: []byte(text)})
		require.Error(t, err, text)
		assert.Contains(t, err.Error(), "values file prod.yaml: "+want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestUsualSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":              "(indent with spaces, not tabs)",
		"a:\n  b:\u00A01\n  c: 1\n": "(a colon is followed by a no-break space)",
		"```yaml\na: 1\n```\n":      "(remove the Markdown fence)",
		"// note\n{\"a\": 1}\n":     "(comments start with #, not //)",
	} {
		_, err := Parse(File{Data: []byte(text)})
		assert.ErrorContains(t, err, want)
	}
	_, err := Parse(File{Data: []byte("a: b: c")})
	assert.EqualError(t, err, "values file : line 1: invalid YAML: mapping values are not allowed in this context")
}

func TestFileSizeIsLimited(t *testing.T) {
	atLimit := "#" + strings.Repeat("x", MaxFileSize-1)
	_, err := Parse(File{Data: []byte(atLimit)})
	require.NoError(t, err)
	_, err = Parse(File{Data: []byte(atLimit + "x")})
	assert.ErrorContains(t, err, "limit of 8 MiB")
}

func TestAliasesCannotExpandWithoutLimit(t *testing.T) {
	nested := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	_, err := Parse(File{Data: []byte(nested)})
	assert.ErrorContains(t, err, "aliases expand")

	long := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]"
	_, err = Parse(File{Data: []byte(long)})
	assert.ErrorContains(t, err, "aliases expand")
}
