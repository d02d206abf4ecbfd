// Package textfile turns text, as editors and shells save it, into plain UTF-8, and writes files.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	bomUTF8    = []byte{0xEF, 0xBB, 0xBF}
	bomUTF16LE = []byte{0xFF, 0xFE}
	bomUTF16BE = []byte{0xFE, 0xFF}
	bomUTF32LE = []byte{0xFF, 0xFE, 0, 0}
	bomUTF32BE = []byte{0, 0, 0xFE, 0xFF}
)

// Decode returns data as UTF-8 with LF line ends and no byte order marks, of which joined files have several. It reads UTF-8
// and UTF-16, and refuses anything else instead of guessing. The result may share memory with data. Errors never quote the text.
func Decode(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, bomUTF32LE) || bytes.HasPrefix(data, bomUTF32BE) {
		return nil, errors.New("the text is UTF-32: save it as UTF-8")
	}
	if order := utf16Order(data); order != nil {
		var err error
		if data, err = fromUTF16(data, order); err != nil {
			return nil, err
		}
	}
	data = bytes.TrimPrefix(data, bomUTF8)
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if bytes.Contains(data, bomUTF8) {
		data = bytes.ReplaceAll(data, []byte("\n\uFEFF"), []byte("\n"))
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 or UTF-16 text: save the file as UTF-8", number)
		}
	}
	return data, nil
}

// Ended returns a text whose last line has its end.
func Ended(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(slices.Clip(text), '\n')
}

// utf16Order returns nil unless data is UTF-16. Without a mark it relies on configuration files starting with an
// ASCII character, or being mostly ASCII: UTF-16 pads those with a zero byte, which UTF-8 text never holds.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, bomUTF16LE):
		return binary.LittleEndian
	case bytes.HasPrefix(data, bomUTF16BE):
		return binary.BigEndian
	}
	var zeros [2]int
	sample := data[:min(len(data), 1024)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case data[1] == 0 || zeros[1] > len(sample)/4:
		return binary.LittleEndian
	case data[0] == 0 || zeros[0] > len(sample)/4:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2)
	broken := func() error {
		return fmt.Errorf("line %d is not valid UTF-16: save the file as UTF-8", bytes.Count(text, []byte("\n"))+1)
	}
	for len(data) > 0 {
		if len(data) < 2 {
			return nil, broken()
		}
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return nil, broken()
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return nil, broken()
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

// Printable replaces each byte that is not UTF-8 with U+FFFD, as storing text in Helm's record does. Pulumi takes no other text.
func Printable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
