// Package encoded gives tests text as other editors and systems save it.
package encoded

import (
	"encoding/binary"
	"unicode/utf16"
)

// UTF16 encodes text, and adds no byte order mark.
func UTF16(order binary.AppendByteOrder, text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
