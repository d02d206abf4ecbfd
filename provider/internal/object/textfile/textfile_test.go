package textfile

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/encoded"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	const want, windows = "name: café 😀\nport: 80\n", "name: café 😀\r\nport: 80\r\n"
	for name, data := range map[string][]byte{
		"UTF-8":           []byte(want),
		"UTF-8 with mark": []byte("\uFEFF" + want),
		"CRLF":            []byte(windows),
		"CR":              []byte("name: café 😀\rport: 80\r"),
		"UTF-16LE":        encoded.UTF16(binary.LittleEndian, "\uFEFF"+windows),
		"UTF-16BE":        encoded.UTF16(binary.BigEndian, "\uFEFF"+windows),
	} {
		got, err := Decode(data)
		require.NoError(t, err, name)
		assert.Equal(t, want, string(got), name)
	}
}

func TestAReplacementCharacterIsText(t *testing.T) {
	const want = "a: \uFFFD"
	for name, data := range map[string][]byte{
		"UTF-8":    []byte(want),
		"UTF-16LE": encoded.UTF16(binary.LittleEndian, "\uFEFF"+want),
		"UTF-16BE": encoded.UTF16(binary.BigEndian, "\uFEFF"+want),
	} {
		got, err := Decode(data)
		require.NoError(t, err, name)
		assert.Equal(t, want, string(got), name)
	}
}

func TestEmptyTextStaysEmpty(t *testing.T) {
	for _, data := range []string{"", "\uFEFF", "\xFF\xFE"} {
		got, err := Decode([]byte(data))
		require.NoError(t, err)
		assert.Empty(t, got)
	}
}

func TestOtherEncodingsAreRefusedWithTheirLine(t *testing.T) {
	for data, want := range map[string]string{
		"a: 1\nname: caf\xE9\n":         "line 2 is not UTF-8",
		"a: \uFFFD\nname: caf\xE9\n":    "line 2 is not UTF-8",
		"name: 1\nother: \x00\n":        "line 2 is not UTF-8",
		"\xFF\xFEa\x00\n\x00b":          "line 2 is not UTF-8",
		"\xFF\xFEa\x00\x3D\xD8b\x00":    "line 1 is not UTF-8",
		"\xFF\xFE\x00\x00a\x00\x00\x00": "line 1 is not UTF-8",
		"\x00\x00\xFE\xFF\x00\x00\x00a": "line 1 is not UTF-8",
		"a\x00:\x00":                    "line 1 is not UTF-8, or UTF-16 with a byte order mark",
		"\uFEFFa\ncaf\xE9":              "line 2 is not UTF-8",
	} {
		_, err := Decode([]byte(data))
		assert.ErrorContains(t, err, want)
	}
}
