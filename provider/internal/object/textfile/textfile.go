// Package textfile turns text, as editors and shells save it, into plain UTF-8, and writes files.
package textfile

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends and no byte order marks, of which joined files have several.
// It reads UTF-8, and UTF-16 that starts with a mark, and refuses anything else. Errors never quote the text.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decoding the text: %w", err)
	}
	hasReplacements := isBrokenUTF16(data, text)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\n\uFEFF"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		isBroken := !utf8.Valid(line) || hasReplacements && bytes.ContainsRune(line, utf8.RuneError)
		// UTF-32, and UTF-16 without a mark, show as zero bytes.
		if isBroken || bytes.ContainsRune(line, 0) {
			return nil, fmt.Errorf("line %d is not UTF-8, or UTF-16 with a byte order mark: save the file as UTF-8", number)
		}
	}
	return text, nil
}

var utf16Marks = map[string]unicode.Endianness{"\xFF\xFE": unicode.LittleEndian, "\xFE\xFF": unicode.BigEndian}

// isBrokenUTF16 tells the U+FFFD that the decoder puts in place of a fault from one that the file really has.
func isBrokenUTF16(data, decoded []byte) bool {
	order, isUTF16 := utf16Marks[string(data[:min(2, len(data))])]
	if !isUTF16 {
		return false
	}
	again, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(decoded)
	return err != nil || !bytes.Equal(again, data[2:])
}

// Ended returns a text whose last line has its end.
func Ended(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(slices.Clip(text), '\n')
}

// Printable replaces each byte that is not UTF-8 with U+FFFD, as storing text in Helm's record does. Pulumi takes no other text.
func Printable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
