package object

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// Encoded is JSON as WriteJSON gives it.
type Encoded []byte

var encoders = sync.Pool{New: func() any { return &encoder{} }}

// WriteJSON writes the very bytes that json.Marshal returns, which stored digests depend on. For decoded objects it is
// quicker, and it never holds the whole text.
func WriteJSON(to io.Writer, value any) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.to, e.err = to, nil
	e.value(value)
	e.flush()
	e.to = nil
	return e.err
}

// JSON is WriteJSON for a caller that keeps the result.
func JSON(value any) (Encoded, error) {
	var parts chunks
	err := WriteJSON(&parts, value)
	if len(parts) == 1 {
		return parts[0], err
	}
	return slices.Concat(parts...), err
}

type chunks [][]byte

func (c *chunks) Write(data []byte) (int, error) {
	*c = append(*c, bytes.Clone(data))
	return len(data), nil
}

const chunkSize = 32 << 10

type encoder struct {
	to      io.Writer
	pending []byte
	// keys holds those of the maps that are being written.
	keys []string
	err  error
}

func (e *encoder) put(text string) {
	if e.pending = append(e.pending, text...); len(e.pending) >= chunkSize {
		e.flush()
	}
}

func (e *encoder) flush() {
	e.write(e.pending)
	e.pending = e.pending[:0]
}

func (e *encoder) write(data []byte) {
	if e.err == nil && len(data) > 0 {
		_, e.err = e.to.Write(data)
	}
}

func (e *encoder) value(value any) {
	switch v := value.(type) {
	case string:
		e.text(v)
	case bool:
		e.put(strconv.FormatBool(v))
	case int64:
		e.put(strconv.FormatInt(v, 10))
	case map[string]any:
		e.fields(v)
	case []any:
		e.items(v)
	case Encoded:
		e.flush()
		e.write(v)
	default:
		e.other(value)
	}
}

func (e *encoder) other(value any) {
	data, err := json.Marshal(value)
	if e.err = cmp.Or(e.err, err); len(data) < chunkSize {
		e.put(string(data))
	} else {
		e.value(Encoded(data))
	}
}

func (e *encoder) fields(fields map[string]any) {
	if len(fields) == 0 {
		e.other(fields)
		return
	}
	outer, before := len(e.keys), "{"
	for key := range fields {
		e.keys = append(e.keys, key)
	}
	slices.Sort(e.keys[outer:])
	for _, key := range e.keys[outer:] {
		e.put(before)
		e.text(key)
		e.put(":")
		e.value(fields[key])
		before = ","
	}
	e.put("}")
	clear(e.keys[outer:])
	e.keys = e.keys[:outer]
}

func (e *encoder) items(items []any) {
	if len(items) == 0 {
		e.other(items)
		return
	}
	before := "["
	for _, item := range items {
		e.put(before)
		e.value(item)
		before = ","
	}
	e.put("]")
}

// escapes holds the library's spelling of each ASCII character, and isPlain the bytes that it leaves as they are.
var escapes, isPlain = func() (escapes [utf8.RuneSelf]string, isPlain [256]bool) {
	for c := range escapes {
		escapes[c] = quote(string(rune(c)))
		isPlain[c] = len(escapes[c]) == 1
	}
	return escapes, isPlain
}()

// quote returns what JSON has between the quotes.
func quote(text string) string {
	data, _ := json.Marshal(text) // A string always encodes.
	return string(data[1 : len(data)-1])
}

func (e *encoder) text(text string) {
	e.put(`"`)
	for text != "" {
		end := 0
		switch first := text[0]; {
		case isPlain[first]:
			for end < len(text) && isPlain[text[end]] {
				end++
			}
			e.put(text[:end])
		case first < utf8.RuneSelf:
			end = 1
			e.put(escapes[first])
		default:
			for end < len(text) && text[end] >= utf8.RuneSelf {
				end++
			}
			e.put(quote(text[:end]))
		}
		text = text[end:]
	}
	e.put(`"`)
}
